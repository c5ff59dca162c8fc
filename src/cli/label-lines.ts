// What learn and inspect say of a model's labels.
import { quote } from '../../connectors/files/errors.ts';
import { percent, percentRange, plural, whole } from '../report/figures.ts';
import { worstSources } from '../stream/worst-first.ts';
import type { ModelStats } from '../types.ts';

const MOST_SOURCES_SHOWN = 10;

type LabelStats = Pick<ModelStats, 'noiseRate' | 'audit' | 'sources' | 'setAside'>;

export function labelLines(accuracy: ModelStats['accuracy'], stats: LabelStats): string[][] {
  return [...noiseLines(accuracy, stats), ...sourceLines(stats), ...setAsideLines(stats)];
}

function noiseLines(accuracy: ModelStats['accuracy'], { noiseRate, audit }: LabelStats): string[][] {
  const observed = `${percent(accuracy?.observed)} against the labels as given`;
  if (audit) {
    return [
      ['Recent accuracy', observed],
      ['Audited accuracy', `${percentRange(audit.accuracy)} against ${plural(audit.labels, 'checked label')}`],
      ['Audited noise rate', `${percentRange(audit.noiseRate)} of the labels are wrong`],
    ];
  }
  const corrected = accuracy?.corrected == null ? '' : `, ${percent(accuracy.corrected)} corrected for noise`;
  return [
    ['Recent accuracy', observed + corrected],
    [
      'Visible noise',
      `${percent(noiseRate)} of recent labels are inconsistent. Only an audit shows how many are wrong`,
    ],
  ];
}

function sourceLines({ sources }: LabelStats): string[][] {
  if (sources.length === 0) return [];
  const bad = worstSources(sources).filter(({ isBad }) => isBad);
  const described = bad.slice(0, MOST_SOURCES_SHOWN).map(({ source, labels, noiseRate, confusion }) => {
    const habit = confusion
      ? `; ${percent(confusion.rate)} of its ${quote(String(confusion.given))} are ${quote(String(confusion.truth))}`
      : '';
    return `${quote(source)}: ${percent(noiseRate)} of ${plural(labels, 'label')} look wrong${habit}`;
  });
  return [['Bad sources', `${whole(bad.length)} of ${whole(sources.length)}`], ...described.map((text) => ['', text])];
}

function setAsideLines({ setAside: { batched, unknown } }: LabelStats): string[][] {
  const parts = [
    batched > 0 && `${plural(batched, 'label')} of sorted batches, waiting to be mixed in`,
    unknown > 0 && `${plural(unknown, 'label')} of classes that were not taken in`,
  ].filter(Boolean);
  return parts.length > 0 ? [['Set aside', parts.join(', ')]] : [];
}

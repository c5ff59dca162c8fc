import { percent, plural, whole } from '../report/figures.ts';
import { type AheadScore, CANNOT_SUSPECT, type RunSummary } from '../report/types.ts';
import { probabilityFields } from '../stream/probability-summary.ts';
import type { ClassScore, ScoreSummary } from '../stream/scores.ts';
import type { ModelStats } from '../types.ts';
import { labelLines } from './label-lines.ts';
import type { LearningRun } from './learning-run.ts';
import { table } from './text-table.ts';
import { CLASS_HEADER, classCells, probabilityLines } from './score-lines.ts';

const MOST_DRIFTS_SHOWN = 5;

/** What `hrvfl learn --json` prints. Every share is a fraction, or null with no rows behind it. */
export interface Summary extends RunSummary, Pick<ScoreSummary, 'answeredAccuracy' | 'abstentions' | 'oneOffLabels'> {
  learned: number;
  scored: number;
  skipped: number;
  classes: (ClassScore & { noiseRate: number | null })[];
  recentAccuracy: ModelStats['accuracy'];
  seconds: number;
  rowsPerSecond: number;
}

export function summarize(run: LearningRun, rest: Pick<Summary, 'scoredAgainst' | 'suspects' | 'complete'>): Summary {
  const { rows, learned, skipped, drifts, driftsAt, seconds } = run;
  const scores = run.scores.summary();
  const stats = run.model.stats();
  const noiseRates = new Map(stats.classes.map(({ label, noiseRate }) => [String(label), noiseRate]));
  return {
    rows,
    learned,
    scored: scores.rows,
    skipped,
    accuracy: scores.accuracy,
    ahead: run.ahead.score(scores),
    balancedAccuracy: scores.balancedAccuracy,
    ...probabilityFields(scores),
    answeredAccuracy: scores.answeredAccuracy,
    abstentions: scores.abstentions,
    baselines: scores.baselines,
    classes: scores.classes.map((score) => ({ ...score, noiseRate: noiseRates.get(String(score.label)) ?? null })),
    confusion: scores.confusion,
    oneOffLabels: scores.oneOffLabels,
    recentAccuracy: stats.accuracy,
    noiseRate: stats.noiseRate,
    audit: stats.audit,
    sources: stats.sources,
    setAside: stats.setAside,
    inputFaults: run.inputs.all,
    drifts,
    driftsAt,
    seconds,
    rowsPerSecond: Math.round(rows / seconds),
    ...rest,
    suspects: stats.canSuspect ? rest.suspects : null,
  };
}

/** Whether the label changed little more often than it must to visit every class. */
export function looksSorted({ scored, baselines, classes }: Summary): boolean {
  const changes = scored * (1 - (baselines.lastLabel ?? 0));
  const rarest = Math.min(...classes.map(({ rows }) => rows));
  return classes.length > 1 && rarest >= 5 && changes < 1.5 * classes.length;
}

export function formatSummary(summary: Summary): string {
  const { rows, learned, skipped, ahead, baselines, abstentions, driftsAt } = summary;
  const extras = [
    rows > learned && `${whole(rows - learned)} not learned from`,
    skipped > 0 && `${whole(skipped)} more skipped as bad`,
    `${whole(summary.rowsPerSecond)} rows a second`,
  ];
  const shown = driftsAt.slice(0, MOST_DRIFTS_SHOWN).map(whole).join('; ');
  const more = summary.drifts > MOST_DRIFTS_SHOWN ? '; ...' : '';
  const figures = [
    ['Rows', `${whole(rows)} (${extras.filter(Boolean).join(', ')})`],
    [
      'Accuracy',
      `${percent(summary.accuracy)} against "${summary.scoredAgainst}", each row scored before it was learned`,
    ],
    ...(ahead ? [['Accuracy ahead', describeAhead(ahead)]] : []),
    ['Balanced accuracy', percent(summary.balancedAccuracy)],
    // A new model always has no answer for its first row.
    ...(abstentions > 1
      ? [['Abstained', `${plural(abstentions, 'row')}; ${percent(summary.answeredAccuracy)} right on the rest`]]
      : []),
    [
      'Baselines',
      `${percent(baselines.majority)} majority class, ${percent(baselines.lastLabel)} repeating the last label`,
    ],
    ...probabilityLines(summary),
    ...labelLines(summary.recentAccuracy, summary),
    ['Suspect labels', summary.suspects === null ? `none named: ${CANNOT_SUSPECT}` : whole(summary.suspects)],
    ...(summary.oneOffLabels > 0 ? [['One-off labels', `${whole(summary.oneOffLabels)}, not listed as classes`]] : []),
    ['Drifts', summary.drifts > 0 ? `${summary.drifts} (after example ${shown}${more})` : '0'],
  ];
  const classes = summary.classes.map((score) => [...classCells(score), percent(score.noiseRate)]);
  return `${table(figures, 'left')}\n\n${table([[...CLASS_HEADER, 'Noise'], ...classes], 'right')}\n`;
}

function describeAhead({ accuracy, immediate, meanDistance }: AheadScore): string {
  const distance = `about ${whole(meanDistance)} rows past the last label`;
  return `${percent(accuracy)} ${distance}, where it is ${percent(immediate)} right after it: the labels come in runs`;
}

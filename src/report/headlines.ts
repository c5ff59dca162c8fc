import { decimal, percent, percentBounds, plural, whole } from './figures.ts';
import { html, type Markup } from './markup.ts';
import type { Report, RunSummary } from './types.ts';

type Card = [name: string, value: string, note: string | Markup];

export function headlines({ summary, recording }: Report): Markup {
  const { baselines, suspects, drifts, driftsAt } = summary;
  const lastDrift = driftsAt.length === drifts ? driftsAt.at(-1) : undefined;
  const cards: Card[] = [
    ['Accuracy', percent(summary.accuracy), `balanced ${percent(summary.balancedAccuracy)}`],
    ...aheadCards(summary),
    ['Majority baseline', percent(baselines.majority), `repeat last ${percent(baselines.lastLabel)}`],
    ['Log loss', decimal(summary.logLoss), `a constant's ${decimal(summary.constantLogLoss)}`],
    ...rankingCards(summary),
    ...noiseCards(summary, recording.noiseRate),
    suspects === null
      ? ['Suspect labels', '-', 'the model cannot tell']
      : ['Suspect labels', whole(suspects), 'likelier wrong than right'],
    ...setAsideCards(summary),
    ['Drifts', whole(drifts), lastDrift === undefined ? '' : `last at example ${whole(lastDrift)}`],
  ];
  return html`<dl>${cards.map(([name, value, note]) => html`<div><dt>${name}</dt><dd>${value}<small>${note}</small></dd></div>`)}</dl>`;
}

function aheadCards({ ahead }: RunSummary): Card[] {
  if (!ahead) return [];
  const note = `${whole(ahead.meanDistance)} rows past the last label; ${percent(ahead.immediate)} right after it`;
  return [['Accuracy ahead', percent(ahead.accuracy), note]];
}

function rankingCards({ positiveClass, auc, averagePrecision }: RunSummary): Card[] {
  if (positiveClass === null) return [];
  const note = html`for “<bdi>${String(positiveClass)}</bdi>”`;
  return [
    ['AUC', percent(auc), note],
    ['Average precision', percent(averagePrecision), note],
  ];
}

function noiseCards({ audit, noiseRate }: RunSummary, overRun: number): Card[] {
  if (!audit) return [['Visible noise', percent(overRun), `${percent(noiseRate)} at the end; more may be wrong`]];
  const basis = `from ${plural(audit.labels, 'audit')}`;
  return [
    ['Audited accuracy', percent(audit.accuracy.estimate), `${percentBounds(audit.accuracy)}, ${basis}`],
    ['Audited noise rate', percent(audit.noiseRate.estimate), `${percentBounds(audit.noiseRate)}, ${basis}`],
  ];
}

function setAsideCards({ setAside: { batched, unknown } }: RunSummary): Card[] {
  if (batched + unknown === 0) return [];
  const note = `${whole(batched)} of sorted batches, ${whole(unknown)} of stray classes`;
  return [['Labels set aside', whole(batched + unknown), note]];
}

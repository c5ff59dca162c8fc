import { correctAccuracy } from '../index.ts';
import { accuracyChart, COLOURS, calibrationChart, noiseChart, precisionRecallChart } from './charts.ts';
import { decimal, percent, plural, whole } from './figures.ts';
import { html, type Markup } from './markup.ts';
import { STYLE } from './style.ts';
import { confusionTable, suspectsTable, thresholdsTable } from './tables.ts';
import { goalsOn } from './thresholds.ts';
import type { Report } from './types.ts';

/** Below this, wrong labels move a curve too little to draw. */
const VISIBLE_NOISE = 0.02;

/** One page that needs no network and runs no script. This module loads the plotting library: import it late. */
export function renderReport(report: Report): string {
  const { source, summary, recording } = report;
  const { timeline } = recording;
  const corrected = correctedAccuracies(report);
  const driftKey = summary.drifts > 0 && key(COLOURS.drift, 'drift', 'dashed');
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${source} · hrvfl report</title>
<style>${STYLE}</style>
</head>
<body>
<h1>${source}</h1>
<p>${plural(summary.rows, 'row')}, each predicted before it was learned, and scored against “<bdi>${summary.scoredAgainst}</bdi>”.
${!summary.complete && html`<strong>The run ended before the rows did.</strong>`}</p>
${headlines(report)}
<h2>Accuracy over time</h2>
<p>${key(COLOURS.model, 'model')} ${corrected !== undefined && key(COLOURS.corrected, 'model, corrected for noise')}
${key(COLOURS.majority, 'always the majority class')}
${key(COLOURS.lastLabel, 'repeating the last label')} ${driftKey}</p>
${accuracyChart(timeline, summary.driftsAt, corrected)}
<h2>Noise rate</h2>
<p>The estimated share of wrong labels. Classes that overlap can look like noise, and so can a drift until it is confirmed.</p>
${noiseChart(timeline, summary.driftsAt)}
<div class="pair">
<section><h2>Confusion matrix</h2>
<p>A row for each class in “<bdi>${summary.scoredAgainst}</bdi>”, a column for each prediction.</p>
${confusionTable(summary)}</section>
<section><h2>Calibration</h2>${calibration(report)}</section>
</div>
${precisionAndRecall(report)}
<h2>Top suspects</h2>
${report.suspects.length > 0 && html`<p>The labels most likely to be wrong. <code>--suspects FILE</code> writes out more.</p>`}
${suspectsTable(report)}
</body>
</html>
`.source;
}

function correctedAccuracies({ summary, recording, againstTruth }: Report): (number | null)[] | undefined {
  if (againstTruth || recording.noiseRate < VISIBLE_NOISE) return undefined;
  return recording.timeline.map(({ accuracy, noiseRate }) =>
    accuracy === null ? null : correctAccuracy(accuracy, noiseRate, summary.classes.length),
  );
}

function key(colour: string, text: string, style = 'solid'): Markup {
  return html`<span class="key"><i style="border-top: 2px ${style} ${colour}"></i>${text}</span>`;
}

function headlines({ summary, recording }: Report): Markup {
  const { majority, lastLabel } = summary.baselines;
  const lastDrift = summary.driftsAt.length === summary.drifts ? summary.driftsAt.at(-1) : undefined;
  const positive = html`for “<bdi>${String(summary.positiveClass)}</bdi>”`;
  const figures = [
    ['Accuracy', percent(summary.accuracy), `balanced ${percent(summary.balancedAccuracy)}`],
    ['Majority baseline', percent(majority), `repeat last ${percent(lastLabel)}`],
    ['Log loss', decimal(summary.logLoss), `a constant's ${decimal(summary.constantLogLoss)}`],
    ...(summary.positiveClass === null
      ? []
      : [
          ['AUC', percent(summary.auc), positive],
          ['Average precision', percent(summary.averagePrecision), positive],
        ]),
    ['Noise rate', percent(recording.noiseRate), `${percent(summary.noiseRate)} at the end`],
    ['Suspect labels', whole(summary.suspects ?? 0), 'likelier wrong than right'],
    ['Drifts', whole(summary.drifts), lastDrift === undefined ? '' : `last at example ${whole(lastDrift)}`],
  ];
  const card = ([name, value, note]: (string | Markup)[]): Markup =>
    html`<div><dt>${name}</dt><dd>${value}<small>${note}</small></dd></div>`;
  return html`<dl>${figures.map(card)}</dl>`;
}

function precisionAndRecall({ summary, curve }: Report): Markup | false {
  if (curve.length === 0) return false;
  const label = html`<bdi>${String(summary.positiveClass)}</bdi>`;
  const goals = goalsOn(
    curve,
    summary.classes.reduce((all, { rows }) => all + rows, 0),
  );
  return html`<div class="pair">
<section><h2>Precision against recall</h2>
<p>For “${label}”. ${key(COLOURS.model, 'model')} ${key(COLOURS.majority, 'chance')}</p>
${precisionRecallChart(curve, goals)}</section>
<section><h2>Thresholds</h2>
<p>What flagging “${label}” from that probability up would have given on these rows. To apply one, use
<code>--threshold ${label}=THRESHOLD</code>.</p>
${thresholdsTable(goals)}</section>
</div>`;
}

function calibration({ summary, recording, againstTruth }: Report): Markup {
  const { noiseRate } = recording;
  const otherClasses = Math.max(1, summary.classes.length - 1);
  // Confidence is about the true class. A wrong label spoils a right answer, and sometimes agrees with a wrong one.
  const expected =
    againstTruth || noiseRate < VISIBLE_NOISE
      ? undefined
      : (confidence: number): number => confidence * (1 - noiseRate) + ((1 - confidence) * noiseRate) / otherClasses;
  return html`<p>${key(COLOURS.model, 'share right')} ${key(COLOURS.majority, 'ideal')}
${expected !== undefined && key(COLOURS.noise, `ideal with ${percent(noiseRate)} wrong labels`, 'dashed')}</p>
${calibrationChart(recording.calibration, expected)}`;
}

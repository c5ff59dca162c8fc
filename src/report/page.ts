import { correctAccuracy } from '../index.ts';
import { accuracyChart, COLOURS, calibrationChart, noiseChart, precisionRecallChart } from './charts.ts';
import { percent, plural } from './figures.ts';
import { headlines } from './headlines.ts';
import { inputsSection, sourcesSection } from './health-tables.ts';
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
<h2>Visible noise</h2>
<p>The share of labels that are inconsistent with the rest. Mistakes that are made again and again do not show here, so
far more may be wrong. Classes that overlap can look like noise, and so can a drift until it is confirmed.</p>
${noiseChart(timeline, summary.driftsAt)}
<div class="pair">
<section><h2>Confusion matrix</h2>
<p>A row for each class in “<bdi>${summary.scoredAgainst}</bdi>”, a column for each prediction.</p>
${confusionTable(summary)}</section>
<section><h2>Calibration</h2>${calibration(report)}</section>
</div>
${precisionAndRecall(report)}
${sourcesSection(summary)}
${inputsSection(summary)}
<h2>Top suspects</h2>
${suspectsTable(report)}
</body>
</html>
`.source;
}

function correctedAccuracies(report: Report): (number | null)[] | undefined {
  if (!allowsForNoise(report)) return undefined;
  return report.recording.timeline.map(({ accuracy, noiseRate, isNoiseEven }) =>
    accuracy === null || !isNoiseEven ? null : correctAccuracy(accuracy, noiseRate, report.summary.classes.length),
  );
}

function allowsForNoise({ recording, againstTruth }: Report): boolean {
  const { noiseRate, timeline } = recording;
  return !againstTruth && noiseRate >= VISIBLE_NOISE && timeline.some(({ isNoiseEven }) => isNoiseEven);
}

function key(colour: string, text: string, style = 'solid'): Markup {
  return html`<span class="key"><i style="border-top: 2px ${style} ${colour}"></i>${text}</span>`;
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

function calibration(report: Report): Markup {
  const { summary, recording } = report;
  const { noiseRate } = recording;
  const otherClasses = Math.max(1, summary.classes.length - 1);
  // Confidence is about the true class. A wrong label spoils a right answer, and sometimes agrees with a wrong one.
  const expected = allowsForNoise(report)
    ? (confidence: number): number => confidence * (1 - noiseRate) + ((1 - confidence) * noiseRate) / otherClasses
    : undefined;
  return html`<p>${key(COLOURS.model, 'share right')} ${key(COLOURS.majority, 'ideal')}
${expected !== undefined && key(COLOURS.noise, `ideal with ${percent(noiseRate)} wrong labels`, 'dashed')}</p>
${calibrationChart(recording.calibration, expected)}`;
}

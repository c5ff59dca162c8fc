// The charts hold only numbers and fixed words: users' text goes through `html` alone.
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import type { CurvePoint } from '../stream/ranking.ts';
import { Markup } from './markup.ts';
import type { CalibrationBin, Stretch } from './recorder.ts';
import { type Goal, visiblePoints } from './thresholds.ts';

export const COLOURS = {
  model: '#1f5fbf',
  corrected: '#23a06b',
  majority: '#7d8794',
  lastLabel: '#c98a1b',
  noise: '#c8372d',
  drift: '#7b3fb8',
  precision: '#23a06b',
  flagRate: '#c98a1b',
};

/** More marks than this would hide the lines, and their captions each other. */
const MOST_DRIFTS = { drawn: 200, captioned: 4 };
const FEWEST_ROWS_IN_BIN = 10;

function draw(description: string, options: Plot.PlotOptions): Markup {
  const { document } = parseHTML('<!doctype html><html></html>');
  const style = { fontSize: '12px', fontFamily: 'inherit' };
  const svg = Plot.plot({ document, style, marginLeft: 48, marginRight: 24, marginBottom: 40, ...options });
  svg.setAttribute('role', 'img');
  svg.setAttribute('aria-label', description);
  return new Markup(svg.outerHTML);
}

const shareAxis = (domain: [number, number]): Plot.ScaleOptions => ({
  domain,
  nice: true,
  grid: true,
  label: null,
  ticks: 5,
  tickFormat: '.0%',
});

function overTime(timeline: Stretch[], driftsAt: readonly number[], marks: Plot.Markish[]): Plot.PlotOptions {
  const captioned = driftsAt.length <= MOST_DRIFTS.captioned ? driftsAt : [];
  const end = timeline.at(-1)?.examples ?? 1;
  return {
    width: 1040,
    x: { domain: [0, end], label: 'examples learned', labelArrow: 'none', ticks: Math.min(10, end), tickFormat: ',d' },
    marks: [
      Plot.ruleX(driftsAt.slice(0, MOST_DRIFTS.drawn), { stroke: COLOURS.drift, strokeDasharray: '5 3' }),
      Plot.textX(captioned, { text: () => 'drift', frameAnchor: 'top', dy: -15, fill: COLOURS.drift }),
      ...marks,
    ],
  };
}

function line(timeline: Stretch[], y: Plot.ChannelValue, stroke: string, strokeWidth: number): Plot.Markish {
  return Plot.line(timeline, { x: 'examples', y, stroke, strokeWidth, marker: timeline.length < 20 && 'dot' });
}

/** `corrected` is each stretch's estimated accuracy against the true labels, if that is worth a line. */
export function accuracyChart(timeline: Stretch[], driftsAt: readonly number[], corrected?: (number | null)[]): Markup {
  const shares = timeline.flatMap(({ accuracy, majority, lastLabel }) => [accuracy, majority, lastLabel]);
  const lowest = Math.min(0.5, ...shares.concat(corrected ?? []).filter((share) => share !== null));
  return draw('Accuracy over time', {
    ...overTime(timeline, driftsAt, [
      line(timeline, 'majority', COLOURS.majority, 1),
      line(timeline, 'lastLabel', COLOURS.lastLabel, 1),
      corrected && line(timeline, corrected, COLOURS.corrected, 2),
      line(timeline, 'accuracy', COLOURS.model, 2),
    ]),
    height: 260,
    y: shareAxis([lowest, 1]),
  });
}

export function noiseChart(timeline: Stretch[], driftsAt: readonly number[]): Markup {
  return draw('Visible noise over time', {
    ...overTime(timeline, driftsAt, [
      Plot.areaY(timeline, { x: 'examples', y: 'noiseRate', fill: COLOURS.noise, fillOpacity: 0.12 }),
      line(timeline, 'noiseRate', COLOURS.noise, 1.5),
    ]),
    height: 170,
    y: shareAxis([0, Math.max(0.4, ...timeline.map(({ noiseRate }) => noiseRate))]),
  });
}

/** `expected` gives the accuracy that a calibrated model would show at a confidence, if it is not that confidence. */
export function calibrationChart(bins: CalibrationBin[], expected?: (confidence: number) => number): Markup {
  const filled = bins.filter(({ rows }) => rows >= FEWEST_ROWS_IN_BIN);
  const shown = filled.length > 0 ? filled : bins;
  const lowest = (key: keyof CalibrationBin): number => Math.min(0.5, ...shown.map((bin) => bin[key]));
  const ends = [lowest('confidence'), 1];
  const points = { x: 'confidence', y: 'accuracy' };
  return draw('Calibration', {
    width: 500,
    height: 290,
    x: { ...shareAxis([ends[0], 1]), label: 'confidence', labelArrow: 'none' },
    y: shareAxis([Math.min(ends[0], lowest('accuracy')), 1]),
    r: { range: [2, 10] },
    marks: [
      Plot.line(ends, { x: Plot.identity, y: Plot.identity, stroke: COLOURS.majority, strokeWidth: 1 }),
      expected && Plot.line(ends, { x: Plot.identity, y: expected, stroke: COLOURS.noise, strokeDasharray: '5 3' }),
      Plot.line(shown, { ...points, stroke: COLOURS.model }),
      Plot.dot(shown, { ...points, r: 'rows', fill: COLOURS.model }),
    ],
  });
}

export function precisionRecallChart(curve: readonly CurvePoint[], goals: readonly Goal[]): Markup {
  const points = { x: 'recall', y: 'precision' };
  const marked = goals.map(({ measure, point }) => ({ ...point, colour: COLOURS[measure] }));
  return draw('Precision against recall', {
    width: 500,
    height: 360,
    x: { ...shareAxis([0, 1]), label: 'recall', labelArrow: 'none' },
    y: { ...shareAxis([0, 1]), label: 'precision', labelArrow: 'none' },
    marginTop: 28,
    marks: [
      // At the lowest threshold every row is flagged, so its precision is that of chance.
      Plot.ruleY(curve.slice(-1), { y: 'precision', stroke: COLOURS.majority }),
      Plot.line(visiblePoints(curve), { ...points, stroke: COLOURS.model, strokeWidth: 2 }),
      Plot.dot(marked, { ...points, r: 4.5, fill: 'colour', stroke: 'white' }),
    ],
  });
}

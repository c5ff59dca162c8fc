import { Head } from './head';
import { Lesson } from './lesson';
import { addScaled, copy, dotFour, scale, squaredDistance } from './linear';
import { addProduct, clamp, exp, flush, splat } from './simd';
import { Table } from './table';

const LEAK_EVERY = 64;

/** The rows of the weights for each output. */
export const enum FastRow {
  Correction,
  Instant,
}

/** The columns of `recent`: the slow head's recent and usual mean residual, and the two averages of labels. */
export const enum Recent {
  Residual,
  UsualResidual,
  LastLabel,
  LabelAverage,
}

@unmanaged
export class FastTuning {
  correctionRate: f32;
  correctionShape: f32;
  correctionLeak: f32;
  instantShape: f32;
  instantLeak: f32;
  averageRate: f32;
  weightsFade: f32;
  labelsFade: f32;
  gapRate: f32;
  residualRate: f32;
  usualResidualRate: f32;
  runsRate: f64;
  wakeAbove: f64;
  sleepBelow: f64;
}

/**
 * Four heads with short memories: a leaking correction to a slow head, a head that fits each row at once, and two
 * averages of the latest labels. They sleep unless the slow head's errors come in runs.
 */
@unmanaged
export class Fast extends Head {
  tuning: FastTuning;
  row: Table;
  inputs: Table;
  /** The head whose first lane they correct. */
  base: Head;
  /** Two rows for each output. */
  weights: Table;
  recent: Table;
  /** For each output, the four scores before they fade with distance. */
  own: Table;
  /** The inputs last learned, and their usual squared distance from the ones before. */
  lastInputs: Table;
  usualGap: f32;
  gap: f32;
  rowLength: f32;
  /** What was left of the weighted heads' scores for the last row. */
  nearness: f32;
  steps: i32;
  /** The decaying sum of each residual's product with the recent ones, and that sum's variance under chance. */
  runs: f64;
  runsVariance: f64;
}

function scoreFast(fast: Fast, scores: Table): void {
  const row = fast.row.data,
    tuning = fast.tuning,
    bytes = fast.weights.stride;
  fast.gap = squaredDistance(fast.inputs.data, fast.lastInputs.data, fast.inputs.stride);
  // Short memories speak only for rows like the latest row, so they cannot swamp a model that has stopped learning.
  const fades = f32x4(tuning.weightsFade, tuning.weightsFade, tuning.labelsFade, tuning.labelsFade);
  const nearness = exp(f32x4.mul(fades, splat(-fast.gap / (fast.usualGap + 1e-6))));
  fast.nearness = f32x4.extract_lane(nearness, 0);
  for (let output = 0; output < scores.rows; output++) {
    const first = fast.weights.row(output * 2);
    const products = dotFour(row, first, first + bytes, row, row, bytes);
    const own = f32x4.shuffle(products, v128.load(fast.recent.row(output)), 0, 1, 6, 7);
    v128.store(fast.own.row(output), own);
    v128.store(fast.scoresAt(scores, output), f32x4.mul(own, nearness));
    fast.rowLength = f32x4.extract_lane(products, 2);
  }
}

function stepFast(fast: Fast, scores: Table, lesson: Lesson): void {
  const weights = fast.weights,
    tuning = fast.tuning,
    shapes = f32x4(tuning.correctionShape, tuning.instantShape, 0, 0);
  const rates = f32x4.pmin(f32x4.mul(f32x4(tuning.correctionRate, 1, 0, 0), splat(lesson.weight)), splat(1));
  const steps = f32x4.div(rates, splat(-fast.rowLength));
  for (let output = 0; output < scores.rows; output++) {
    const base = f32x4.replace_lane(splat(0), 0, scores.get(output, fast.base.lane));
    const own = v128.load(fast.own.row(output));
    const move = f32x4.mul(steps, lesson.slopes(f32x4.add(own, base), output, shapes));
    const first = f32x4.extract_lane(move, 0),
      second = f32x4.extract_lane(move, 1);
    if (first !== 0) addScaled(weights.row(output * 2 + FastRow.Correction), fast.row.data, first, weights.stride);
    if (second !== 0) addScaled(weights.row(output * 2 + FastRow.Instant), fast.row.data, second, weights.stride);
  }
  fast.usualGap += <f32>(fast.usualGap === 0 ? 1 : tuning.gapRate) * (fast.gap - fast.usualGap) + 1e-12;
  if (++fast.steps < LEAK_EVERY) return;
  fast.steps = 0;
  for (let i = 0; i < weights.rows; i++)
    scale(weights.row(i), 1 - <f32>LEAK_EVERY * (i & 1 ? tuning.instantLeak : tuning.correctionLeak), weights.stride);
}

/** Learns the row just scored. Returns whether the heads have woken or fallen asleep. */
function learnFast(fast: Fast, scores: Table, lesson: Lesson): bool {
  const wasAwake = !fast.asleep,
    tuning = fast.tuning;
  if (wasAwake) stepFast(fast, scores, lesson);
  const rates = f32x4(tuning.residualRate, tuning.usualResidualRate, 1, tuning.averageRate);
  let product: f32 = 0;
  for (let output = 0; output < scores.rows; output++) {
    const target = splat(lesson.target(output)),
      recent = v128.load(fast.recent.row(output));
    const residual = f32x4.sub(target, clamp(splat(scores.get(output, fast.base.lane)), splat(1)));
    // A residual that is always there, as under class imbalance, is no run.
    const usual = f32x4.extract_lane(recent, 1);
    product += (f32x4.extract_lane(residual, 0) - usual) * (f32x4.extract_lane(recent, 0) - usual);
    const goal = f32x4.shuffle(residual, target, 0, 0, 4, 4);
    v128.store(fast.recent.row(output), flush(addProduct(recent, rates, f32x4.sub(goal, recent))));
  }
  fast.runs = (1 - tuning.runsRate) * fast.runs + product;
  fast.runsVariance = (1 - 2 * tuning.runsRate) * fast.runsVariance + <f64>product * product + 1e-4;
  // Late labels may come in runs too, but predictions cannot wait for them.
  if (lesson.late) fast.runs = 0;
  const bar = wasAwake ? tuning.sleepBelow : tuning.wakeAbove;
  const awake = fast.runs > 1e-9 && fast.runs * fast.runs > bar * bar * fast.runsVariance;
  fast.asleep = !awake;
  if (abs(fast.runs) < 1e-30) fast.runs = 0;
  if (awake) copy(fast.lastInputs.data, fast.inputs.data, fast.inputs.stride);
  return awake !== wasAwake;
}

export function bindFast(fast: Fast): void {
  fast.score = scoreFast.index;
  fast.learn = learnFast.index;
}

// A bank keeps one weight row for each output and head, output by output. The scores table has a row for each class
// and a column for each head of every bank; a bank's columns start at its `lane`.
import { precondition } from './cholesky';
import { addRows, addScaled, dot, dotRows } from './linear';
import { Loss, slope } from './loss';
import { addProduct, flush, splat } from './simd';
import { Table } from './table';

@inline
export function targetOf(output: i32, label: i32): f32 {
  return output == label ? 1 : -1;
}

export function scoreHeads(scores: Table, lane: i32, row: Table, weights: Table, heads: i32): void {
  for (let output = 0; output * heads < weights.rows; output++) {
    const out = scores.row(output) + (<usize>lane << 2);
    dotRows(out, row.data, weights.stride, weights.row(output * heads), weights.stride, heads);
  }
}

/** Sets one row of `slopes` to the weighted loss derivatives of up to four heads, four columns to an output. */
export function storeSlopes(
  slopes: Table, index: i32, scores: Table, lane: i32, label: i32, weight: f32,
  loss: Loss, shapes: Table, doubt: f32, epsilon: f32, oneSided: bool,
): void {
  const a = f32x4.mul(v128.load(shapes.data), splat(doubt));
  for (let output = 0; output << 2 < slopes.columns; output++) {
    const score = v128.load(scores.row(output) + (<usize>lane << 2));
    const value = slope(loss, score, targetOf(output, label), a, epsilon, oneSided);
    v128.store(slopes.row(index) + (<usize>output << 4), flush(f32x4.mul(value, splat(weight))));
  }
}

/** Sets row 0 of `work` to the batch's gradient for one column of slopes, plus decay · the weights in row `index`. */
export function batchGradient(
  work: Table, batch: Table, slopes: Table, column: i32, weights: Table, index: i32, decay: f32,
): void {
  memory.fill(work.data, 0, work.stride);
  addScaled(work.data, weights.row(index), decay, work.stride);
  const coefficients = slopes.data + (<usize>column << 2);
  addRows(work.data, work.stride, coefficients, slopes.stride, batch.data, batch.stride, batch.rows);
}

/**
 * Replaces the gradient in row 0 of `work` with its preconditioned direction. Returns the step along it: `rate`,
 * shortened by the batch's own curvature so that a stale preconditioner cannot overshoot.
 */
export function boundedDirection(
  work: Table, factor: Table, pivots: Table, beyond: f32, rate: f32, batch: Table, rowWeights: Table, moves: Table,
): f32 {
  memory.copy(work.row(1), work.data, work.stride);
  precondition(factor, pivots, beyond, work.data, work.stride);
  const descent = dot(work.data, work.row(1), work.stride);
  dotRows(moves.data, work.data, work.stride, batch.data, batch.stride, batch.rows);
  let curvature: f32 = 0;
  for (let i = 0; i < batch.rows; i++) curvature += rowWeights.get(0, i) * moves.get(0, i) * moves.get(0, i);
  return descent > 0 ? rate / (1 + rate * (curvature / descent)) : 0;
}

/**
 * v ← γv − step · direction, then β ← β + v. The weights table holds the look-ahead point β + γv, where the next
 * gradient is taken.
 */
export function nesterovStep(
  weights: Table, velocities: Table, index: i32, direction: Table, step: f32, momentum: f32,
): void {
  const ahead = weights.row(index), velocity = velocities.row(index), gamma = splat(momentum);
  for (let at: usize = 0; at < weights.stride; at += 16) {
    const push = f32x4.mul(splat(-step), v128.load(direction.data + at));
    const next = flush(addProduct(push, gamma, v128.load(velocity + at)));
    v128.store(velocity + at, next);
    v128.store(ahead + at, flush(f32x4.add(v128.load(ahead + at), addProduct(push, gamma, next))));
  }
}

/** Σ weight · ‖row‖² over the batch, which bounds its curvature. */
export function batchTrace(batch: Table, rowWeights: Table): f32 {
  let trace: f32 = 0;
  for (let i = 0; i < batch.rows; i++) trace += rowWeights.get(0, i) * dot(batch.row(i), batch.row(i), batch.stride);
  return trace;
}

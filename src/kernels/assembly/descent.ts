// The steps of mini-batch NAG, which the host strings together once a batch.
import { Bank } from './bank';
import { precondition } from './cholesky';
import { addRows, addScaled, dot, dotFour } from './linear';
import { addProduct, flush, splat } from './simd';
import { Table } from './table';

/** Rows at a time, few enough to stay in the first-level cache. */
const CHUNK = 24;
/** A large batch's curvature is read off about this many of its rows. */
const CURVATURE_ROWS = 48;
const active = memory.data(CHUNK * 32 + 32, 16);

// @inline
function addTile(out: usize, stride: usize, offset: usize, end: usize): void {
  const at = out + offset;
  let a = v128.load(at);
  let b = v128.load(at + stride);
  let c = v128.load(at + stride * 2);
  let d = v128.load(at + stride * 3);
  for (let term = active; term < end; term += 32) {
    const x = v128.load(load<usize>(term, 16) + offset);
    a = addProduct(a, v128.load32_splat(term), x);
    b = addProduct(b, v128.load32_splat(term, 4), x);
    c = addProduct(c, v128.load32_splat(term, 8), x);
    d = addProduct(d, v128.load32_splat(term, 12), x);
  }
  v128.store(at, a);
  v128.store(at + stride, b);
  v128.store(at + stride * 2, c);
  v128.store(at + stride * 3, d);
}

/** Sets a row of `out` for each head to the batch's gradient at one output, plus decay · the head's weights. */
export function batchGradients(out: Table, bank: Bank, output: i32, decay: f32): void {
  const bytes = out.stride,
    slopes = bank.slopes.data + ((<usize>output) << 4),
    rows = bank.rows;
  memory.fill(out.data, 0, bytes * bank.heads);
  if (decay !== 0) addScaled(out.data, bank.weights.row(output * bank.heads), decay, bytes * bank.heads);
  if (bank.heads === 1) {
    addRows(out.data, bytes, slopes, bank.slopes.stride, rows.data, bytes, bank.size);
    return;
  }
  for (let i = 0; i < bank.size; ) {
    let end = active;
    for (; i < bank.size && end < active + CHUNK * 32; i++) {
      const four = v128.load(slopes + bank.slopes.stride * i);
      v128.store(end, four);
      store<usize>(end, rows.row(i), 16);
      end += (<usize>v128.any_true(four)) << 5;
    }
    for (let offset: usize = 0; offset < bytes; offset += 16) addTile(out.data, bytes, offset, end);
  }
}

/** Sets one head's direction from its gradient, and returns their product. */
export function preconditionHead(
  directions: Table,
  gradients: Table,
  head: i32,
  factor: Table,
  pivots: Table,
  beyond: f32,
): f32 {
  memory.copy(directions.row(head), gradients.row(head), directions.stride);
  precondition(factor, pivots, beyond, directions.row(head), directions.stride);
  return dot(directions.row(head), gradients.row(head), directions.stride);
}

/** Sets `out` to the batch's curvature along each of four directions: Σ weight · (row · direction)². */
export function batchCurvatures(out: Table, bank: Bank, directions: Table, isExact: bool): void {
  const bytes = directions.stride,
    first = directions.data,
    step = isExact ? 1 : max(1, bank.size / CURVATURE_ROWS);
  let sum = splat(0),
    mass: f32 = 0;
  for (let i = 0; i < bank.size; i += step) {
    const moves = dotFour(bank.rows.row(i), first, first + bytes, first + bytes * 2, first + bytes * 3, bytes);
    sum = addProduct(sum, f32x4.mul(moves, moves), splat(bank.rowWeights.get(0, i)));
    mass += bank.rowWeights.get(0, i);
  }
  v128.store(out.data, f32x4.mul(sum, splat(<f32>bank.mass / mass)));
}

/** About Σ weight · ‖row‖² over the batch, which bounds its curvature in every direction. */
export function batchTrace(bank: Bank): f64 {
  let trace: f64 = 0,
    mass: f64 = 0;
  for (let i = 0, step = max(1, bank.size >> 3); i < bank.size; i += step) {
    trace += bank.rowWeights.get(0, i) * dot(bank.rows.row(i), bank.rows.row(i), bank.rows.stride);
    mass += bank.rowWeights.get(0, i);
  }
  return (trace * bank.mass) / mass;
}

/**
 * v ← γv − step · direction, then β ← β + v. The weights table holds the look-ahead point β + γv, where the next
 * gradient is taken.
 */
export function nesterovStep(
  weights: Table,
  velocities: Table,
  index: i32,
  directions: Table,
  step: f32,
  momentum: f32,
): void {
  const ahead = weights.row(index),
    velocity = velocities.row(index),
    gamma = splat(momentum);
  const direction = directions.row(index % directions.rows);
  for (let at: usize = 0, bytes = weights.stride; at < bytes; at += 16) {
    const push = f32x4.mul(splat(-step), v128.load(direction + at));
    const next = flush(addProduct(push, gamma, v128.load(velocity + at)));
    v128.store(velocity + at, next);
    v128.store(ahead + at, flush(f32x4.add(v128.load(ahead + at), addProduct(push, gamma, next))));
  }
}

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
function addTile(out: usize, stride: usize, offset: usize, end: usize, wide: bool): void {
  const a = out + offset,
    b = a + stride,
    c = b + stride,
    d = c + stride;
  let a0 = v128.load(a),
    b0 = v128.load(b),
    c0 = v128.load(c),
    d0 = v128.load(d),
    a1 = a0,
    b1 = a0,
    c1 = a0,
    d1 = a0;
  if (wide) {
    a1 = v128.load(a, 16);
    b1 = v128.load(b, 16);
    c1 = v128.load(c, 16);
    d1 = v128.load(d, 16);
  }
  for (let term = active; term < end; term += 32) {
    const row = load<usize>(term, 16) + offset,
      x = v128.load(row),
      y = wide ? v128.load(row, 16) : x;
    let slope = v128.load32_splat(term);
    a0 = addProduct(a0, slope, x);
    if (wide) a1 = addProduct(a1, slope, y);
    slope = v128.load32_splat(term, 4);
    b0 = addProduct(b0, slope, x);
    if (wide) b1 = addProduct(b1, slope, y);
    slope = v128.load32_splat(term, 8);
    c0 = addProduct(c0, slope, x);
    if (wide) c1 = addProduct(c1, slope, y);
    slope = v128.load32_splat(term, 12);
    d0 = addProduct(d0, slope, x);
    if (wide) d1 = addProduct(d1, slope, y);
  }
  v128.store(a, a0);
  v128.store(b, b0);
  v128.store(c, c0);
  v128.store(d, d0);
  if (wide) {
    v128.store(a, a1, 16);
    v128.store(b, b1, 16);
    v128.store(c, c1, 16);
    v128.store(d, d1, 16);
  }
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
    let offset: usize = 0;
    for (; offset + 32 <= bytes; offset += 32) addTile(out.data, bytes, offset, end, true);
    if (offset < bytes) addTile(out.data, bytes, offset, end, false);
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
export function batchCurvatures(out: Table, bank: Bank, directions: Table): void {
  const bytes = directions.stride,
    first = directions.data,
    step = max(1, bank.size / CURVATURE_ROWS);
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

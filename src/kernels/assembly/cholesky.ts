// Lower triangles are packed by rows, each padded to whole vectors, so that a new input only appends a row.
// A factor holds zero on its diagonal, and the diagonal's reciprocals in a table of their own.
import { addRows, copy, dot, dotFour, scale } from './linear';
import { addProduct, splat } from './simd';
import { padded, Table } from './table';

// @inline
function rowOffset(row: i32): usize {
  const group = row >> 2;
  return (<usize>((group + 1) * (2 * group + (row & 3)))) << 4;
}

/** moment ← keep · moment + Σ row rowᵀ over the sample. */
export function addMoment(moment: Table, sample: Table, keep: f32): void {
  for (let i = 0; i < sample.columns; i++) {
    const out = moment.data + rowOffset(i);
    scale(out, keep, padded(i + 1));
    addRows(
      out,
      padded(i + 1),
      sample.data + ((<usize>i) << 2),
      sample.stride,
      sample.data,
      sample.stride,
      sample.rows,
    );
  }
}

/** Solves L y = x in place for the first `count` unknowns. */
function forward(factor: usize, pivots: usize, x: usize, count: i32): void {
  let i = 0;
  for (; i + 4 <= count; i += 4) {
    const done = (<usize>i) << 2;
    const a = factor + rowOffset(i),
      b = a + done + 16,
      c = b + done + 16,
      d = c + done + 16;
    const rest = f32x4.sub(v128.load(x + done), dotFour(x, a, b, c, d, done));
    const p = pivots + done;
    const y0 = f32x4.extract_lane(rest, 0) * load<f32>(p);
    const y1 = (f32x4.extract_lane(rest, 1) - load<f32>(b + done) * y0) * load<f32>(p, 4);
    const y2 = (f32x4.extract_lane(rest, 2) - load<f32>(c + done) * y0 - load<f32>(c + done, 4) * y1) * load<f32>(p, 8);
    const known = load<f32>(d + done) * y0 + load<f32>(d + done, 4) * y1 + load<f32>(d + done, 8) * y2;
    v128.store(x + done, f32x4(y0, y1, y2, (f32x4.extract_lane(rest, 3) - known) * load<f32>(p, 12)));
  }
  for (; i < count; i++) {
    const at = (<usize>i) << 2;
    store<f32>(x + at, (load<f32>(x + at) - dot(x, factor + rowOffset(i), padded(i))) * load<f32>(pivots + at));
  }
}

/** Solves Lᵀ y = x in place, for a multiple of four unknowns. */
function backward(factor: usize, pivots: usize, x: usize, count: i32): void {
  for (let i = count - 4; i >= 0; i -= 4) {
    const left = (<usize>i) << 2;
    const rows = factor + rowOffset(i),
      stride = left + 16;
    const b = rows + stride + left,
      c = b + stride,
      d = c + stride,
      p = pivots + left,
      at = x + left;
    const y3 = load<f32>(at, 12) * load<f32>(p, 12);
    const y2 = (load<f32>(at, 8) - load<f32>(d, 8) * y3) * load<f32>(p, 8);
    const y1 = (load<f32>(at, 4) - load<f32>(d, 4) * y3 - load<f32>(c, 4) * y2) * load<f32>(p, 4);
    const y0 = (load<f32>(at) - load<f32>(d) * y3 - load<f32>(c) * y2 - load<f32>(b) * y1) * load<f32>(p);
    v128.store(at, f32x4(y0, y1, y2, y3));
    for (let from = rows, to = x; to < at; from += 16, to += 16) {
      const upper = addProduct(f32x4.mul(splat(y0), v128.load(from)), splat(y1), v128.load(from + stride));
      const lower = addProduct(
        f32x4.mul(splat(y2), v128.load(from + stride * 2)),
        splat(y3),
        v128.load(from + stride * 3),
      );
      v128.store(to, f32x4.sub(v128.load(to), f32x4.add(upper, lower)));
    }
  }
}

/** x ← (L Lᵀ)⁻¹ x over the rows that are factored, and x ← beyond · x over the rest. */
export function precondition(factor: Table, pivots: Table, beyond: f32, x: usize, bytes: usize): void {
  forward(factor.data, pivots.data, x, pivots.columns);
  backward(factor.data, pivots.data, x, pivots.columns);
  scale(x + pivots.stride, beyond, bytes - pivots.stride);
}

/** Fills rows `from` to `to` of the Cholesky factor of weight · moment + diag(ridges). */
export function factorRows(
  factor: Table,
  pivots: Table,
  moment: Table,
  weight: f32,
  ridges: Table,
  from: i32,
  to: i32,
): void {
  for (let i = from; i < to; i++) {
    const row = factor.data + rowOffset(i),
      bytes = padded(i + 1),
      diagonal = (<usize>i) << 2;
    copy(row, moment.data + rowOffset(i), bytes);
    scale(row, weight, bytes);
    // The small extra share keeps single precision from making the matrix indefinite.
    const own = load<f32>(row + diagonal),
      ridge = ridges.get(0, i) + own * 2e-5;
    memory.fill(row + diagonal, 0, bytes - diagonal);
    forward(factor.data, pivots.data, row, i);
    pivots.set(0, i, 1 / sqrt<f32>(max<f32>(own - dot(row, row, bytes), 0) + ridge));
  }
}

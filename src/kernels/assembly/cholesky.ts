// Lower triangles are packed by rows, each padded to whole vectors, so that a new input only appends a row.
// A factor holds zero on its diagonal, and the diagonal's reciprocals in a table of their own.
import { addRows, dotFour, scale } from './linear';
import { addProduct, flush, splat } from './simd';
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

/** Solves L y = x in place for a multiple of four unknowns. */
function forward(factor: usize, pivots: usize, x: usize, count: i32): void {
  for (let i = 0; i < count; i += 4) {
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

/** Copies a 4 × 4 tile, transposed and scaled. */
// @inline
function transposeTile(out: usize, outStride: usize, from: usize, stride: usize, factor: v128): void {
  const a = v128.load(from);
  const b = v128.load(from + stride);
  const c = v128.load(from + stride * 2);
  const d = v128.load(from + stride * 3);
  const ab = f32x4.shuffle(a, b, 0, 4, 1, 5);
  const cd = f32x4.shuffle(c, d, 0, 4, 1, 5);
  const abHigh = f32x4.shuffle(a, b, 2, 6, 3, 7);
  const cdHigh = f32x4.shuffle(c, d, 2, 6, 3, 7);
  v128.store(out, flush(f32x4.mul(factor, f32x4.shuffle(ab, cd, 0, 1, 4, 5))));
  v128.store(out + outStride, flush(f32x4.mul(factor, f32x4.shuffle(ab, cd, 2, 3, 6, 7))));
  v128.store(out + outStride * 2, flush(f32x4.mul(factor, f32x4.shuffle(abHigh, cdHigh, 0, 1, 4, 5))));
  v128.store(out + outStride * 3, flush(f32x4.mul(factor, f32x4.shuffle(abHigh, cdHigh, 2, 3, 6, 7))));
}

/** Takes from the four columns at `tile` all the columns before them, combined by four rows of the factor. */
// @inline
function eliminate(columns: usize, tile: usize, rows: usize, stride: usize): void {
  let a = v128.load(tile);
  let b = v128.load(tile, 16);
  let c = v128.load(tile, 32);
  let d = v128.load(tile, 48);
  for (; columns < tile; columns += 16, rows += 4) {
    const column = v128.load(columns);
    a = f32x4.sub(a, f32x4.mul(column, v128.load32_splat(rows)));
    b = f32x4.sub(b, f32x4.mul(column, v128.load32_splat(rows + stride)));
    c = f32x4.sub(c, f32x4.mul(column, v128.load32_splat(rows + stride * 2)));
    d = f32x4.sub(d, f32x4.mul(column, v128.load32_splat(rows + stride * 3)));
  }
  v128.store(tile, a);
  v128.store(tile, b, 16);
  v128.store(tile, c, 32);
  v128.store(tile, d, 48);
}

/**
 * Fills rows `from` to `to`, both multiples of four, of the Cholesky factor of weight · moment + diag(ridges). Four
 * rows are made at once, one to a lane; `columns` is room for a vector for each of their columns.
 */
export function factorRows(
  factor: Table,
  pivots: Table,
  moment: Table,
  weight: f32,
  ridges: Table,
  columns: Table,
  from: i32,
  to: i32,
): void {
  for (let i = from; i < to; i += 4) {
    const stride = padded(i + 1);
    for (let j = 0; j <= i; j += 4) {
      const tile = columns.row(j);
      const at = rowOffset(i) + ((<usize>j) << 2);
      const earlier = factor.data + rowOffset(j);
      transposeTile(tile, 16, moment.data + at, stride, splat(weight));
      eliminate(columns.data, tile, earlier, padded(j + 1));
      for (let c = 0; c < 4; c++) {
        let column = v128.load(columns.row(j + c));
        for (let k = j; k < j + c; k++) {
          const entry = j === i ? columns.get(k, c) : load<f32>(earlier + padded(j + 1) * c + ((<usize>k) << 2));
          column = f32x4.sub(column, f32x4.mul(splat(entry), v128.load(columns.row(k))));
        }
        if (j === i) {
          v128.store(columns.row(j + c), column);
          // The small extra share keeps single precision from making the matrix indefinite.
          const own = weight * load<f32>(moment.data + at + (stride + 4) * c);
          pivots.set(0, j + c, 1 / sqrt<f32>(max<f32>(columns.get(j + c, c), 0) + ridges.get(0, j + c) + own * 2e-5));
          column = v128.and(column, i32x4.gt_s(i32x4(0, 1, 2, 3), i32x4.splat(c)));
        }
        v128.store(columns.row(j + c), f32x4.mul(column, splat(pivots.get(0, j + c))));
      }
      transposeTile(factor.data + at, stride, tile, 16, splat(1));
    }
  }
}

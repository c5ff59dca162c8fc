// Matrix products whose results are float64.
import { addRows, copy } from './linear';
import { padded, Table } from './table';

// In the order of PRECISIONS in src/batch/products.ts.
const enum Precision {
  Single,
  Widened,
  Double,
}

/** Single-precision sums move to float64 after this many terms, which also keeps a tile's rows in the cache. */
const RUN = 256;

// @inline
function read(precision: Precision, at: usize): v128 {
  return precision === Precision.Widened ? f64x2.promote_low_f32x4(v128.load64_zero(at)) : v128.load(at);
}

// @inline
function step(precision: Precision, sum: v128, a: v128, b: v128): v128 {
  return precision === Precision.Single ? f32x4.add(sum, f32x4.mul(a, b)) : f64x2.add(sum, f64x2.mul(a, b));
}

/** Adds the totals of two vectors' lanes to two neighbouring values, each times its lane of `factor`. */
// @inline
function addTotals(precision: Precision, out: usize, a: v128, b: v128, factor: v128): void {
  let totals: v128;
  if (precision === Precision.Single) {
    const halves = f32x4.add(f32x4.shuffle(a, b, 0, 4, 1, 5), f32x4.shuffle(a, b, 2, 6, 3, 7));
    totals = f64x2.promote_low_f32x4(f32x4.add(halves, f32x4.shuffle(halves, halves, 2, 3, 0, 1)));
  } else {
    totals = f64x2.add(f64x2.shuffle(a, b, 0, 2), f64x2.shuffle(a, b, 1, 3));
  }
  v128.store(out, f64x2.add(v128.load(out), f64x2.mul(totals, factor)));
}

/** Up to four rows of `a` against `count` rows of `b`. Rows past the edge repeat the last one and are not stored. */
// @inline
function addStrip(
  precision: Precision,
  out: usize,
  outStride: usize,
  a0: usize,
  aStride: usize,
  rows: i32,
  b0: usize,
  bStride: usize,
  count: i32,
  bytes: usize,
  factor: f64,
): void {
  const a1 = rows > 1 ? a0 + aStride : a0,
    a2 = rows > 2 ? a1 + aStride : a1,
    a3 = rows > 3 ? a2 + aStride : a2;
  for (; count > 0; count -= 2, b0 += 2 * bStride, out += 16) {
    const b1 = count > 1 ? b0 + bStride : b0;
    let s0 = f32x4.splat(0),
      t0 = s0,
      s1 = s0,
      t1 = s0,
      s2 = s0,
      t2 = s0,
      s3 = s0,
      t3 = s0;
    for (let at: usize = 0; at < bytes; at += precision === Precision.Widened ? 8 : 16) {
      const x = read(precision, b0 + at),
        y = read(precision, b1 + at);
      let a = read(precision, a0 + at);
      s0 = step(precision, s0, a, x);
      t0 = step(precision, t0, a, y);
      a = read(precision, a1 + at);
      s1 = step(precision, s1, a, x);
      t1 = step(precision, t1, a, y);
      a = read(precision, a2 + at);
      s2 = step(precision, s2, a, x);
      t2 = step(precision, t2, a, y);
      a = read(precision, a3 + at);
      s3 = step(precision, s3, a, x);
      t3 = step(precision, t3, a, y);
    }
    const factors = f64x2(factor, count > 1 ? factor : 0);
    addTotals(precision, out, s0, t0, factors);
    if (rows > 1) addTotals(precision, out + outStride, s1, t1, factors);
    if (rows > 2) addTotals(precision, out + 2 * outStride, s2, t2, factors);
    if (rows > 3) addTotals(precision, out + 3 * outStride, s3, t3, factors);
  }
}

/**
 * out[i, j] += factor · (row i of a) · (row j of b), each table from its own row and column on. `depth` is a multiple of
 * four. With `lower`, most of what lies above the diagonal is skipped.
 */
export function addProducts(
  out: Table,
  outRow: i32,
  outColumn: i32,
  a: Table,
  aRow: i32,
  aColumn: i32,
  b: Table,
  bRow: i32,
  bColumn: i32,
  rows: i32,
  columns: i32,
  depth: i32,
  factor: f64,
  lower: bool,
  precision: i32,
): void {
  const shift: usize = precision === Precision.Double ? 3 : 2;
  for (let done = 0; done < depth; done += RUN) {
    const bytes = (<usize>min(RUN, depth - done)) << shift;
    const right = b.row(bRow) + ((<usize>(bColumn + done)) << shift);
    for (let i = 0; i < rows; i += 4) {
      const to = out.row(outRow + i) + ((<usize>outColumn) << 3);
      const left = a.row(aRow + i) + ((<usize>(aColumn + done)) << shift);
      const count = lower ? min(columns, i + 4) : columns;
      if (precision === Precision.Single) {
        addStrip(Precision.Single, to, out.stride, left, a.stride, rows - i, right, b.stride, count, bytes, factor);
      } else if (precision === Precision.Widened) {
        addStrip(Precision.Widened, to, out.stride, left, a.stride, rows - i, right, b.stride, count, bytes, factor);
      } else {
        addStrip(Precision.Double, to, out.stride, left, a.stride, rows - i, right, b.stride, count, bytes, factor);
      }
    }
  }
}

const narrowed = memory.data(RUN * 4, 16);
const runSums = memory.data(RUN * 4, 16);

/** out[j, ·] += Σᵢ coefficients[i, j] · source[i, ·] over at most 256 rows and a multiple of four columns. */
export function addWeightedRows(
  out: Table,
  outColumn: i32,
  coefficients: Table,
  source: Table,
  row: i32,
  column: i32,
  count: i32,
  columns: i32,
  precise: bool,
): void {
  if (precise) return addWidenedRows(out, outColumn, coefficients, source, row, column, count, columns);
  for (let done = 0; done < columns; done += RUN) {
    const bytes = (<usize>min(RUN, columns - done)) << 2;
    for (let j = 0; j < out.rows; j++) {
      for (let i = 0; i < count; i++) {
        store<f32>(narrowed + ((<usize>i) << 2), <f32>load<f64>(coefficients.row(i) + ((<usize>j) << 3)));
      }
      memory.fill(runSums, 0, bytes);
      addRows(runSums, bytes, narrowed, 4, source.row(row) + ((<usize>(column + done)) << 2), source.stride, count);
      for (let at: usize = 0, to = out.row(j) + ((<usize>(outColumn + done)) << 3); at < bytes; at += 8, to += 16) {
        v128.store(to, f64x2.add(v128.load(to), read(Precision.Widened, runSums + at)));
      }
    }
  }
}

function addWidenedRows(
  out: Table,
  outColumn: i32,
  coefficients: Table,
  source: Table,
  row: i32,
  column: i32,
  count: i32,
  columns: i32,
): void {
  const bytes = (<usize>columns) << 2;
  for (let i = 0; i < count; i += 4) {
    const left = count - i;
    const r0 = source.row(row + i) + ((<usize>column) << 2),
      r1 = left > 1 ? r0 + source.stride : r0;
    const r2 = left > 2 ? r1 + source.stride : r1,
      r3 = left > 3 ? r2 + source.stride : r2;
    for (let j = 0; j < out.rows; j++) {
      const c = coefficients.row(i) + ((<usize>j) << 3),
        zero = f64x2.splat(0);
      const c0 = v128.load64_splat(c),
        c1 = left > 1 ? v128.load64_splat(c + coefficients.stride) : zero;
      const c2 = left > 2 ? v128.load64_splat(c + 2 * coefficients.stride) : zero;
      const c3 = left > 3 ? v128.load64_splat(c + 3 * coefficients.stride) : zero;
      let to = out.row(j) + ((<usize>outColumn) << 3);
      for (let at: usize = 0; at < bytes; at += 8, to += 16) {
        const first = f64x2.add(
          f64x2.mul(c0, read(Precision.Widened, r0 + at)),
          f64x2.mul(c1, read(Precision.Widened, r1 + at)),
        );
        const second = f64x2.add(
          f64x2.mul(c2, read(Precision.Widened, r2 + at)),
          f64x2.mul(c3, read(Precision.Widened, r3 + at)),
        );
        v128.store(to, f64x2.add(v128.load(to), f64x2.add(first, second)));
      }
    }
  }
}

/** Makes `count` rows of the source the first columns of `out`, padded with zeros to whole vectors. */
export function transposeRows(out: Table, source: Table, row: i32, count: i32): void {
  const zero = f32x4.splat(0);
  for (let at: usize = 0; at < source.stride; at += 16) {
    let to = out.row(<i32>(at >> 2));
    for (let i = 0; i < count; i += 4, to += 16) {
      const from = source.row(row + i) + at;
      const a = v128.load(from),
        b = i + 1 < count ? v128.load(from + source.stride) : zero;
      const c = i + 2 < count ? v128.load(from + 2 * source.stride) : zero;
      const d = i + 3 < count ? v128.load(from + 3 * source.stride) : zero;
      const abLow = f32x4.shuffle(a, b, 0, 4, 1, 5),
        abHigh = f32x4.shuffle(a, b, 2, 6, 3, 7);
      const cdLow = f32x4.shuffle(c, d, 0, 4, 1, 5),
        cdHigh = f32x4.shuffle(c, d, 2, 6, 3, 7);
      v128.store(to, f64x2.shuffle(abLow, cdLow, 0, 2));
      v128.store(to + out.stride, f64x2.shuffle(abLow, cdLow, 1, 3));
      v128.store(to + 2 * out.stride, f64x2.shuffle(abHigh, cdHigh, 0, 2));
      v128.store(to + 3 * out.stride, f64x2.shuffle(abHigh, cdHigh, 1, 3));
    }
  }
}

/** Copies columns of the source's first row, in whole vectors. */
export function copyColumns(out: Table, row: i32, column: i32, source: Table, from: i32, count: i32): void {
  copy(out.row(row) + ((<usize>column) << 2), source.data + ((<usize>from) << 2), padded(count));
}

import { addProduct, flush, splat, sumEach, sumLanes } from './simd';
import { Table } from './table';

const MAX_TERMS = 256;
/** (row address, coefficient) pairs of the sum in hand. */
const terms = memory.data(MAX_TERMS * 8 + 8, 16);

// @inline
function addVector(out: usize, offset: usize, end: usize): void {
  let sum = v128.load(out + offset);
  for (let term = terms; term < end; term += 8) {
    sum = addProduct(sum, v128.load32_splat(term, 4), v128.load(load<usize>(term) + offset));
  }
  v128.store(out + offset, sum);
}

/** Four sums at a time: V8 loads all of a loop's operands first, so a wider tile runs out of registers. */
// @inline
function addTile(out: usize, offset: usize, end: usize): void {
  const at = out + offset;
  let s0 = v128.load(at);
  let s1 = v128.load(at, 16);
  let s2 = v128.load(at, 32);
  let s3 = v128.load(at, 48);
  for (let term = terms; term < end; term += 8) {
    const row = load<usize>(term) + offset;
    const coefficient = v128.load32_splat(term, 4);
    s0 = addProduct(s0, coefficient, v128.load(row));
    s1 = addProduct(s1, coefficient, v128.load(row, 16));
    s2 = addProduct(s2, coefficient, v128.load(row, 32));
    s3 = addProduct(s3, coefficient, v128.load(row, 48));
  }
  v128.store(at, s0);
  v128.store(at, s1, 16);
  v128.store(at, s2, 32);
  v128.store(at, s3, 48);
}

// @inline
function areOn(values: usize): v128 {
  return f32x4.ne(v128.load(values), splat(0));
}

/** A bit for each of sixteen floats that is not zero. */
// @inline
function nonZeros(values: usize): i32 {
  const low = i16x8.narrow_i32x4_s(areOn(values), areOn(values + 16)),
    high = i16x8.narrow_i32x4_s(areOn(values + 32), areOn(values + 48));
  return i8x16.bitmask(i8x16.narrow_i16x8_s(low, high));
}

/**
 * out += Σ coefficientᵢ · rowᵢ over `count` rows and `bytes` bytes of each. Rows whose coefficient is zero cost
 * nothing, which is most of them after a ReLU, a one-hot category or a one-sided loss.
 */
export function addRows(
  out: usize,
  bytes: usize,
  coefficients: usize,
  step: usize,
  rows: usize,
  stride: usize,
  count: i32,
): void {
  while (count > 0) {
    let end = terms;
    // Indicators are nearly all zero, so a long list is searched sixteen at a time.
    for (; step === 4 && count >= 16 && end <= terms + (MAX_TERMS - 16) * 8; count -= 16, coefficients += 64) {
      for (let on = nonZeros(coefficients); on !== 0; on &= on - 1, end += 8) {
        store<usize>(end, rows + stride * ctz(on));
        store<u32>(end, load<u32>(coefficients + 4 * ctz(on)), 4);
      }
      rows += stride << 4;
    }
    for (; count > 0 && end < terms + MAX_TERMS * 8; count--, coefficients += step, rows += stride) {
      const bits = load<u32>(coefficients);
      store<usize>(end, rows);
      store<u32>(end, bits, 4);
      end += (<usize>(bits << 1 !== 0)) << 3;
    }
    if (end === terms) return;
    let offset: usize = 0;
    for (; offset + 64 <= bytes; offset += 64) addTile(out, offset, end);
    for (; offset < bytes; offset += 16) addVector(out, offset, end);
  }
}

/** out += factor · row */
// @inline
export function addScaled(out: usize, row: usize, factor: f32, bytes: usize): void {
  const c = splat(factor);
  const end = out + bytes;
  for (; out + 64 <= end; out += 64, row += 64) {
    v128.store(out, addProduct(v128.load(out), c, v128.load(row)));
    v128.store(out, addProduct(v128.load(out, 16), c, v128.load(row, 16)), 16);
    v128.store(out, addProduct(v128.load(out, 32), c, v128.load(row, 32)), 32);
    v128.store(out, addProduct(v128.load(out, 48), c, v128.load(row, 48)), 48);
  }
  for (; out < end; out += 16, row += 16) v128.store(out, addProduct(v128.load(out), c, v128.load(row)));
}

// @inline
export function dot(a: usize, b: usize, bytes: usize): f32 {
  let even = splat(0),
    odd = even;
  const end = a + bytes;
  for (; a + 32 <= end; a += 32, b += 32) {
    even = addProduct(even, v128.load(a), v128.load(b));
    odd = addProduct(odd, v128.load(a, 16), v128.load(b, 16));
  }
  if (a < end) even = addProduct(even, v128.load(a), v128.load(b));
  return sumLanes(f32x4.add(even, odd));
}

/** The products of one vector with four others. */
// @inline
export function dotFour(vector: usize, a: usize, b: usize, c: usize, d: usize, bytes: usize): v128 {
  let sa = splat(0),
    sb = sa,
    sc = sa,
    sd = sa;
  const end = vector + bytes;
  for (; vector + 32 <= end; vector += 32, a += 32, b += 32, c += 32, d += 32) {
    const x = v128.load(vector),
      y = v128.load(vector, 16);
    sa = f32x4.add(sa, addProduct(f32x4.mul(x, v128.load(a)), y, v128.load(a, 16)));
    sb = f32x4.add(sb, addProduct(f32x4.mul(x, v128.load(b)), y, v128.load(b, 16)));
    sc = f32x4.add(sc, addProduct(f32x4.mul(x, v128.load(c)), y, v128.load(c, 16)));
    sd = f32x4.add(sd, addProduct(f32x4.mul(x, v128.load(d)), y, v128.load(d, 16)));
  }
  if (vector < end) {
    const x = v128.load(vector);
    sa = addProduct(sa, x, v128.load(a));
    sb = addProduct(sb, x, v128.load(b));
    sc = addProduct(sc, x, v128.load(c));
    sd = addProduct(sd, x, v128.load(d));
  }
  return sumEach(sa, sb, sc, sd);
}

// @inline
export function scale(at: usize, factor: f32, bytes: usize): void {
  const c = splat(factor);
  for (const end = at + bytes; at < end; at += 16) v128.store(at, flush(f32x4.mul(c, v128.load(at))));
}

// @inline
export function copy(out: usize, from: usize, bytes: usize): void {
  const end = out + bytes;
  for (; out + 64 <= end; out += 64, from += 64) {
    v128.store(out, v128.load(from));
    v128.store(out, v128.load(from, 16), 16);
    v128.store(out, v128.load(from, 32), 32);
    v128.store(out, v128.load(from, 48), 48);
  }
  for (; out < end; out += 16, from += 16) v128.store(out, v128.load(from));
}

/** Sets a row of `out` to a multiple of a row of `from`. */
export function copyRow(out: Table, to: i32, from: Table, row: i32, factor: f32): void {
  copy(out.row(to), from.row(row), out.stride);
  scale(out.row(to), factor, out.stride);
}

// @inline
export function squaredDistance(a: usize, b: usize, bytes: usize): f32 {
  let sum = splat(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const difference = f32x4.sub(v128.load(a + at), v128.load(b + at));
    sum = addProduct(sum, difference, difference);
  }
  return sumLanes(sum);
}

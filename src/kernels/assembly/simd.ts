// Only IEEE operations are used, so every machine gives the same bits.

/** The float32 values in a vector. */
export const SIMD_WIDTH = 4;

// @inline
export function splat(value: f32): v128 {
  return f32x4.splat(value);
}

/** sum + a·b, rounded twice. */
// @inline
export function addProduct(sum: v128, a: v128, b: v128): v128 {
  return f32x4.add(sum, f32x4.mul(a, b));
}

// @inline
export function sumLanes(v: v128): f32 {
  const pairs = f32x4.add(v, f32x4.shuffle(v, v, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

/** The lane sums of four vectors, as one vector. */
// @inline
export function sumEach(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = f32x4.add(f32x4.shuffle(a, b, 0, 4, 1, 5), f32x4.shuffle(a, b, 2, 6, 3, 7));
  const cd = f32x4.add(f32x4.shuffle(c, d, 0, 4, 1, 5), f32x4.shuffle(c, d, 2, 6, 3, 7));
  return f32x4.add(f32x4.shuffle(ab, cd, 0, 1, 4, 5), f32x4.shuffle(ab, cd, 2, 3, 6, 7));
}

// @inline
export function clamp(v: v128, limit: v128): v128 {
  return f32x4.pmin(f32x4.pmax(v, f32x4.neg(limit)), limit);
}

/** Zeroes lanes that are decaying towards the denormal range, where arithmetic is many times slower. */
// @inline
export function flush(v: v128): v128 {
  return v128.and(v, f32x4.gt(f32x4.abs(v), splat(1e-15)));
}

/** eˣ to about seven digits, with x held to ±30. */
// @inline
export function exp(x: v128): v128 {
  const held = clamp(x, splat(30));
  const power = f32x4.nearest(f32x4.mul(held, splat(1.44269504)));
  const r = addProduct(held, power, splat(-0.69314718));
  const r2 = f32x4.mul(r, r);
  const low = f32x4.add(splat(1), r);
  const middle = addProduct(splat(0.5), r, splat(1 / 6.0));
  const high = addProduct(addProduct(splat(1 / 24.0), r, splat(1 / 120.0)), r2, splat(1 / 720.0));
  const series = addProduct(low, r2, addProduct(middle, r2, high));
  // Adding 1.5·2²³ leaves the integer in the low bits, from where it is shifted into the exponent.
  return i32x4.add(series, i32x4.shl(f32x4.add(power, splat(12582912)), 23));
}

/** The natural logarithm to within 0.06, read off the floats' bits. */
// @inline
export function roughLogs(x: v128): v128 {
  return f32x4.mul(f32x4.convert_i32x4_s(i32x4.sub(x, splat(1))), splat(0.69314718 / 8388608));
}

// @inline
export function roughLog(x: f32): f32 {
  return f32x4.extract_lane(roughLogs(splat(x)), 0);
}

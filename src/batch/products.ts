import type { Kernels, Table } from '../kernels/arena.ts';

export type Doubles = Table<Float64Array>;

/** A table, and the row and column from which a product reads or writes it. */
export type Corner<T> = readonly [table: T, row: number, column: number];

export interface ProductShape {
  rows: number;
  columns: number;
  /** The length of each dot product, a multiple of four. */
  depth: number;
  factor?: number;
  /** Only the lower triangle is wanted; what is left above it means nothing. */
  lower?: boolean;
  /** Multiply float32 tables in float64, at under half the speed. */
  precise?: boolean;
}

/** In the kernel's order. */
const PRECISIONS = { single: 0, widened: 1, double: 2 };

/** out += factor · a bᵀ */
export function addProducts<T extends Table | Doubles>(
  kernels: Kernels,
  out: Corner<Doubles>,
  a: Corner<T>,
  b: Corner<T>,
  { rows, columns, depth, factor = 1, lower = false, precise = false }: ProductShape,
): void {
  const precision = a[0].values instanceof Float64Array ? 'double' : precise ? 'widened' : 'single';
  // biome-ignore format: one kernel call
  kernels.addProducts(
    out[0].handle, out[1], out[2], a[0].handle, a[1], a[2], b[0].handle, b[1], b[2],
    rows, columns, depth, factor, lower, PRECISIONS[precision],
  );
}

/** Gives `out` the shape and values of `source`. */
export function copyTable<T extends Table | Doubles>(out: T, source: T): void {
  out.reshape(source.rows, source.columns).values.set(source.values.subarray(0, source.rows * source.stride));
}

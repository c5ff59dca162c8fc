import * as v from 'valibot';
import { type Arena, type Kernels, padded, type Table } from '../../kernels/arena.ts';
import { SIMD_WIDTH } from '../../kernels/binary.ts';
import type { Matrix } from '../../kernels/table.ts';
import { check } from '../../snapshot/checks.ts';
import { amount, count, floatMatrix, floats } from '../../snapshot/values.ts';

const Fold = v.strictObject({ keep: amount, rows: floatMatrix });
type Fold = v.InferOutput<typeof Fold>;

export const StoredMoment = v.strictObject({
  mass: amount,
  /** The samples that it was summed from while they are fewer bytes, and then its lower triangle, row by row. */
  sum: v.union([v.array(Fold), v.strictObject({ size: count, lower: floats })]),
});
type StoredMoment = v.InferOutput<typeof StoredMoment>;

/** The floats in a lower triangle whose rows are padded to whole vectors. */
export function triangleSize(width: number): number {
  return (width * (width + SIMD_WIDTH)) / 2;
}

/** The first `size` features, and the width of a row that ends with them. */
function leading(features: readonly number[], size: number): { columns: number[]; width: number } {
  check(size <= features.length, `a row has ${size} features and may have ${features.length}`);
  return { columns: features.slice(0, size), width: size > 0 ? padded(features[size - 1] + 1) : 0 };
}

/** Sampled rows may be narrower than the map, which grows with the inputs. */
export function saveSample(sample: Table, features: readonly number[]): Matrix {
  return sample.save({ columns: features.filter((column) => column < sample.columns) });
}

export function loadSample(sample: Table, rows: Matrix, features: readonly number[]): void {
  const { columns, width } = leading(features, rows.columns);
  sample.reshape(0, width).reshape(rows.rows, width).load(rows, { columns });
}

/** A decaying sum of rows' outer products. `features` is always the list of a row's columns that are not padding. */
export class SecondMoment {
  readonly triangle: Table;
  width = 0;
  /** The weight of the rows in it. */
  mass = 0;
  readonly #kernels: Kernels;
  /** All that was folded in, until that outgrows the triangle. */
  #folds: readonly Fold[] | undefined = [];

  constructor(arena: Arena) {
    this.#kernels = arena.kernels;
    this.triangle = arena.floats(1, 0);
  }

  /** Shrinks the sum to `keep` of itself, then adds the sample, whose rows weigh `mass` in all. */
  fold(sample: Table, keep: number, mass: number, features: readonly number[]): void {
    this.#add(sample, keep);
    this.mass = keep * this.mass + mass;
    if (!this.#folds) return;
    const folds = [...this.#folds, { keep, rows: saveSample(sample, features) }];
    const values = folds.reduce((sum, { rows }) => sum + rows.values.length + 1, 0);
    this.#folds = values < triangleSize(this.width) ? folds : undefined;
  }

  copyFrom(other: SecondMoment): void {
    this.triangle.copyFrom(other.triangle);
    this.width = other.width;
    this.mass = other.mass;
    this.#folds = other.#folds;
  }

  save(features: readonly number[]): StoredMoment {
    if (this.#folds) return { mass: this.mass, sum: [...this.#folds] };
    const columns = features.filter((column) => column < this.width);
    const lower = this.triangle.save({ columns: this.#entries(columns) }).values;
    return { mass: this.mass, sum: { size: columns.length, lower } };
  }

  /** `scratch` is left holding anything. */
  load({ mass, sum }: StoredMoment, features: readonly number[], scratch: Table): void {
    this.mass = mass;
    this.width = 0;
    this.triangle.reshape(1, 0);
    if (Array.isArray(sum)) {
      this.#folds = sum;
      for (const { keep, rows } of sum) {
        loadSample(scratch, rows, features);
        this.#add(scratch, keep);
      }
      return;
    }
    const { columns, width } = leading(features, sum.size);
    check(sum.lower.length === (sum.size * (sum.size + 1)) / 2, 'a triangle has the wrong length');
    this.#folds = undefined;
    this.width = width;
    const matrix = { rows: 1, columns: sum.lower.length, values: sum.lower };
    this.triangle.reshape(1, triangleSize(width)).load(matrix, { columns: this.#entries(columns) });
  }

  #add(sample: Table, keep: number): void {
    this.width = sample.columns;
    this.triangle.reshape(1, triangleSize(this.width));
    this.#kernels.addMoment(this.triangle.handle, sample.handle, keep);
  }

  /** Where the triangle holds the product of each pair of these columns. */
  #entries(columns: readonly number[]): number[] {
    const entries: number[] = [];
    columns.forEach((row, i) => {
      const within = row % SIMD_WIDTH;
      const start = triangleSize(row - within) + within * padded(row + 1);
      for (let j = 0; j <= i; j++) entries.push(start + columns[j]);
    });
    return entries;
  }
}

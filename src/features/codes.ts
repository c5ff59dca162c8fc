import type { Arena, Table } from '../kernels/arena.ts';
import { CodesStruct, type ScalingStruct } from '../kernels/binary.ts';
import type { Schema } from './schema.ts';

/** Crosses and trees read this many of a record's columns. */
export const MOST_CODES = 256;

/** The record in hand as one code for each column. The kernels' `readCodes` fills `row`. */
export class Codes {
  readonly struct: CodesStruct;
  readonly row: Table<Int32Array>;
  readonly #inputs: Table<Int32Array>;
  readonly #categories: Table<Int32Array>;
  #hasCategories = false;

  constructor(arena: Arena, scaling: ScalingStruct) {
    this.row = arena.table(Int32Array, 1, 0);
    this.#inputs = arena.table(Int32Array, 1, 0);
    this.#categories = arena.table(Int32Array, 1, 0);
    this.struct = arena.struct(CodesStruct, {
      scaling,
      row: this.row,
      inputs: this.#inputs,
      categories: this.#categories,
    });
  }

  get columns(): number {
    return this.row.columns;
  }

  isNumber(column: number): boolean {
    return this.#inputs.values[column] >= 0;
  }

  resize(schema: Schema): void {
    const inputs = schema.numericInput.slice(0, MOST_CODES).map((input, at) => (schema.isCategorical(at) ? -1 : input));
    for (const table of [this.row, this.#inputs, this.#categories]) table.reshape(1, inputs.length);
    this.#inputs.values.set(inputs);
  }

  clear(): void {
    if (this.#hasCategories) this.#categories.clear();
    this.#hasCategories = false;
  }

  /** Pairs of a column and the hash of its category. */
  pack(): number[] {
    const pairs: number[] = [];
    for (let column = 0, { values, columns } = this.#categories; column < columns; column++) {
      if (values[column] !== 0) pairs.push(column, values[column]);
    }
    return pairs;
  }

  /** Of several tags, the least hash stands for the column, whatever their order. */
  addCategory(column: number, hash: number): void {
    if (column < 0 || column >= this.row.columns) return;
    const { values } = this.#categories;
    if (values[column] === 0 || hash < values[column]) values[column] = hash;
    this.#hasCategories = true;
  }
}

import { InputError } from '../../src/errors.ts';
import { LONGEST_MIXED_NAME, LONGEST_MIXED_ROW, MixedRows, type Others } from '../../src/features/flat-rows.ts';
import { plain } from './cell-memory.ts';
import type { Value } from './cells.ts';
import type { Batch } from './types.ts';

/** Gathers the inputs of rows of single values, in the form that a model takes in bulk. */
export class FlatInputs {
  readonly #columns: readonly string[];
  readonly #values: Float64Array;
  #others: Others[number][] | undefined;
  #row = 0;
  #characters = 0;

  /** `values` has a place for each input, row after row, and NaN in those that are not yet known. */
  constructor(columns: readonly string[], values: Float64Array) {
    this.#columns = columns;
    this.#values = values;
  }

  /** Rows must come in order. `length` is at least that of a string. Throws where a model might refuse the row. */
  set(row: number, column: number, value: Others[number] | number | null, length: number): void {
    const index = row * this.#columns.length + column;
    if (typeof value === 'number') this.#values[index] = value;
    else if (value !== null) (this.#others ??= Array<Others[number]>(this.#values.length))[index] = value;
    this.#characters = row === this.#row ? this.#characters + length : length;
    this.#row = row;
    if (this.#characters > LONGEST_MIXED_ROW) throw new InputError('the row is too long to go in bulk');
  }

  finish(): Pick<Batch, 'numeric' | 'mixed' | 'features'> {
    const [columns, values, others] = [this.#columns, this.#values, this.#others];
    let blank: Record<string, Value> | undefined;
    const features = (row: number): Record<string, Value> => {
      // Filling in a copy is quick, and safe for a column named `__proto__`.
      const record = { ...(blank ??= Object.fromEntries(columns.map((name) => [name, null]))) };
      for (let i = 0, at = row * columns.length; i < columns.length; i++, at++) {
        record[columns[i]] = plain(others?.[at] ?? (Number.isNaN(values[at]) ? null : values[at]));
      }
      return record;
    };
    if (!others) return { numeric: { columns, values }, features };
    if (columns.some(({ length }) => length > LONGEST_MIXED_NAME))
      throw new InputError('a name is too long to go in bulk');
    return { mixed: { columns, rows: new MixedRows(columns.length, values, others) }, features };
  }
}

/** Undefined at a bad row: the general reader finds the same fault, and keeps the rows around it. */
export function unlessRefused(read: () => Batch | undefined): Batch | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

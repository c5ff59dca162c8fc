import { InputError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { hashText } from '../random.ts';
import type { ManyOptions, NumericRows } from '../types.ts';
import type { Field } from './fields.ts';

/** A string that many rows of a column hold. If it proves to be just a category, it is read and hashed only once. */
export class Recurring {
  readonly text: string;
  field: Field | undefined = undefined;
  hash = 0;

  constructor(text: string) {
    this.text = text;
  }

  /** The field must have its column, which settles its hash. */
  settle(field: Field): void {
    this.field = field;
    this.hash = hashText(this.text, field.hash);
  }
}

/** Beside the numbers of flat rows, and in the same places, the values that are no numbers. */
export type Others = readonly (string | Recurring | boolean | Date | undefined)[];

/** The longest row of these, in characters, which no normalising takes past the limit on a record's text. */
export const LONGEST_MIXED_ROW: number = Math.floor(LIMITS.textLength / 18);
/** The longest name of their columns, which leaves room for that of a date's part. */
export const LONGEST_MIXED_NAME: number = LIMITS.labelLength - 20;

/**
 * Rows of single values of any kind, which the bulk calls take as they do a matrix. Whoever makes them keeps within
 * the two lengths above, so that a model refuses none of them once it has begun.
 */
export class MixedRows {
  readonly rows: number;
  readonly columns: number;
  /** NaN for a gap, and where `others` has the value. */
  readonly values: Float64Array;
  readonly others: Others | undefined;

  constructor(columns: number, values: Float64Array, others: Others | undefined) {
    this.rows = values.length / columns;
    this.columns = columns;
    this.values = values;
    this.others = others;
  }

  get(row: number, column: number): number {
    return this.values[row * this.columns + column];
  }

  slice(start: number, end: number): MixedRows {
    const [from, to] = [start * this.columns, end * this.columns];
    return new MixedRows(this.columns, this.values.subarray(from, to), this.others?.slice(from, to));
  }
}

export interface FlatRows {
  values: Float64Array;
  others?: Others;
  count: number;
  width: number;
  /** The columns' names, or else their number. */
  columns: number | readonly string[];
}

function flatten(matrix: Exclude<NumericRows, ArrayBufferView>): Float64Array {
  if (matrix instanceof MixedRows) return matrix.values;
  const { rows, columns } = matrix;
  const values = new Float64Array(rows * columns);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) values[row * columns + column] = matrix.get(row, column);
  }
  return values;
}

/** Checks the shape of rows given in bulk. `expected` is the number of labels that came with them, if any did. */
export function flatRows(rows: NumericRows, { columns }: ManyOptions, expected?: number): FlatRows {
  const isArray = ArrayBuffer.isView(rows);
  if (!isArray && typeof rows?.get !== 'function') throw new InputError('rows must be a typed array or a Matrix');
  const values = !isArray ? flatten(rows) : rows instanceof Float64Array ? rows : new Float64Array(rows);
  const named = typeof columns === 'object' ? columns.length : columns;
  const width = isArray ? (named ?? (expected === undefined ? NaN : values.length / expected)) : rows.columns;
  if (named !== undefined && named !== width) throw new InputError(`the matrix has ${width} columns, not ${named}`);
  if (typeof columns === 'object' && new Set(columns).size < width) throw new InputError('two columns have one name');
  if (values.length === 0 && !expected) return { values, count: 0, width: 0, columns: 0 };
  if (Number.isNaN(width)) throw new InputError('give the `columns` option, to say how wide a row of the array is');
  const count = expected ?? values.length / width;
  if (!Number.isInteger(width) || !Number.isInteger(count) || count < 0 || count * width !== values.length) {
    const shape = [
      expected === undefined ? 'whole rows' : `${expected} rows`,
      named === undefined ? '' : ` of ${named}`,
    ];
    throw new InputError(`${values.length} values do not make ${shape.join('')}`);
  }
  const others = rows instanceof MixedRows ? rows.others : undefined;
  return { values, others, count, width, columns: columns ?? width };
}

import { InputError } from '../errors.ts';
import type { ManyOptions, NumericRows } from '../types.ts';

export interface FlatRows {
  values: Float64Array;
  count: number;
  width: number;
  /** The columns' names, or else their number. */
  columns: number | readonly string[];
}

function flatten(matrix: Exclude<NumericRows, ArrayBufferView>): Float64Array {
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
  return { values, count, width, columns: columns ?? width };
}

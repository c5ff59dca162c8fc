import { SIMD_WIDTH, type TableStruct } from './binary.ts';
import { slicewise } from './steps.ts';
import type { Handle } from './struct.ts';

export type Values = Float32Array | Float64Array | Int32Array;

export interface ValuesType<V extends Values> {
  new (length: number): V;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): V;
  BYTES_PER_ELEMENT: number;
}

interface Memory {
  readonly buffer: ArrayBuffer;
  allocate(bytes: number): number;
}

/** Values row after row, with no padding. */
export interface Matrix<V extends Values = Float32Array> {
  rows: number;
  columns: number;
  values: V;
}

/** Some of a table's rows and columns; all of them where it has no list. */
export interface TablePart {
  rows?: readonly number[];
  columns?: readonly number[];
}

const VALUES_A_STEP = 8192;

/** `count` indices, from `first` and `step` apart. */
export function indices(count: number, first = 0, step = 1): number[] {
  const list: number[] = [];
  for (let i = 0; i < count; i++) list.push(first + i * step);
  return list;
}

/** The count rounded up to whole SIMD vectors. */
export function padded(count: number): number {
  return (count + SIMD_WIDTH - 1) & -SIMD_WIDTH;
}

/** A row-major matrix in an arena. Kernels take its `handle`; rows are `stride` values apart and padded with zeros. */
export class Table<V extends Values = Float32Array> {
  readonly handle: Handle;
  /** Replaced whenever any table of the arena grows: read it afresh after a reshape. */
  values: V;
  rows = 0;
  columns = 0;
  stride = 0;
  readonly #memory: Memory;
  readonly #type: ValuesType<V>;
  readonly #header: TableStruct;
  #address = 0;
  #capacity = 0;

  constructor(memory: Memory, type: ValuesType<V>, header: TableStruct) {
    this.#memory = memory;
    this.#type = type;
    this.#header = header;
    this.handle = this.#header.handle;
    this.values = new type(memory.buffer, 0, 0);
  }

  /** Keeps the values that both shapes share; the others are zero. */
  reshape(rows: number, columns: number): this {
    if (rows === this.rows && columns === this.columns) return this;
    const stride = padded(columns);
    const kept = Math.min(rows, this.rows);
    const moves = rows * stride > this.#capacity;
    // New memory is zero already, and costs nothing until it is touched.
    const dirty = moves ? Math.min(rows * stride, this.rows * this.stride) : rows * stride;
    if (moves) this.#relocate(rows * stride);
    if (stride !== this.stride || columns < this.columns) this.#respace(kept, Math.min(columns, this.columns), stride);
    this.values.fill(0, kept * stride, dirty);
    this.rows = rows;
    this.columns = columns;
    this.stride = stride;
    const header = this.#header;
    header.data = this.#address;
    header.rows = rows;
    header.columns = columns;
    header.stride = stride * this.#type.BYTES_PER_ELEMENT;
    return this;
  }

  /** Makes room for so many rows at once, where growing by steps would leave much memory behind. */
  reserve(rows: number): void {
    if (rows * this.stride > this.#capacity) this.#relocate(rows * this.stride);
  }

  copyFrom(other: Table<V>): void {
    this.reshape(other.rows, other.columns).values.set(other.values.subarray(0, other.rows * other.stride));
  }

  dropRow(index: number): void {
    this.values.copyWithin(index * this.stride, (index + 1) * this.stride, this.rows * this.stride);
    this.reshape(this.rows - 1, this.columns);
  }

  dropColumn(index: number): void {
    for (let row = 0; row < this.rows; row++) this.row(row).copyWithin(index, index + 1);
    this.reshape(this.rows, this.columns - 1);
  }

  row(index: number): V {
    return this.values.subarray(index * this.stride, index * this.stride + this.columns) as V;
  }

  get(row: number, column: number): number {
    return this.values[row * this.stride + column];
  }

  set(row: number, column: number, value: number): void {
    this.values[row * this.stride + column] = value;
  }

  clear(): void {
    this.values.fill(0, 0, this.rows * this.stride);
  }

  /** A copy of the table, or of a part of it. */
  save({ rows = indices(this.rows), columns = indices(this.columns) }: TablePart = {}): Matrix<V> {
    const values = new this.#type(rows.length * columns.length);
    const { values: table, stride } = this;
    let at = 0;
    for (const row of rows) {
      for (let i = 0; i < columns.length; i++) values[at++] = table[row * stride + columns[i]];
    }
    return { rows: rows.length, columns: columns.length, values };
  }

  /** The reverse of `save`. The matrix must have the part's shape. */
  load({ values }: Matrix<V>, { rows, columns = indices(this.columns) }: TablePart = {}): void {
    slicewise(rows?.length ?? this.rows, Math.ceil(VALUES_A_STEP / columns.length), (from, to) => {
      const { values: table, stride } = this;
      for (let row = from, at = from * columns.length; row < to; row++) {
        const start = (rows ? rows[row] : row) * stride;
        for (let i = 0; i < columns.length; i++) table[start + columns[i]] = values[at++];
      }
    });
  }

  attach(): void {
    this.values = new this.#type(this.#memory.buffer, this.#address, this.#capacity);
  }

  #relocate(needed: number): void {
    const capacity = Math.max(needed, padded(1.5 * this.#capacity));
    const address = this.#memory.allocate(capacity * this.#type.BYTES_PER_ELEMENT);
    const old = this.values.subarray(0, this.rows * this.stride);
    this.#address = address;
    this.#capacity = capacity;
    this.attach();
    this.values.set(old);
  }

  #respace(rows: number, columns: number, stride: number): void {
    for (let i = 0; i < rows; i++) {
      const row = stride > this.stride ? rows - 1 - i : i;
      this.values.copyWithin(row * stride, row * this.stride, row * this.stride + columns);
      this.values.fill(0, row * stride + columns, (row + 1) * stride);
    }
  }
}

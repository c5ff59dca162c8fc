import { binary, type Kernels, TableStruct } from './binary.ts';
import type { Handle, Struct } from './struct.ts';

export type { Kernels };

type Values = Float32Array | Float64Array | Int32Array;
interface ValuesType<V extends Values> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): V;
  BYTES_PER_ELEMENT: number;
}
interface StructType<S> {
  new (memory: Arena, handle: Handle): S;
  bytes: number;
}
type StructFields<S> = { [Name in keyof S]?: S[Name] extends Handle | 0 ? { handle: Handle } : S[Name] };
interface Exports extends Kernels {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
}
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Exports };
};

const PAGE = 65_536;
const CACHE_LINE = 64;
let compiled: object | undefined;

/** The count rounded up to whole SIMD vectors. */
export function padded(count: number): number {
  return (count + 3) & ~3;
}

/** One model's kernels and their memory, which the garbage collector frees with the model. */
export class Arena {
  readonly kernels: Kernels;
  /** Replaced when the memory grows. */
  view: DataView;
  readonly #memory: Exports['memory'];
  readonly #tables: Table<Values>[] = [];
  #top: number;

  constructor() {
    compiled ??= new WebAssembly.Module(Buffer.from(binary, 'base64'));
    const { exports } = new WebAssembly.Instance(compiled);
    this.kernels = exports;
    this.#memory = exports.memory;
    this.view = new DataView(this.buffer);
    this.#top = exports.heapBase();
  }

  get buffer(): ArrayBuffer {
    return this.#memory.buffer;
  }

  floats(rows: number, columns: number): Table<Float32Array> {
    return this.table(Float32Array, rows, columns);
  }

  table<V extends Values>(type: ValuesType<V>, rows: number, columns: number): Table<V> {
    const table = new Table(this, type);
    this.#tables.push(table);
    return table.reshape(rows, columns);
  }

  /** A new struct with these fields, and zero in the others. A table or a struct stands for its handle. */
  struct<S extends Struct>(type: StructType<S>, fields: StructFields<S> = {}): S {
    const struct = new type(this, this.allocate(type.bytes) as Handle);
    for (const [name, value] of Object.entries(fields)) Reflect.set(struct, name, Object(value).handle ?? value ?? 0);
    return struct;
  }

  /** Zeroed bytes that are never reused: tables grow geometrically, so what they leave behind stays in proportion. */
  allocate(bytes: number): number {
    const address = Math.ceil(this.#top / CACHE_LINE) * CACHE_LINE;
    const size = this.buffer.byteLength;
    if (address + bytes > size) {
      this.#memory.grow(Math.ceil(Math.max(address + bytes - size, size / 8, 2 * PAGE) / PAGE));
      this.view = new DataView(this.buffer);
      for (const table of this.#tables) table.attach();
    }
    this.#top = address + bytes;
    return address;
  }
}

export interface SavedTable {
  rows: number;
  columns: number;
  values: Values;
}

/** A row-major matrix in an arena. Kernels take its `handle`; rows are `stride` values apart and padded with zeros. */
export class Table<V extends Values = Float32Array> {
  readonly handle: Handle;
  /** Replaced whenever any table of the arena grows: read it afresh after a reshape. */
  values: V;
  rows = 0;
  columns = 0;
  stride = 0;
  readonly #arena: Arena;
  readonly #type: ValuesType<V>;
  readonly #header: TableStruct;
  #address = 0;
  #capacity = 0;

  constructor(arena: Arena, type: ValuesType<V>) {
    this.#arena = arena;
    this.#type = type;
    this.#header = arena.struct(TableStruct);
    this.handle = this.#header.handle;
    this.values = new type(arena.buffer, 0, 0);
  }

  /** Keeps the values that both shapes share; the others are zero. */
  reshape(rows: number, columns: number): this {
    if (rows === this.rows && columns === this.columns) return this;
    const stride = padded(columns);
    const kept = Math.min(rows, this.rows);
    if (rows * stride > this.#capacity) this.#relocate(Math.max(rows * stride, padded(1.5 * this.#capacity)));
    if (stride !== this.stride || columns < this.columns) this.#respace(kept, Math.min(columns, this.columns), stride);
    this.values.fill(0, kept * stride, rows * stride);
    this.rows = rows;
    this.columns = columns;
    this.stride = stride;
    Object.assign(this.#header, { data: this.#address, rows, columns, stride: stride * this.#type.BYTES_PER_ELEMENT });
    return this;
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

  save(): SavedTable {
    const { rows, columns, stride } = this;
    return { rows, columns, values: this.values.slice(0, rows * stride) };
  }

  load({ rows, columns, values }: SavedTable): void {
    this.reshape(rows, columns).values.set(values);
  }

  attach(): void {
    this.values = new this.#type(this.#arena.buffer, this.#address, this.#capacity);
  }

  #relocate(capacity: number): void {
    const address = this.#arena.allocate(capacity * this.#type.BYTES_PER_ELEMENT);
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

import { kernelModule } from '#kernels';
import { type Kernels, TableStruct } from './binary.ts';
import { slicewise } from './steps.ts';
import type { Handle, Struct } from './struct.ts';
import { Table, type Values, type ValuesType } from './table.ts';

export { padded } from './table.ts';
export type { Kernels, Table };

interface StructType<S> {
  new (memory: Arena, handle: Handle): S;
  bytes: number;
}
type StructFields<S> = { [Name in keyof S]?: S[Name] extends Handle | 0 ? { handle: Handle } : S[Name] };
interface Exports extends Kernels {
  memory: { buffer: ArrayBuffer; grow(pages: number): number };
}
declare const WebAssembly: {
  Instance: new (module: object) => { exports: Exports };
};

const PAGE = 65_536;
const CACHE_LINE = 64;
const BYTES_A_STEP = 2 ** 19;

/** One model's kernels and their memory, which the garbage collector frees with the model. */
export class Arena {
  readonly kernels: Kernels;
  /** Replaced when the memory grows. */
  view: DataView;
  readonly #memory: Exports['memory'];
  readonly #tables: Table<Values>[] = [];
  #top: number;

  /** `spent` gives up its memory, and its model must never be used again. That spares the collector much work. */
  constructor(spent?: Arena) {
    const exports = (spent?.kernels as Exports | undefined) ?? new WebAssembly.Instance(kernelModule()).exports;
    this.kernels = exports;
    this.#memory = exports.memory;
    this.view = new DataView(this.buffer);
    const base = (this.#top = exports.heapBase());
    if (!spent) return;
    slicewise(spent.#top - base, BYTES_A_STEP, (from, to) =>
      new Uint8Array(this.buffer).fill(0, base + from, base + to),
    );
  }

  get buffer(): ArrayBuffer {
    return this.#memory.buffer;
  }

  floats(rows: number, columns: number): Table<Float32Array> {
    return this.table(Float32Array, rows, columns);
  }

  table<V extends Values>(type: ValuesType<V>, rows: number, columns: number): Table<V> {
    const table = new Table(this, type, this.struct(TableStruct));
    this.#tables.push(table);
    return table.reshape(rows, columns);
  }

  /** A new struct with these fields, and zero in the others. A table or a struct stands for its handle. */
  struct<S extends Struct>(type: StructType<S>, fields: StructFields<S> = {}): S {
    const struct = new type(this, this.allocate(type.bytes) as Handle);
    for (const [name, value] of Object.entries(fields)) Reflect.set(struct, name, Object(value).handle ?? value ?? 0);
    return struct;
  }

  /** A struct of constants, none of which may be left out. */
  constants<S extends Struct>(type: StructType<S>, values: Readonly<Omit<NoInfer<S>, 'handle'>>): S {
    return Object.assign(this.struct(type), values);
  }

  /** Zeroed bytes that are never reused: tables grow geometrically, so what they leave behind stays in proportion. */
  allocate(bytes: number): number {
    const address = Math.ceil(this.#top / CACHE_LINE) * CACHE_LINE;
    const size = this.buffer.byteLength;
    if (address + bytes > size) {
      this.#memory.grow(Math.ceil(Math.max(address + bytes - size, size / 32, 2 * PAGE) / PAGE));
      this.view = new DataView(this.buffer);
      for (const table of this.#tables) table.attach();
    }
    this.#top = address + bytes;
    return address;
  }
}

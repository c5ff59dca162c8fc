import type { Arena, Table } from '../kernels/arena.ts';
import { IntListStruct } from '../kernels/binary.ts';

/** A list of hashes or slots that the kernels read and add to. They need the room to have been made. */
export class IntList {
  readonly struct: IntListStruct;
  readonly table: Table<Int32Array>;

  constructor(arena: Arena, room: number = 16) {
    this.table = arena.table(Int32Array, 1, room);
    this.struct = arena.struct(IntListStruct, { values: this.table });
  }

  makeRoom(values: number): void {
    if (values > this.table.columns) this.table.reshape(1, values);
  }

  /** Good until the arena next grows. */
  view(): Int32Array {
    return this.table.values.subarray(0, this.struct.count);
  }

  set(values: Int32Array): void {
    this.makeRoom(values.length);
    this.table.values.set(values);
    this.struct.count = values.length;
  }
}

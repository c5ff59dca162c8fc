import type { Arena, Table } from '../kernels/arena.ts';
import { IntListStruct } from '../kernels/binary.ts';
import type { Field } from './fields.ts';
import { Vocabulary } from './vocabulary.ts';

const NONE: readonly never[] = [];

/** The hashed category values and words of the record in hand, and their slots in the vocabulary. */
export class Tokens {
  readonly vocabulary = new Vocabulary();
  /** The first `count` values are the distinct slots of the known tokens, in a fixed order. */
  readonly slots: Table<Int32Array>;
  /** The slots and their count, as kernels read them. */
  readonly list: IntListStruct;
  /** The slots that `learn` last gave to new tokens, whose weights must start afresh. */
  readonly fresh: number[] = [];
  /** The distinct hashes of the category values, known or not, in rising order. */
  readonly categories: IntListStruct;
  readonly #categoryHashes: Table<Int32Array>;
  readonly #hashes: number[] = [];
  readonly #fields: Field[] = [];
  readonly #isCategory: boolean[] = [];
  #length = 0;
  #unknown: number[] = [];
  /** Positions of the category values that have no indicator. */
  #candidates: number[] = [];

  constructor(arena: Arena) {
    this.slots = arena.table(Int32Array, 1, 16);
    this.list = arena.struct(IntListStruct, { values: this.slots });
    this.#categoryHashes = arena.table(Int32Array, 1, 16);
    this.categories = arena.struct(IntListStruct, { values: this.#categoryHashes });
  }

  get count(): number {
    return this.list.count;
  }

  get any(): boolean {
    return this.#length > 0;
  }

  clear(): void {
    this.#length = 0;
    this.list.count = 0;
    this.categories.count = 0;
    if (this.#unknown.length > 0) this.#unknown = [];
    if (this.#candidates.length > 0) this.#candidates = [];
  }

  add(hash: number, field: Field, isCategory: boolean): void {
    this.#hashes[this.#length] = hash;
    this.#fields[this.#length] = field;
    this.#isCategory[this.#length++] = isCategory;
  }

  /** Finds the tokens' slots, and sets their indicators in the raw row. */
  resolve(raw: Table<Float64Array>): void {
    this.#makeRoom(this.#length);
    const slots = this.slots.values;
    const categoryHashes = this.#categoryHashes.values;
    let categories = 0;
    let count = 0;
    for (let i = 0; i < this.#length; i++) {
      const slot = this.vocabulary.slotOf(this.#hashes[i]);
      const input = slot === undefined ? -1 : this.vocabulary.inputs[slot];
      if (slot === undefined) this.#unknown.push(this.#hashes[i]);
      else slots[count++] = slot;
      if (this.#isCategory[i]) categoryHashes[categories++] = this.#hashes[i];
      if (input >= 0) raw.values[input] = 1;
      else if (this.#isCategory[i]) this.#candidates.push(i);
    }
    this.list.count = sortDistinct(slots, count);
    this.categories.count = sortDistinct(categoryHashes, categories);
  }

  /** Counts the known tokens and gives slots to the others. */
  learn(): void {
    const slots = this.slots.values;
    let { count } = this;
    for (let i = 0; i < count; i++) this.vocabulary.count(slots[i]);
    if (this.fresh.length > 0) this.fresh.length = 0;
    if (this.#unknown.length === 0) return;
    const hashes = Int32Array.from(this.#unknown);
    for (const hash of hashes.subarray(0, sortDistinct(hashes, hashes.length))) {
      slots[count] = this.vocabulary.add(hash);
      this.fresh.push(slots[count++]);
    }
    this.list.count = count;
  }

  /** After `learn`: the record's category values that have no indicator, in slot order. */
  unindicated(): readonly { slot: number; field: Field }[] {
    if (this.#candidates.length === 0) return NONE;
    return this.#located(this.#candidates).sort((a, b) => a.slot - b.slot || a.field.column - b.field.column);
  }

  /** Each known token's slot, with the field that it came from. */
  known(): { slot: number; field: Field }[] {
    return this.#located(Array.from({ length: this.#length }, (_, i) => i));
  }

  /** The field of each category value, by its hash. */
  categoryFields(): Map<number, Field> {
    const fields = new Map<number, Field>();
    for (let i = 0; i < this.#length; i++) if (this.#isCategory[i]) fields.set(this.#hashes[i], this.#fields[i]);
    return fields;
  }

  pack(): [slots: Int32Array, categories: Int32Array] {
    return [this.slots.values.subarray(0, this.count), this.#categoryHashes.values.subarray(0, this.categories.count)];
  }

  unpack(slots: Int32Array, categories: Int32Array): void {
    this.#makeRoom(Math.max(slots.length, categories.length));
    this.slots.values.set(slots);
    this.list.count = slots.length;
    this.#categoryHashes.values.set(categories);
    this.categories.count = categories.length;
  }

  #makeRoom(tokens: number): void {
    if (tokens > this.slots.columns) for (const table of [this.slots, this.#categoryHashes]) table.reshape(1, tokens);
  }

  #located(positions: readonly number[]): { slot: number; field: Field }[] {
    const found = [];
    for (const i of positions) {
      const slot = this.vocabulary.slotOf(this.#hashes[i]);
      if (slot !== undefined) found.push({ slot, field: this.#fields[i] });
    }
    return found;
  }
}

/** Sorts the first `count` values, drops repeats and returns how many are left. */
function sortDistinct(values: Int32Array, count: number): number {
  if (count > 24) values.subarray(0, count).sort();
  else {
    // A typical record has so few tokens that the call to `sort` would cost more than the sorting.
    for (let i = 1; i < count; i++) {
      const value = values[i];
      let j = i;
      for (; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
      values[j] = value;
    }
  }
  let kept = 0;
  for (let i = 0; i < count; i++) if (i === 0 || values[i] !== values[kept - 1]) values[kept++] = values[i];
  return kept;
}

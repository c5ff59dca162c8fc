import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { IntListStruct, MOST_RANKED } from '../kernels/binary.ts';
import type { Field } from './fields.ts';
import { Vocabulary } from './vocabulary.ts';

export interface Located {
  slot: number;
  field: Field;
}

/** Hashes, each with the field that it came from. */
class Sightings {
  readonly hashes: number[] = [];
  readonly fields: Field[] = [];
  length = 0;

  add(hash: number, field: Field): void {
    this.hashes[this.length] = hash;
    this.fields[this.length++] = field;
  }
}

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
  readonly #kernels: Kernels;
  readonly #categoryHashes: Table<Int32Array>;
  readonly #unknown: IntListStruct;
  readonly #unknownHashes: Table<Int32Array>;
  readonly #spare: Table<Int32Array>;
  readonly #values = new Sightings();
  /** Words, and all else that can have no indicator. */
  readonly #others = new Sightings();

  constructor(arena: Arena) {
    const table = (): Table<Int32Array> => arena.table(Int32Array, 1, 16);
    [this.slots, this.#categoryHashes, this.#unknownHashes, this.#spare] = [table(), table(), table(), table()];
    this.list = arena.struct(IntListStruct, { values: this.slots });
    this.categories = arena.struct(IntListStruct, { values: this.#categoryHashes });
    this.#unknown = arena.struct(IntListStruct, { values: this.#unknownHashes });
    this.#kernels = arena.kernels;
  }

  get count(): number {
    return this.list.count;
  }

  get any(): boolean {
    return this.#values.length + this.#others.length > 0;
  }

  clear(): void {
    this.#values.length = this.#others.length = 0;
    this.list.count = this.categories.count = 0;
  }

  add(hash: number, field: Field, isCategory: boolean): void {
    (isCategory ? this.#values : this.#others).add(hash, field);
  }

  /** Finds the tokens' slots, and sets their indicators in the raw row. */
  resolve(raw: Table<Float64Array>): void {
    const { vocabulary } = this;
    const categories = this.#values.length;
    const length = categories + this.#others.length;
    this.#makeRoom(length);
    const slots = this.slots.values;
    const unknown = this.#unknownHashes.values;
    const categoryHashes = this.#categoryHashes.values;
    let known = 0;
    for (let i = 0; i < length; i++) {
      const hash = i < categories ? (categoryHashes[i] = this.#values.hashes[i]) : this.#others.hashes[i - categories];
      const slot = vocabulary.slotOf(hash);
      if (slot < 0) unknown[i - known] = hash;
      else slots[known++] = slot;
      if (i < categories && slot >= 0 && vocabulary.inputs[slot] >= 0) raw.values[vocabulary.inputs[slot]] = 1;
    }
    this.#unknown.count = length - known;
    this.#sortDistinct(this.list, slots, known);
    this.#sortDistinct(this.categories, categoryHashes, categories);
  }

  /** Counts the known tokens and gives slots to the others. */
  learn(): void {
    const slots = this.slots.values;
    const unknown = this.#unknownHashes.values;
    const { count, fresh, vocabulary } = this;
    for (let i = 0; i < count; i++) vocabulary.count(slots[i]);
    while (fresh.length > 0) fresh.pop();
    this.#sortDistinct(this.#unknown, unknown, this.#unknown.count);
    for (let i = 0; i < this.#unknown.count; i++) fresh.push((slots[count + i] = vocabulary.add(unknown[i])));
    this.list.count = count + fresh.length;
  }

  /** After `learn`: the record's category values that pass a test, in slot order. */
  valuesThat(passes: (slot: number, field: Field) => boolean): Located[] {
    const found = this.#located(this.#values, passes);
    return found.length < 2 ? found : found.sort((a, b) => a.slot - b.slot || a.field.column - b.field.column);
  }

  /** Each known token's slot, with the field that it came from. */
  known(): Located[] {
    return [this.#values, this.#others].flatMap((sightings) => this.#located(sightings, () => true));
  }

  /** The field of each category value, by its hash. */
  categoryFields(): Map<number, Field> {
    const { hashes, fields, length } = this.#values;
    return new Map(hashes.slice(0, length).map((hash, i) => [hash, fields[i]]));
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
    if (tokens <= this.slots.columns) return;
    const tables = [this.slots, this.#categoryHashes, this.#unknownHashes, this.#spare];
    for (const table of tables) table.reshape(1, tokens);
  }

  #sortDistinct(list: IntListStruct, values: Int32Array, count: number): void {
    list.count = count;
    if (count > MOST_RANKED) values.subarray(0, count).sort();
    if (count > 1) this.#kernels.sortDistinct(list.handle, this.#spare.handle);
  }

  #located({ hashes, fields, length }: Sightings, passes: (slot: number, field: Field) => boolean): Located[] {
    const found = [];
    for (let i = 0; i < length; i++) {
      const slot = this.vocabulary.slotOf(hashes[i]);
      if (slot >= 0 && passes(slot, fields[i])) found.push({ slot, field: fields[i] });
    }
    return found;
  }
}

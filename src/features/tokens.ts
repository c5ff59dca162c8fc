import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { type IntListStruct, MOST_RANKED } from '../kernels/binary.ts';
import type { Handle } from '../kernels/struct.ts';
import type { Field } from './fields.ts';
import { IntList } from './int-list.ts';
import { Vocabulary } from './vocabulary.ts';

const NO_ROW = 0 as Handle;

export interface Located {
  slot: number;
  field: Field;
}

/** Numbers, each with a field. They wait here during a walk, when no table may grow. */
class Sightings {
  readonly numbers: number[] = [];
  readonly fields: Field[] = [];
  length = 0;

  add(number: number, field: Field): void {
    this.numbers[this.length] = number;
    this.fields[this.length++] = field;
  }

  /** Writes the numbers after the first `from` of a list. */
  writeTo(list: IntList, from: number): void {
    list.makeRoom(from + this.length);
    for (let i = 0, { values } = list.table; i < this.length; i++) values[from + i] = this.numbers[i];
    list.struct.count = from + this.length;
  }
}

/** The hashed category values and words of the record in hand, and their slots in the vocabulary. */
export class Tokens {
  readonly vocabulary: Vocabulary;
  /** The first `count` values are the distinct slots of the known tokens, in a fixed order. */
  readonly slots: Table<Int32Array>;
  /** The slots and their count, as kernels read them. */
  readonly list: IntListStruct;
  /** The slots that `learn` last gave to new tokens, whose weights must start afresh. */
  readonly fresh: number[] = [];
  /** The distinct hashes of the category values, known or not, in rising order. */
  readonly categories: IntListStruct;
  /** The hashes of the words, and after `resolve` of all else that can have no indicator. */
  readonly words: IntList;
  readonly #kernels: Kernels;
  readonly #known: IntList;
  readonly #unknown: IntList;
  readonly #categories: IntList;
  readonly #spare: Table<Int32Array>;
  readonly #values = new Sightings();
  readonly #others = new Sightings();
  /** Where each text's words end. */
  readonly #texts = new Sightings();

  constructor(arena: Arena) {
    this.vocabulary = new Vocabulary(arena);
    this.words = new IntList(arena);
    this.#kernels = arena.kernels;
    this.#known = new IntList(arena);
    this.#unknown = new IntList(arena);
    this.#categories = new IntList(arena);
    this.#spare = arena.table(Int32Array, 1, MOST_RANKED);
    this.slots = this.#known.table;
    this.list = this.#known.struct;
    this.categories = this.#categories.struct;
  }

  get count(): number {
    return this.list.count;
  }

  get any(): boolean {
    return this.#values.length + this.#others.length + this.words.struct.count > 0;
  }

  clear(): void {
    this.#values.length = this.#others.length = this.#texts.length = 0;
    this.list.count = this.categories.count = this.words.struct.count = 0;
  }

  add(hash: number, field: Field, isCategory: boolean): void {
    (isCategory ? this.#values : this.#others).add(hash, field);
  }

  /** Says whose the latest of the `words` are. */
  endText(field: Field): void {
    this.#texts.add(this.words.struct.count, field);
  }

  /** Finds the tokens' slots, and sets their indicators in the raw row. */
  resolve(raw: Table<Float64Array>): void {
    const { words, list, categories } = this;
    const unknown = this.#unknown.struct;
    const vocabulary = this.vocabulary.struct.handle;
    this.#values.writeTo(this.#categories, 0);
    if (this.#others.length > 0) this.#others.writeTo(words, words.struct.count);
    this.#known.makeRoom(categories.count + words.struct.count);
    this.#unknown.makeRoom(categories.count + words.struct.count);
    unknown.count = 0;
    if (categories.count > 0)
      this.#kernels.findTokens(vocabulary, categories.handle, list.handle, unknown.handle, raw.handle);
    if (words.struct.count > 0)
      this.#kernels.findTokens(vocabulary, words.struct.handle, list.handle, unknown.handle, NO_ROW);
    this.#sortDistinct(this.#known);
    this.#sortDistinct(this.#categories);
  }

  /** Counts the known tokens and gives slots to the others. */
  learn(): void {
    const { count, fresh, vocabulary } = this;
    this.#sortDistinct(this.#unknown);
    vocabulary.makeRoom(this.#unknown.struct.count);
    this.#kernels.learnTokens(vocabulary.struct.handle, this.list.handle, this.#unknown.struct.handle);
    while (fresh.length > 0) fresh.pop();
    for (let i = count, end = this.count; i < end; i++) fresh.push(this.slots.values[i]);
  }

  /** After `learn`: the record's category values that pass a test, in slot order. */
  valuesThat(passes: (slot: number, field: Field) => boolean): Located[] {
    const found = this.#located(this.#values, passes);
    return found.length < 2 ? found : found.sort((a, b) => a.slot - b.slot || a.field.column - b.field.column);
  }

  /** Each known token's slot, with the field that it came from. */
  known(): Located[] {
    const { numbers: ends, fields, length } = this.#texts;
    const words = new Sightings();
    for (let text = 0, word = 0; text < length; text++) {
      while (word < ends[text]) words.add(this.words.table.values[word++], fields[text]);
    }
    return [this.#values, this.#others, words].flatMap((sightings) => this.#located(sightings, () => true));
  }

  /** The field of each category value, by its hash. */
  categoryFields(): Map<number, Field> {
    const { numbers: hashes, fields, length } = this.#values;
    return new Map(hashes.slice(0, length).map((hash, i) => [hash, fields[i]]));
  }

  pack(): [slots: Int32Array, categories: Int32Array] {
    return [this.#known.view(), this.#categories.view()];
  }

  unpack(slots: Int32Array, categories: Int32Array): void {
    this.#known.set(slots);
    this.#categories.set(categories);
  }

  #sortDistinct(list: IntList): void {
    const { count, handle } = list.struct;
    if (count > MOST_RANKED) list.view().sort();
    if (count > 1) this.#kernels.sortDistinct(handle, this.#spare.handle);
  }

  #located({ numbers: hashes, fields, length }: Sightings, passes: (slot: number, field: Field) => boolean): Located[] {
    const found = [];
    for (let i = 0; i < length; i++) {
      const slot = this.vocabulary.slotOf(hashes[i]);
      if (slot >= 0 && passes(slot, fields[i])) found.push({ slot, field: fields[i] });
    }
    return found;
  }
}

import type { Arena, Table } from '../kernels/arena.ts';
import { IntListStruct, KEYS_A_ROW } from '../kernels/binary.ts';
import { mix } from '../random.ts';
import type { Field } from './fields.ts';
import type { Words } from './words.ts';

const EDGE = 0x20;
/** Repeats count once, so a record may offer more grams than a head takes. */
export const MOST_GRAMS = 2 * KEYS_A_ROW;

export interface Text {
  field: Field;
  value: string;
  /** Its words, among those of the record. */
  first: number;
  end: number;
}

function compareTexts(a: Text, b: Text): number {
  return a.field.hash - b.field.hash || (a.value < b.value ? -1 : Number(a.value > b.value));
}

/**
 * The hashed words of the record's texts, with each pair of neighbours, which carries order and negation, and each run
 * of four characters, which a misspelt word shares with the right one.
 */
export class Grams {
  readonly list: IntListStruct;
  /** Off, it costs nothing. */
  isWanted = false;
  readonly texts: Text[] = [];
  readonly #values: Table<Int32Array>;
  /** Where each text's grams end. */
  readonly #ends: number[] = [];

  constructor(arena: Arena) {
    this.#values = arena.table(Int32Array, 1, MOST_GRAMS);
    this.list = arena.struct(IntListStruct, { values: this.#values });
  }

  clear(): void {
    while (this.texts.length > 0) this.texts.pop();
    this.list.count = 0;
  }

  /** Hashes the texts, in an order that does not depend on the record's. */
  finish(words: Words): void {
    const { texts } = this;
    if (texts.length > 1) texts.sort(compareTexts);
    let count = 0;
    for (let i = 0; i < texts.length; i++)
      this.#ends[i] = count = writeGrams(this.#values.values, count, texts[i], words);
    this.list.count = count;
  }

  pack(): Int32Array {
    return this.#values.values.subarray(0, this.list.count);
  }

  unpack(grams: Int32Array): void {
    this.#values.values.set(grams);
    this.list.count = grams.length;
  }

  ofText(index: number): Int32Array {
    return this.#values.values.subarray(this.#ends[index - 1] ?? 0, this.#ends[index]);
  }
}

function writeGrams(out: Int32Array, from: number, { field: { hash: seed }, first, end }: Text, words: Words): number {
  const { units, starts } = words;
  let count = from;
  let before = seed;
  for (let word = first; word < end; word++) {
    const start = starts[word];
    const stop = starts[word + 1];
    if (count + stop - start + 4 > MOST_GRAMS) return count;
    const hash = words.hash(word, seed);
    out[count++] = hash;
    out[count++] = mix(Math.imul(before, 31) + hash);
    before = hash;
    if (words.isNumber(word)) out[count++] = words.shape(word, seed);
    if (stop - start === 1) continue;
    // The last four characters, two to a number.
    let older = EDGE;
    let newer = (units[start] << 16) | units[start + 1];
    for (let at = start + 2; at <= stop; at++) {
      older = (older << 16) | (newer >>> 16);
      newer = (newer << 16) | (at < stop ? units[at] : EDGE);
      out[count++] = mix(Math.imul(older ^ seed, 0x01000193) ^ Math.imul(newer, 0x9e3779b1));
    }
  }
  if (count > from) out[count++] = mix(Math.imul(before, 31));
  return count;
}

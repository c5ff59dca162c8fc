import type { Arena } from '../kernels/arena.ts';
import { type IntListStruct, KEYS_A_ROW, SIMD_WIDTH } from '../kernels/binary.ts';
import type { Field } from './fields.ts';
import { IntList } from './int-list.ts';

/** Repeats count once, so a record may offer more grams than a head takes. */
export const MOST_GRAMS = 2 * KEYS_A_ROW;

/** The hashed words of the record's texts, with their pairs and their pieces. */
export class Grams {
  readonly list: IntListStruct;
  /** Off, it costs nothing. */
  isWanted = false;
  /** Each text's field, and where its grams end. */
  readonly texts: { field: Field; end: number }[] = [];
  readonly #grams: IntList;

  constructor(arena: Arena) {
    this.#grams = new IntList(arena, MOST_GRAMS + SIMD_WIDTH);
    this.list = this.#grams.struct;
  }

  clear(): void {
    while (this.texts.length > 0) this.texts.pop();
    this.list.count = 0;
  }

  /** Says whose the latest grams are. */
  endText(field: Field): void {
    if (this.isWanted) this.texts.push({ field, end: this.list.count });
  }

  pack(): Int32Array {
    return this.#grams.view();
  }

  unpack(grams: Int32Array): void {
    this.#grams.set(grams);
  }

  ofText(index: number): Int32Array {
    return this.pack().subarray(this.texts[index - 1]?.end ?? 0, this.texts[index].end);
  }
}

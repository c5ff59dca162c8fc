import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { Character, EDGE, SIMD_WIDTH, WordsStruct } from '../kernels/binary.ts';
import { hashText } from '../random.ts';
import type { Field } from './fields.ts';
import { type Grams, MOST_GRAMS } from './grams.ts';
import { IntList } from './int-list.ts';
import { wordsOf } from './words.ts';

const ASCII = 128;
const utf8 = new TextEncoder();
/** The kernels part ASCII text by the kinds that `wordsOf` shows its characters to have: as now, and as in format 1. */
const KINDS = [false, true].map((isLiteral) =>
  Array.from({ length: ASCII }, (_, code) => {
    const [word, second] = wordsOf(String.fromCharCode(code, code), isLiteral);
    if (word === undefined) return Character.Other;
    return second ? Character.Sign : /\d/.test(word) ? Character.Digit : Character.Letter;
  }),
);

/** Hands texts to the kernels, which hash their words with no string made for each. */
export class WordHasher {
  readonly #kernels: Kernels;
  readonly #struct: WordsStruct;
  readonly #tokens: IntList;
  readonly #grams: Grams | undefined;
  readonly #units: IntList;
  readonly #text: Table<Int32Array>;
  /** Of `#text`. It is emptied whenever the arena grows. */
  #bytes: Uint8Array = new Uint8Array(0);

  constructor(arena: Arena, tokens: IntList, grams?: Grams) {
    const kinds = arena.table(Int32Array, KINDS.length, ASCII);
    kinds.values.set(KINDS.flat());
    this.#kernels = arena.kernels;
    this.#tokens = tokens;
    this.#grams = grams;
    this.#units = new IntList(arena);
    this.#text = arena.table(Int32Array, 1, 0);
    const lists = { units: this.#units.struct, tokens: tokens.struct, grams: grams?.list ?? tokens.struct };
    this.#struct = arena.struct(WordsStruct, { bytes: this.#text, kinds, ...lists, mostGrams: MOST_GRAMS });
  }

  /** Adds the text's words to the tokens, and its grams if they are wanted. Returns `hashText` of the whole. */
  hash({ hash: seed, isLiteral }: Field, text: string): number {
    const { handle } = this.#struct;
    // Each character may be a word, and its lower case may be two.
    this.#units.makeRoom(4 * text.length + 2 * SIMD_WIDTH);
    const whole = this.#putAscii(text)
      ? this.#kernels.splitAscii(handle, text.length, Number(isLiteral), seed)
      : this.#split(text, isLiteral, seed);
    this.#tokens.makeRoom(this.#tokens.struct.count + this.#units.struct.count);
    this.#kernels.hashWords(handle, seed, this.#grams?.isWanted ?? false);
    return whole;
  }

  #putAscii(text: string): boolean {
    if (this.#bytes.length <= text.length) {
      const { buffer, byteOffset, byteLength } = this.#text.reshape(
        1,
        Math.max(this.#text.columns, text.length + 1),
      ).values;
      this.#bytes = new Uint8Array(buffer, byteOffset, byteLength);
    }
    const { read, written } = utf8.encodeInto(text, this.#bytes);
    return read === text.length && written === read;
  }

  #split(text: string, isLiteral: boolean, seed: number): number {
    const { values } = this.#units.table;
    let count = 0;
    values[count++] = EDGE;
    for (const word of wordsOf(text, isLiteral)) {
      for (let i = 0; i < word.length; i++) values[count++] = word.charCodeAt(i);
      values[count++] = EDGE;
    }
    this.#units.struct.count = count;
    return hashText(text, seed);
  }
}

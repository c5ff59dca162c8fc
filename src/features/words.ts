import { extendHash, hashText, mix, startHash } from '../random.ts';

const UNSPACED_IN_FORMAT_1 = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const UNSPACED = String.raw`${UNSPACED_IN_FORMAT_1}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}`;

/** Scripts without spaces give a word for each character, and so does each of the `signs`. */
function wordPattern(unspaced: string, signs: string): RegExp {
  return new RegExp(String.raw`[a-z]+(?![\p{L}\p{M}])|[0-9]+|(?:(?![${unspaced}])[\p{L}\p{M}])+|${signs}`, 'gu');
}

/** Symbols such as £ and emoji are words, as is all punctuation but the commonest, which says little and parts pairs. */
const WORD = wordPattern(UNSPACED, String.raw`(?![.,'’"“”\-])[\p{L}\p{M}\p{N}\p{S}\p{P}]`);
const WORD_IN_FORMAT_1 = wordPattern(UNSPACED_IN_FORMAT_1, String.raw`[\p{L}\p{N}\p{S}]`);

/** A space, an emoji or two characters of a script without spaces; or two words with a sign between, as in an address. */
const TEXT = new RegExp(
  String.raw`\s|\p{Extended_Pictographic}|[${UNSPACED}].|\p{L}{2}[.,;:!?@/|]\p{L}{2}|://|^/\p{L}|/\p{L}{3}`,
  'u',
);
/** Random bytes, which hold a slash between letters by chance. */
const BASE64 = /^(?=(?:[A-Za-z\d+/]{4})*[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2}$)(?=.*[A-Z]).*[\d+=]/;

/** Whether a string has parts to learn from, and is not just one of some values. */
export function isText(value: string): boolean {
  return TEXT.test(value) && !(value.length <= 1024 && BASE64.test(value));
}

/** What an ASCII character is to a pattern: 0 for no part of a word, SIGN for a word by itself, or else the kind of its run. */
const [SIGN, LETTER, DIGIT] = [1, 2, 4];
const [KINDS, KINDS_IN_FORMAT_1] = [WORD, WORD_IN_FORMAT_1].map((pattern) =>
  Uint8Array.from({ length: 128 }, (_, code) => {
    const words = String.fromCharCode(code, code).toLowerCase().match(pattern);
    return !words ? 0 : words.length === 2 ? SIGN : isDigit(code) ? DIGIT : LETTER;
  }),
);

function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

/** The words of some texts, in lower case, with no string made for each. */
export class Words {
  count = 0;
  /** Word i has the code units from `starts[i]` up to `starts[i + 1]`. */
  units = new Uint16Array(256);
  starts = new Int32Array(256);

  add(text: string, isLiteral = false): void {
    // Lower case may be twice as long.
    this.#makeRoom(this.starts[this.count] + 2 * text.length + 2);
    if (this.#addAscii(text, isLiteral ? KINDS_IN_FORMAT_1 : KINDS)) return;
    let end = this.starts[this.count];
    for (const word of text.toLowerCase().match(isLiteral ? WORD_IN_FORMAT_1 : WORD) ?? []) {
      for (let i = 0; i < word.length; i++) this.units[end++] = word.charCodeAt(i);
      this.starts[++this.count] = end;
    }
  }

  /** As `hashText` of the word. */
  hash(word: number, seed: number): number {
    const { units, starts } = this;
    let hash = startHash(seed);
    for (let at = starts[word], end = starts[word + 1]; at < end; at++) hash = extendHash(hash, units[at]);
    return mix(hash);
  }

  isNumber(word: number): boolean {
    return isDigit(this.units[this.starts[word]]);
  }

  /** The hash of a number's length: few numbers recur, but phones look alike. */
  shape(word: number, seed: number): number {
    return hashText('#', seed + this.starts[word + 1] - this.starts[word]);
  }

  /** Adds nothing unless all of the text is ASCII. Where a word ends cannot be foreseen, so no branch depends on it. */
  #addAscii(text: string, kinds: Uint8Array): boolean {
    const { units, starts } = this;
    let { count } = this;
    let end = starts[count];
    let last = 0;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code > 127) return false;
      const kind = kinds[code];
      starts[count + 1] = end;
      count += +((last & ~(kind & ~SIGN)) !== 0);
      units[end] = code | ((kind & LETTER) << 4);
      end += +(kind !== 0);
      last = kind;
    }
    starts[count + 1] = end;
    this.count = count + +(last !== 0);
    return true;
  }

  #makeRoom(length: number): void {
    const { units, starts } = this;
    if (length <= units.length) return;
    (this.units = new Uint16Array(2 * length)).set(units);
    (this.starts = new Int32Array(2 * length)).set(starts);
  }
}

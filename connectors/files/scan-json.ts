import { extendHash } from '../../src/random.ts';
import { readDecimal, type Scan, ScanDraft, Use } from './scan.ts';

const [LF, SPACE, QUOTE, COMMA, MINUS, POINT, ZERO, COLON, BACKSLASH, OPEN, CLOSE] = Array.from(
  '\n ",-.0:\\{}',
  (character) => character.charCodeAt(0),
);
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
/** Python writes gaps as NaN and Infinity. */
const GAP = /^(?:null|-?NaN|-?Infinity)$/;
const BOOLEAN = /^(?:true|false)$/;
const ESCAPE = /["\\/bfnrt]|u[\da-fA-F]{4}/y;
/** In place of a position, for a line that needs the general parser. */
const GAVE_UP = -1;

export interface JsonForm {
  format: 'jsonl';
  /** The keys of a record, and after those, for events, the keys of their features. */
  keys: readonly string[];
  /** Where the keys of the features start, and which of the others is `features`; -1 for flat records. */
  firstInner: number;
  features: number;
  /** For each key, its `Use`. */
  uses: Uint8Array;
}

/** The keys that one object may have. */
interface Scope {
  first: number;
  columns: Map<string, number>;
}

/** Takes records of single values under known keys, in any order and with any left out. A string's bounds take in its quotes. */
export function scanJson(text: string, form: JsonForm): Scan | undefined {
  const draft = ScanDraft.of(text, form.uses);
  return draft && new JsonScanner(text, form, draft).scan();
}

class JsonScanner {
  readonly #text: string;
  readonly #form: JsonForm;
  readonly #draft: ScanDraft;
  readonly #outer: Scope;
  readonly #inner: Scope;
  /** Each key as it is usually written, with its colon; one after another, and where each starts. */
  readonly #spellings: Uint16Array;
  readonly #spellingAt: Int32Array;
  /** For each key, its place among a row's values and among its bounds, or -1, and the last row that had it. */
  readonly #valueAt: Int32Array;
  readonly #boundAt: Int32Array;
  readonly #lastRow: Int32Array;
  readonly #unwanted = new Float64Array(1);
  #row = 0;

  constructor(text: string, form: JsonForm, draft: ScanDraft) {
    const { keys, firstInner, features, uses } = form;
    const scope = (first: number, end: number): Scope => ({
      first,
      columns: new Map(keys.slice(first, end).map((key, at) => [key, first + at])),
    });
    const places = (use: number, first: number, step: number): Int32Array => {
      let next = first - step;
      return Int32Array.from(uses, (own) => (own & use ? (next += step) : -1));
    };
    const spellings = keys.map((key) => `${JSON.stringify(key)}:`);
    let length = 0;
    this.#text = text;
    this.#form = form;
    this.#draft = draft;
    this.#outer = scope(0, features < 0 ? keys.length : firstInner);
    this.#inner = scope(firstInner, keys.length);
    this.#spellings = Uint16Array.from(spellings.join('').split(''), (character) => character.charCodeAt(0));
    this.#spellingAt = Int32Array.from(['', ...spellings], (spelling) => (length += spelling.length));
    this.#valueAt = places(Use.Input, 0, 1);
    this.#boundAt = places(Use.Role, 2, 2);
    this.#lastRow = new Int32Array(keys.length).fill(-1);
  }

  scan(): Scan | undefined {
    const text = this.#text;
    const { bounds, stride } = this.#draft;
    const { features } = this.#form;
    for (let at = 0; at < text.length; at++, this.#row++) {
      bounds[this.#row * stride] = this.#row;
      bounds[this.#row * stride + 1] = at;
      at = this.#object(at, this.#outer);
      if (at === GAVE_UP || text.charCodeAt(at) !== LF) return undefined;
      if (features >= 0 && this.#lastRow[features] !== this.#row) return undefined;
    }
    return this.#draft.finish(this.#row);
  }

  /** Like the methods below, it takes where its part starts and returns where that ends. */
  #object(start: number, { first, columns }: Scope): number {
    const text = this.#text;
    const lastRow = this.#lastRow;
    const end = first + columns.size;
    if (text.charCodeAt(start) !== OPEN) return GAVE_UP;
    for (let at = start, column = first; ; column++) {
      if (text.charCodeAt(++at) === SPACE) at++;
      let next = column < end ? this.#expectedKey(at, column) : GAVE_UP;
      if (next === GAVE_UP) {
        next = this.#string(at, -1);
        if (next === GAVE_UP || text.charCodeAt(next) !== COLON) return GAVE_UP;
        const key = text.slice(at + 1, next - 1);
        column = columns.get(key.includes('\\') ? JSON.parse(`"${key}"`) : key) ?? -1;
        next++;
      }
      if (column < 0 || lastRow[column] === this.#row) return GAVE_UP;
      lastRow[column] = this.#row;
      if (text.charCodeAt(next) === SPACE) next++;
      at = column === this.#form.features ? this.#object(next, this.#inner) : this.#value(next, column);
      if (at === GAVE_UP) return GAVE_UP;
      const code = text.charCodeAt(at);
      if (code !== COMMA) return code === CLOSE ? at + 1 : GAVE_UP;
    }
  }

  #expectedKey(start: number, column: number): number {
    const text = this.#text;
    const spellings = this.#spellings;
    let at = start;
    for (let i = this.#spellingAt[column], end = this.#spellingAt[column + 1]; i < end; i++) {
      if (text.charCodeAt(at++) !== spellings[i]) return GAVE_UP;
    }
    return at;
  }

  #value(start: number, column: number): number {
    const draft = this.#draft;
    const index = this.#valueAt[column] < 0 ? -1 : this.#row * draft.width + this.#valueAt[column];
    const end = this.#text.charCodeAt(start) === QUOTE ? this.#string(start, index) : this.#literal(start, index);
    if (this.#boundAt[column] >= 0) {
      const at = this.#row * draft.stride + this.#boundAt[column];
      draft.bounds[at] = start;
      draft.bounds[at + 1] = end;
    }
    return end;
  }

  /** `index` is its place among the values, or -1. */
  #string(start: number, index: number): number {
    const text = this.#text;
    if (text.charCodeAt(start) !== QUOTE) return GAVE_UP;
    let hash = 0;
    let at = start + 1;
    for (let code = text.charCodeAt(at); code !== QUOTE; code = text.charCodeAt(++at)) {
      if (code < SPACE) return GAVE_UP;
      if (code === BACKSLASH) {
        ESCAPE.lastIndex = ++at;
        if (!ESCAPE.test(text)) return GAVE_UP;
      }
      hash = extendHash(hash, code);
    }
    if (index >= 0) this.#draft.addOdd(index, start, at + 1, hash);
    return at + 1;
  }

  #literal(start: number, index: number): number {
    const text = this.#text;
    const values = index < 0 ? this.#unwanted : this.#draft.values;
    const place = Math.max(0, index);
    let end = readDecimal(text, start, POINT, values, place);
    let code = text.charCodeAt(end);
    const digit = start + +(text.charCodeAt(start) === MINUS);
    if (end > start && (code === COMMA || code === CLOSE)) {
      // JSON has no 007.
      const isPadded = +(text.charCodeAt(digit) === ZERO) & +((text.charCodeAt(digit + 1) - ZERO) >>> 0 < 10);
      return isPadded ? GAVE_UP : end;
    }
    while (code !== COMMA && code !== CLOSE && code !== LF) code = text.charCodeAt(++end);
    const literal = text.slice(start, end);
    if (NUMBER.test(literal)) values[place] = Number(literal);
    else if (!BOOLEAN.test(literal)) return GAP.test(literal) ? end : GAVE_UP;
    else if (index >= 0) this.#draft.addOdd(index, start, end, literal.length);
    return end;
  }
}

/** The value within bounds that `scanJson` gave. */
export function scannedValue(json: string): string | number | boolean | null {
  if (json.charCodeAt(0) === QUOTE && !json.includes('\\')) return json.slice(1, -1);
  return json === '' || GAP.test(json) ? null : JSON.parse(json);
}

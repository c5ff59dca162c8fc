// What the scanners of tables and of JSON Lines share. They make no string or record for a row, which is most of what a
// general parser spends, and give up at whatever needs such a parser. They keep no state, so either thread can run them.
import { countLines } from './blocks.ts';

const MINUS = 45;
const ZERO = 48;
/** Up to 15 digits and these powers are exact doubles, so one division rounds just as `Number` does. */
const POWERS = Float64Array.from({ length: 16 }, (_, exponent) => Number(`1e${exponent}`));

/** The bits of what is wanted of a column. A `String` is an input whose digits are not to be read as a number. */
export const Use = { Role: 1, Input: 2, String: 4 } as const;
/** What is listed of an input that is neither a gap nor a plain number. */
export const Odd = { Index: 0, Start: 1, End: 2, Hash: 3, Size: 4 } as const;

/** Positions are in the text. */
export interface Scan {
  /** The inputs, row after row, with NaN for those that are gaps or odd. */
  values: Float64Array<ArrayBuffer>;
  /** For each row, its line counted from 0, where it starts, then the start and end of each value that has a role. */
  bounds: Int32Array<ArrayBuffer>;
  odd: Int32Array<ArrayBuffer>;
}

export function countUses(uses: Uint8Array, use: number): number {
  return uses.reduce((count, own) => count + Number((own & use) !== 0), 0);
}

/** How many of a scan's bounds each row has. */
export function boundsARow(uses: Uint8Array): number {
  return 2 + 2 * countUses(uses, Use.Role);
}

/** A scan in the making, with room for a row on each line. */
export class ScanDraft {
  readonly values: Float64Array<ArrayBuffer>;
  readonly bounds: Int32Array<ArrayBuffer>;
  readonly width: number;
  readonly stride: number;
  #odd = new Int32Array(1024);
  #filled = 0;

  private constructor(lines: number, uses: Uint8Array) {
    this.width = countUses(uses, Use.Input);
    this.stride = boundsARow(uses);
    this.values = new Float64Array(lines * this.width).fill(Number.NaN);
    this.bounds = new Int32Array(lines * this.stride);
  }

  /** Lines much shorter than a row must not size the arrays. */
  static of(text: string, uses: Uint8Array): ScanDraft | undefined {
    const lines = countLines(text);
    return lines * uses.length > text.length ? undefined : new ScanDraft(lines, uses);
  }

  addOdd(index: number, start: number, end: number, hash: number): void {
    const at = this.#filled;
    if (at === this.#odd.length) {
      const full = this.#odd;
      (this.#odd = new Int32Array(4 * at)).set(full);
    }
    const odd = this.#odd;
    odd[at + Odd.Index] = index;
    odd[at + Odd.Start] = start;
    odd[at + Odd.End] = end;
    odd[at + Odd.Hash] = hash;
    this.#filled = at + Odd.Size;
  }

  finish(rows: number): Scan {
    const [values, bounds] = [this.values.subarray(0, rows * this.width), this.bounds.subarray(0, rows * this.stride)];
    return { values, bounds, odd: this.#odd.subarray(0, this.#filled) };
  }
}

/** Writes a decimal of up to 15 digits to `values[index]` and returns where it ends. Otherwise it returns `start`. */
export function readDecimal(text: string, start: number, point: number, values: Float64Array, index: number): number {
  // Signs are as good as random, so a branch on them would be mispredicted half the time.
  const negative = +(text.charCodeAt(start) === MINUS);
  let at = start + negative;
  let whole = 0;
  let places = 0;
  let code = text.charCodeAt(at);
  for (; (code - ZERO) >>> 0 < 10; code = text.charCodeAt(++at)) whole = whole * 10 + (code - ZERO);
  let digits = at - start - negative;
  if (digits === 0) return start;
  if (code === point) {
    const fraction = ++at;
    for (code = text.charCodeAt(at); (code - ZERO) >>> 0 < 10; code = text.charCodeAt(++at)) {
      whole = whole * 10 + (code - ZERO);
    }
    places = at - fraction;
    if (places === 0) return start;
    digits += places;
  }
  if (digits >= POWERS.length) return start;
  values[index] = (whole / POWERS[places]) * (1 - 2 * negative);
  return at;
}

import { losesDigits, PLAIN } from '../../src/features/values/numbers.ts';
import { countLines } from './blocks.ts';

const MINUS = 45;
const ZERO = 48;
const LF = 10;
/** Up to 15 digits and these powers are exact doubles, so one division rounds just as `Number` does. */
const POWERS = Float64Array.from({ length: 16 }, (_, exponent) => Number(`1e${exponent}`));

/** What is wanted of a column's cells: where their text is, their numbers, or both. */
export const Use = { Text: 0, Number: 1, Both: 2 } as const;
const { Text: TEXT, Number: NUMBER } = Use;

export interface ScanRequest {
  text: string;
  delimiter: string;
  /** Without one, only whole numbers are plain. */
  decimal: string | undefined;
  /** For each column, its `Use`. */
  uses: Uint8Array;
}

/** Positions are in the text, and leave out a cell's quotes. */
export interface Scan {
  /** The inputs, row after row. */
  values: Float64Array<ArrayBuffer>;
  /** For each row, where it starts, then the start and end of each cell whose text is wanted. */
  bounds: Int32Array<ArrayBuffer>;
  /** For each input that is neither empty nor a plain number: its index in `values`, its start and its end. */
  odd: number[];
}

/**
 * Reads lines of numbers straight into a typed array, making no string for a cell, which is most of what a general
 * parser spends. It gives up at what needs such a parser: a row of another width, or quotes that hide something.
 */
export function scanNumbers({ text, delimiter, decimal, uses }: ScanRequest): Scan | undefined {
  const rows = countLines(text);
  // Lines this short cannot be rows, and must not size the arrays.
  if (rows * uses.length > text.length) return undefined;
  const inputs = uses.filter((use) => use !== TEXT).length;
  const values = new Float64Array(rows * inputs);
  const bounds = new Int32Array(rows * (1 + 2 * uses.filter((use) => use !== NUMBER).length));
  const odd: number[] = [];
  const separator = delimiter.charCodeAt(0);
  const point = decimal === undefined || decimal === delimiter ? -1 : decimal.charCodeAt(0);
  const last = uses.length - 1;
  let filled = 0;
  let bound = 0;

  for (let at = 0; at < text.length; ) {
    bounds[bound++] = at;
    for (let column = 0; column <= last; column++, at++) {
      const start = at;
      const closer = column === last ? LF : separator;
      let code = text.charCodeAt(at);

      if (uses[column] === NUMBER) {
        // Signs are as good as random, so a branch on them would be mispredicted half the time.
        const negative = +(code === MINUS);
        at += negative;
        let whole = 0;
        let places = 0;
        for (code = text.charCodeAt(at); (code - ZERO) >>> 0 < 10; code = text.charCodeAt(++at)) {
          whole = whole * 10 + (code - ZERO);
        }
        let digits = at - start - negative;
        if (code === point) {
          const fraction = ++at;
          for (code = text.charCodeAt(at); (code - ZERO) >>> 0 < 10; code = text.charCodeAt(++at)) {
            whole = whole * 10 + (code - ZERO);
          }
          places = at - fraction;
          digits = digits > 0 && places > 0 ? digits + places : 0;
        }
        if (code === closer && digits > 0 && digits < POWERS.length) {
          values[filled++] = (whole / POWERS[places]) * (1 - 2 * negative);
          continue;
        }
      }

      while (code !== separator && code !== LF) code = text.charCodeAt(++at);
      const quotes = +(text[start] === '"');
      if (code !== closer || (quotes === 1 && text.indexOf('"', start + 1) !== at - 1)) return undefined;
      if (uses[column] !== NUMBER) {
        bounds[bound++] = start + quotes;
        bounds[bound++] = at - quotes;
        if (uses[column] === TEXT) continue;
      }
      const cell = text.slice(start + quotes, at - quotes);
      const isPlain = decimal === '.' && PLAIN.test(cell) && !losesDigits(cell);
      if (!isPlain && cell !== '') odd.push(filled, start + quotes, at - quotes);
      values[filled++] = isPlain ? Number(cell) : Number.NaN;
    }
  }
  return { values, bounds, odd };
}

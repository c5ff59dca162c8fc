import { losesDigits, PLAIN } from '../../src/features/values/numbers.ts';
import { extendHash } from '../../src/random.ts';
import { readDecimal, type Scan, ScanDraft, Use } from './scan.ts';

const [LF, QUOTE, NINE] = [10, 34, 57];
const { Role: ROLE, Input: INPUT } = Use;

export interface TableForm {
  format: 'table';
  delimiter: string;
  /** Without one, only whole numbers are plain. */
  decimal: string | undefined;
  /** Whether quotes surely hide the delimiters and line ends between them. */
  quotesHide: boolean;
  /** For each column, its `Use`. */
  uses: Uint8Array;
}

/** A cell's bounds take in its quotes. Gives up at a row of another width, and at a stray quote. */
export function scanTable(text: string, { delimiter, decimal, quotesHide, uses }: TableForm): Scan | undefined {
  const draft = ScanDraft.of(text, uses);
  if (!draft) return undefined;
  const { values, bounds } = draft;
  const separator = delimiter.charCodeAt(0);
  const point = decimal === undefined || decimal === delimiter ? -1 : decimal.charCodeAt(0);
  const last = uses.length - 1;
  let rows = 0;
  let filled = 0;
  let bound = 0;

  for (let at = 0, line = 0; at < text.length; line++, rows++) {
    bounds[bound++] = line;
    bounds[bound++] = at;
    for (let column = 0; column <= last; column++, at++) {
      const start = at;
      const use = uses[column];
      const closer = column === last ? LF : separator;
      if (use === INPUT) {
        const end = readDecimal(text, start, point, values, filled);
        if (end > start && text.charCodeAt(end) === closer) {
          at = end;
          filled++;
          continue;
        }
      }

      let hash = column;
      let code = text.charCodeAt(at);
      const quotes = +(code === QUOTE);
      if (quotes === 1) {
        for (code = text.charCodeAt(++at); code !== QUOTE || text.charCodeAt(++at) === QUOTE; ) {
          if (at >= text.length - 1 || (!quotesHide && (code === LF || code === separator))) return undefined;
          if (code === LF) line++;
          hash = extendHash(hash, code);
          code = text.charCodeAt(++at);
        }
        code = text.charCodeAt(at);
      } else for (; code !== separator && code !== LF; code = text.charCodeAt(++at)) hash = extendHash(hash, code);
      if (code !== closer) return undefined;
      if (use & ROLE) {
        bounds[bound++] = start;
        bounds[bound++] = at;
      }
      if ((use & INPUT) === 0) continue;
      const mayBePlain = (use & Use.String) === 0 && decimal === '.' && text.charCodeAt(start + quotes) <= NINE;
      values[filled] = mayBePlain ? plainNumber(text.slice(start + quotes, at - quotes)) : Number.NaN;
      if (Number.isNaN(values[filled]) && at > start + 2 * quotes) draft.addOdd(filled, start, at, hash);
      filled++;
    }
  }
  return draft.finish(rows);
}

function plainNumber(cell: string): number {
  return PLAIN.test(cell) && !losesDigits(cell) ? Number(cell) : Number.NaN;
}

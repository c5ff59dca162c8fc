import { InputError } from '../../src/errors.ts';
import { quote } from './errors.ts';
import type { DecimalMark } from './types.ts';

export const PLAIN: RegExp = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** A thousands mark in one country, a decimal mark in the next. */
const AMBIGUOUS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const WITH_POINT = /^[+-]?(?:[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ '’]\d{3})+)|\d+)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const WITH_COMMA = /^[+-]?(?:[1-9]\d{0,2}(?:[. '’]\d{3})+|\d+)(?:,\d+)?(?:e[+-]?\d+)?$/i;
const WORD = /[a-df-z]/i;
const LONGEST = 400;

export interface NumberStyle {
  decimal: DecimalMark | undefined;
  /** Whether 1.234 may be taken at face value while `decimal` is not known. */
  pointByDefault: boolean;
}

/** The number that a cell spells, as a program, a spreadsheet or an accountant writes it. */
export function parseNumber(cell: string, { decimal, pointByDefault }: NumberStyle): number | undefined {
  if (cell.length > LONGEST || WORD.test(cell)) return undefined;
  const text = undecorate(cell);
  if (AMBIGUOUS.test(text)) {
    if (decimal === undefined && !(pointByDefault && text.includes('.'))) {
      throw new InputError(
        `${quote(cell)} has either a decimal mark or a thousands mark. Say which with --decimal point or --decimal comma`,
      );
    }
    return decimal === ',' ? withComma(text) : withPoint(text);
  }
  if (PLAIN.test(text)) return Number(text);
  if (WITH_POINT.test(text)) return withPoint(text);
  // Without a decimal comma, 192.168.100.200 is more likely an address.
  if (WITH_COMMA.test(text) && (decimal === ',' || text.includes(','))) return withComma(text);
  return undefined;
}

/** The decimal mark that most of these cells can only be read with. */
export function findDecimalMark(cells: Iterable<string>): DecimalMark | undefined {
  let votesForPoint = 0;
  for (const cell of cells) {
    if (cell.length > LONGEST || WORD.test(cell) || !/[.,]/.test(cell)) continue;
    const text = undecorate(cell);
    if (AMBIGUOUS.test(text)) continue;
    if (WITH_POINT.test(text)) votesForPoint++;
    else if (WITH_COMMA.test(text) && text.includes(',')) votesForPoint--;
  }
  if (votesForPoint === 0) return undefined;
  return votesForPoint > 0 ? '.' : ',';
}

/** Drops currency and percent signs, and moves each kind of minus to the front. */
function undecorate(cell: string): string {
  if (/^-?[\d.,]+$/.test(cell)) return cell;
  return cell
    .normalize('NFKC')
    .replace('\u2212', '-')
    .replace(/^([-(]?)\p{Sc} ?/u, '$1')
    .replace(/ ?[\p{Sc}%](\)?)$/u, '$1')
    .replace(/^\((.+)\)$|^(.+)-$/, '-$1$2');
}

function withPoint(text: string): number {
  return Number(text.replace(/[, '’]/g, ''));
}

function withComma(text: string): number {
  return Number(text.replace(/[. '’]/g, '').replace(',', '.'));
}

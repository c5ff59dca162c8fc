import { parseNumber } from './numbers.ts';
import { parseTime } from './times.ts';

const NOT_FINITE = /^(?:NaN|[+-]?Infinity)$/;
const BOOLEAN = /^(?:true|false)$/i;
/** Most categories. The look-ahead leaves out the words above. */
const BARE_WORD = /^(?!(?:true|false|nan|infinity)$)[a-z][\w-]*$/i;
const SHORT_DECIMAL = /^-?\d{1,15}(?:\.\d+)?$/;

/** Whether a string is surely no more than it seems, which spares it all that follows. */
export function isBareWord(text: string): boolean {
  return BARE_WORD.test(text);
}

/** Text that looks the same is the same: in the form NFKC, with no invisible characters and no padding. */
export function plainText(text: string): string {
  return (/\P{ASCII}/u.test(text) ? text.replace(/\p{DI}/gu, '').normalize('NFKC') : text).trim();
}

/** The number or time that a plain text spells, NaN for a gap, or else the text. */
export function spelledValue(text: string): number | Date | string {
  if (SHORT_DECIMAL.test(text)) return Number(text);
  if (/\d/.test(text)) {
    const number = parseNumber(text);
    // 12e999 is more likely a code than an overflow.
    return number !== undefined && Number.isFinite(number) ? number : (parseTime(text) ?? text);
  }
  if (text === '' || NOT_FINITE.test(text)) return NaN;
  return BOOLEAN.test(text) ? text.toLowerCase() : text;
}

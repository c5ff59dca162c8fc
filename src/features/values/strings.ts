import { parseNumber } from './numbers.ts';
import { LONGEST_TIME, parseTime } from './times.ts';

const NOT_FINITE = /^(?:NaN|[+-]?Infinity)$/;
const BOOLEAN = /^(?:true|false)$/i;
/** By character code: 2 for a letter, and 1 for what else a bare word may hold. */
const IN_WORD = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  return /[a-z]/i.test(character) ? 2 : Number(/[\d_-]/.test(character));
});
const LOWER_E = 101;
/** Normalising takes time in the square of a pile's height. No language has more than 30 (Unicode's annex 15). */
const PILE_OF_MARKS = /([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+/gu;
const SHORT_DECIMAL = /^-?\d{1,15}(?:\.\d+)?$/;

/** Whether a string is surely just a category, as most are. A loop is several times as quick as a pattern here. */
export function isBareWord(text: string): boolean {
  const { length } = text;
  if (length === 0 || IN_WORD[text.charCodeAt(0) & 127] !== 2) return false;
  for (let i = 0; i < length; i++) {
    const code = text.charCodeAt(i);
    if (code > 127 || IN_WORD[code] === 0) return false;
  }
  if (length <= 5 && (text.charCodeAt(length - 1) | 32) === LOWER_E) return !BOOLEAN.test(text);
  return text !== 'NaN' && text !== 'Infinity';
}

/** Whether a string is surely no number, time or boolean: a bare word, or a long text that starts as no number does. */
export function spellsNothing(text: string): boolean {
  return text.length > LONGEST_TIME ? IN_WORD[text.charCodeAt(0)] === 2 : isBareWord(text);
}

export function isAscii(text: string): boolean {
  return !/[\u0080-\uffff]/.test(text);
}

/** Text that looks the same is the same: in the form NFKC, with no invisible characters and no padding. */
export function plainText(text: string): string {
  if (isAscii(text)) return text.trim();
  const visible = text.replace(/\p{DI}/gu, '');
  return visible.replace(PILE_OF_MARKS, '$1').normalize('NFKC').trim();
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

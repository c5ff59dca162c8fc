export const PLAIN: RegExp = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** A thousands mark in one country, a decimal mark in the next. */
const AMBIGUOUS = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
const WITH_POINT = /^[+-]?(?:[1-9]\d{0,2}(?:(?:,\d\d)*(?:,\d{3})+|(?:[ '’]\d{3})+)|\d+)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const WITH_COMMA = /^[+-]?(?:[1-9]\d{0,2}(?:[. '’]\d{3})+|\d+)(?:,\d+)?(?:e[+-]?\d+)?$/i;
const WORD_OR_DATE = /[a-df-z]|\d[-/:]\d/i;
const LONGEST = 400;

export type DecimalMark = '.' | ',';

/**
 * The number that a text spells, as a program, a spreadsheet or an accountant writes it. `decimal` settles only what
 * could be read in two ways, such as 1,234.
 */
export function parseNumber(spelling: string, decimal: DecimalMark = '.'): number | undefined {
  const text = undecorate(spelling);
  if (AMBIGUOUS.test(text)) return decimal === ',' ? withComma(text) : withPoint(text);
  if (PLAIN.test(text)) return Number(text);
  if (WITH_POINT.test(text)) return withPoint(text);
  // Without a decimal comma, 192.168.100.200 is more likely an address.
  if (WITH_COMMA.test(text) && (decimal === ',' || text.includes(','))) return withComma(text);
  return undefined;
}

/** The decimal mark that a number is written with, or "either". Undefined if it has no mark, or is no number. */
export function markOf(spelling: string): DecimalMark | 'either' | undefined {
  const text = /[.,]/.test(spelling) ? undecorate(spelling) : '';
  if (AMBIGUOUS.test(text)) return 'either';
  if (WITH_POINT.test(text)) return '.';
  return WITH_COMMA.test(text) && text.includes(',') ? ',' : undefined;
}

/** Whether a whole number has more digits than a double holds, as a long id may. */
export function losesDigits(spelling: string): boolean {
  return spelling.length > 15 && /^-?\d+$/.test(spelling) && !Number.isSafeInteger(Number(spelling));
}

/** Drops currency and percent signs, and moves each kind of minus to the front. Words and dates give nothing. */
function undecorate(cell: string): string {
  if (cell.length > LONGEST || WORD_OR_DATE.test(cell)) return '';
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

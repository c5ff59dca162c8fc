import { InputError } from '../../src/errors.ts';
import { losesDigits, PLAIN } from '../../src/features/values/numbers.ts';
import { isAscii, spellsNothing } from '../../src/features/values/strings.ts';
import { parseBothWays } from '../../src/features/values/times.ts';
import { findDateOrder, parseDate } from './dates.ts';
import { findDecimalMark, type NumberStyle, numberIn } from './numbers.ts';
import type { DateOrder, ReadOptions } from './types.ts';

export type Value = number | boolean | string | Date | null;

/** With any marks, and perhaps a unit. */
export const LIKE_A_NUMBER: RegExp = /^[-+]?\.?\d[\d.,]*(?:e[-+]?\d+| \S{1,5})?$/i;
const NINE = 57;
const WHOLE = /^-?\d+$/;
const GAPS = /^(?:\?|n\/?a|nan|null|\\n|<na>|#(?:n\/a|div\/0!|value!|num!|ref!|null!|name\?))$/i;
/** These are gaps among inputs, but could well name a class. */
const INPUT_GAPS = /^(?:None|NaT|[-–—.]|[+-]?[iI]nf(?:inity)?)$/;

/**
 * How one file spells its gaps, numbers and dates. Each cell is typed by itself, not by its column, so it means the
 * same wherever in a stream it comes, and in whichever file.
 */
export class CellReader implements NumberStyle {
  readonly decimal: NumberStyle['decimal'];
  readonly pointByDefault: boolean;
  /** Whether a cell that looks like a number may have been named as a gap, as -999 often is. */
  readonly hasOwnGaps: boolean;
  readonly #dates: DateOrder | undefined;
  readonly #gaps: ReadonlySet<string> | undefined;

  /** The sample of cells settles what the options leave open. */
  constructor(options: ReadOptions, sample: readonly string[], delimiter: string) {
    this.decimal = options.decimal ?? findDecimalMark(sample) ?? (delimiter === ',' ? '.' : undefined);
    this.pointByDefault = delimiter !== ';';
    this.#dates = options.dates ?? findDateOrder(sample);
    this.#gaps = options.missing && new Set(options.missing);
    this.hasOwnGaps = options.missing?.some((gap) => /\d/.test(gap)) ?? false;
  }

  isGap(text: string): boolean {
    return text === '' || (this.#gaps ? this.#gaps.has(text) : GAPS.test(text));
  }

  /** The quick way through for most numbers. Undefined leaves the cell to `value`. */
  plainNumber(cell: string): number | undefined {
    if (this.hasOwnGaps || !(cell.charCodeAt(0) <= NINE) || losesDigits(cell)) return undefined;
    return (this.decimal === '.' ? PLAIN : WHOLE).test(cell) ? Number(cell) : undefined;
  }

  /** The value of a cell that has been through `clean`. Among text, what could be two numbers or dates is text too. */
  value(text: string, amongText: boolean = false): Value {
    try {
      return this.#value(text);
    } catch (error) {
      if (amongText && error instanceof InputError) return composed(text);
      throw error;
    }
  }

  #value(text: string): Value {
    if (this.isGap(text)) return null;
    // The model reads such a number for itself, and keeps all its digits as a code.
    if (losesDigits(text)) return text;
    if (!this.#gaps && INPUT_GAPS.test(text)) return null;
    if (spellsNothing(text)) return composed(text);
    if (/[\d０-９]/.test(text)) return numberIn(text, this) ?? parseDate(text, this.#dates) ?? composed(text);
    if (/^(?:true|false)$/i.test(text)) return text.length === 'true'.length;
    return composed(text);
  }
}

/** Whether at least half of a column's values are words. Such a column has no say in how the file spells the others. */
export function holdsText(sample: readonly string[], options: ReadOptions): boolean {
  const cells = new CellReader({ missing: options.missing, decimal: '.' }, [], ',');
  const values = sample.map((cell) => (LIKE_A_NUMBER.test(cell) || parseBothWays(cell) ? 0 : cells.value(cell)));
  const words = values.filter((value) => typeof value === 'string').length;
  return words > 0 && 2 * words >= values.filter((value) => value !== null).length;
}

/** A cell without its padding, and without the quotes that padding hid from the parser. */
export function clean(cell: string): string {
  const text = cell.trim();
  return cell[0] === ' ' && /^"[^"]*"$/.test(text) ? text.slice(1, -1).trim() : text;
}

/** Text that looks the same is the same: accents are composed, and no-break spaces are spaces. */
export function composed(text: string): string {
  return !isAscii(text) ? text.normalize().replaceAll('\u00a0', ' ') : text;
}

/** A copy to keep: a slice of a block would hold the whole block in memory. */
export function detach(text: string): string {
  return structuredClone(text);
}

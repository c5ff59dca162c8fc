import { InputError } from '../../src/errors.ts';
import { losesDigits } from '../../src/features/values/numbers.ts';
import { type CellReader, clean, holdsText, LIKE_A_NUMBER, composed, type Value } from './cells.ts';
import { fold } from './columns.ts';
import { quote } from './errors.ts';
import { Spellings } from './spellings.ts';
import type { ReadOptions } from './types.ts';

const LONGEST_CATEGORY = 60;
const WITH_UNIT = /^(-?\d[\d.,]*) ?([\p{L}°/]{1,5})$/u;

/** Reads the cells of one input. */
export class InputColumn {
  readonly name: string;
  readonly isString: boolean;
  readonly #cells: CellReader;
  readonly #onNote: ReadOptions['onNote'];
  readonly #spellings: Spellings | undefined;
  /** Whether text here would be a surprise that the user has not yet heard of. */
  #expectsNumbers: boolean;
  /** Undefined for a column that was empty in the sample, until it has had text. */
  #holdsText: boolean | undefined;

  constructor(name: string, sample: readonly string[], cells: CellReader, options: ReadOptions) {
    this.name = name;
    this.#cells = cells;
    this.isString = options.strings?.includes(name) ?? false;
    this.#onNote = options.onNote;
    const filled = sample.filter((cell) => !cells.isGap(cell));
    this.#spellings = options.exactSpelling ? undefined : new Spellings(name, filled, options.onNote);
    const numeric = filled.filter((cell) => LIKE_A_NUMBER.test(cell));
    this.#expectsNumbers = !this.isString && numeric.length > filled.length / 2;
    if (filled.length > 0) this.#holdsText = !this.#expectsNumbers && holdsText(filled, options);
    const serial =
      this.#expectsNumbers &&
      options.known?.includes(`${name}.weekday`) &&
      numeric.find((cell) => /^[\d.]+$/.test(cell) && !/\..*\./.test(cell));
    if (serial) {
      throw new InputError(
        `the model learned dates in ${quote(name)}, but here it holds numbers such as ${serial}. Save them as dates`,
      );
    }
  }

  /** The quick way through for most numbers. */
  plainNumber(cell: string): number | undefined {
    return this.isString ? undefined : this.#cells.plainNumber(cell);
  }

  /** `line` is for the note on the first text in a column of numbers. */
  read(cell: string, line: number): Value {
    const value = this.plainNumber(cell) ?? this.#type(clean(cell), line);
    if (typeof value !== 'string' || value.length > LONGEST_CATEGORY) return value;
    return this.#spellings?.usual(value, line) ?? value;
  }

  #type(text: string, line: number): Value {
    // pandas writes the code 12 as 12.0 once its column has a gap.
    if (this.isString) return this.#cells.isGap(text) ? null : composed(text).replace(/^(-?\d+)\.0$/, '$1');
    let value: Value;
    try {
      value = this.#cells.value(this.#withoutOwnUnit(text), this.#holdsText);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`in column ${quote(this.name)}, ${error.message}`, { cause: error });
    }
    if (typeof value !== 'string' || losesDigits(value)) return value;
    this.#holdsText ??= true;
    if (this.#expectsNumbers) {
      this.#expectsNumbers = false;
      this.#onNote?.(
        `line ${line}: ${quote(text)} in column ${quote(this.name)} is not a number. Such cells are read as categories, ` +
          'and the numbers as numbers (--categorical makes them all categories)',
      );
    }
    return value;
  }

  /** "12 kg" is 12 in a column named weight_kg. Anywhere else, the next cell might be in grams. */
  #withoutOwnUnit(text: string): string {
    const match = WITH_UNIT.exec(text);
    const lastWord = match && /[\s_([]([^\s_([]+?)[)\]]?$/.exec(this.name)?.[1];
    return match && lastWord && fold(lastWord) === fold(match[2]) ? match[1] : text;
  }
}

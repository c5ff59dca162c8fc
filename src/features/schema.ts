import { hashText } from '../random.ts';
import { check } from '../snapshot/checks.ts';
import type { EncoderModel } from '../snapshot/feature-schemas.ts';
import { type Field, hashName, nameOfKey, starred } from './fields.ts';
import { Reading } from './readings.ts';

type Saved = EncoderModel['schema'];

/** A column with so many common values before its first number is one of categories, some of which are digits. */
const FEWEST_CATEGORIES = 3;
const PART_OF_DATE = /\.(?:timeOfDay|weekday)$/;

/**
 * The columns met so far, and the inputs that they give: one for a column's numbers, and an indicator for each of its
 * common category values. Both lists only grow.
 */
export class Schema {
  readonly keys: string[] = [];
  /** For each column, the input that it reads. Another reading of an input has a column of its own, under the same name. */
  readonly names: string[] = [];
  readonly hashes: number[] = [];
  /** The number of columns after each record that brought new ones. */
  readonly cohorts: number[] = [];
  /** For each input, its column, and the hash from which its random weights are drawn. */
  readonly columnOf: number[] = [];
  readonly identities: number[] = [];
  /** For each column, its numeric input or -1, and how many indicators it has. */
  readonly numericInput: number[] = [];
  readonly indicators: number[] = [];
  indicatorCount = 0;
  /** How many of the first cohort's columns came as numbers. They are the first inputs. */
  firstNumbers = 0;
  /** The columns of a model of format 1: how many there were, and whether each held strings. */
  format1: Saved['format1'] = { columns: 0, literal: new Uint8Array(0) };
  /** Rises whenever a column's numbers are to be read in another way. */
  revision = 0;
  /** By key, with a star for a position in a list. */
  readonly foundReadings = new Map<string, number>();
  readonly #patterns: string[] = [];
  readonly #readings: number[] = [];
  readonly #categorical = new Set<number>();
  readonly #columns = new Map<string, number>();
  readonly #takenHashes = new Set<number>();

  get inputCount(): number {
    return this.columnOf.length;
  }

  get inputNames(): string[] {
    return [...new Set(this.names)];
  }

  /** The names, among the first columns, that records have: not other readings, nor what a date is turned into. */
  givenNames(columns: number): string[] {
    const isOfDate = (key: string): boolean =>
      PART_OF_DATE.test(key) && this.#columns.has(key.replace(PART_OF_DATE, ''));
    return [...new Set(this.names.slice(0, columns))].filter((key) => !isOfDate(key));
  }

  columnNamed(key: string): number {
    return this.#columns.get(key) ?? -1;
  }

  /** The field's column, or -1 while it has none. */
  columnFor(field: Field): number {
    if (field.column >= 0) return field.column;
    field.column = this.columnNamed(field.key);
    if (field.column >= 0) field.hash = this.hashes[field.column];
    return field.column;
  }

  readingsOf(column: number): number {
    return column < 0 ? 0 : this.#readings[column];
  }

  /** Whether trees and crosses read the column as categories, although it has had numbers. */
  isCategorical(column: number): boolean {
    return this.#categorical.has(column);
  }

  /** Says how a column is to be read too. What holds for one position in a nested list holds for all, and for later ones. */
  addReadings(key: string, readings: number): void {
    const pattern = starred(key);
    const known = this.foundReadings.get(pattern) ?? 0;
    if ((readings & ~known) === 0) return;
    this.foundReadings.set(pattern, known | readings);
    this.#patterns.forEach((own, column) => (this.#readings[column] |= own === pattern ? readings : 0));
    this.revision++;
  }

  addColumns(names: readonly string[]): void {
    for (const name of names) {
      this.#columns.set(name, this.keys.push(name) - 1);
      this.names.push(nameOfKey(name));
      this.#patterns.push(starred(name));
      this.#readings.push(this.foundReadings.get(starred(name)) ?? 0);
      const usual = hashName(name);
      const hash = this.#takenHashes.has(usual) ? hashText(name, 1) : usual;
      this.#takenHashes.add(hash);
      this.hashes.push(hash);
      this.numericInput.push(-1);
      this.indicators.push(0);
    }
    if (names.length > 0) this.cohorts.push(this.names.length);
  }

  /** The identity of a numeric input is its name's hash, and that of an indicator is its token's. */
  addInput(column: number, identity: number): number {
    if (identity === this.hashes[column]) {
      this.numericInput[column] = this.inputCount;
      this.revision++;
      if (this.indicators[column] >= FEWEST_CATEGORIES) {
        this.#categorical.add(column);
        this.#readings[column] |= Reading.Code;
      }
    } else {
      this.indicators[column]++;
      this.indicatorCount++;
    }
    this.identities.push(identity);
    return this.columnOf.push(column) - 1;
  }

  save(): Saved {
    const [cohorts, columnOf, identities] = [this.cohorts, this.columnOf, this.identities].map((list) =>
      Int32Array.from(list),
    );
    const { firstNumbers, format1 } = this;
    const readings = Int32Array.from(this.#patterns, (pattern) => this.foundReadings.get(pattern) ?? 0);
    return { names: this.keys.slice(), firstNumbers, cohorts, columnOf, identities, readings, format1 };
  }

  load({ names, firstNumbers, cohorts, columnOf, identities, readings, format1 }: Saved): void {
    const ascends = cohorts.every((end, i) => end > (cohorts[i - 1] ?? 0)) && (cohorts.at(-1) ?? 0) === names.length;
    check(ascends && new Set(names).size === names.length, 'the columns do not agree with their cohorts');
    const hasColumns = columnOf.every((column) => column >= 0 && column < names.length);
    check(hasColumns && identities.length === columnOf.length, 'the inputs do not agree with their columns');
    const areFirst = columnOf.subarray(0, firstNumbers).every((column) => column < cohorts[0]);
    check(areFirst && firstNumbers <= columnOf.length, 'the first numbers are not among the first columns');
    const areOld = format1.columns <= names.length && format1.literal.length === format1.columns;
    check(areOld && readings.length === names.length, 'the readings do not agree with the columns');
    this.firstNumbers = firstNumbers;
    this.format1 = format1;
    readings.forEach((bits, column) => this.addReadings(names[column], bits));
    for (const end of cohorts) this.addColumns(names.slice(this.names.length, end));
    columnOf.forEach((column, input) => this.addInput(column, identities[input]));
  }
}

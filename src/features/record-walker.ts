import { InputError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { type ColumnRoles, type Field, FieldTree } from './fields.ts';
import { type Others, Recurring } from './flat-rows.ts';
import { Unreadable } from './values/instances.ts';
import { losesDigits } from './values/numbers.ts';
import { checkCount, checkDepth, isList, openRecord, plainParts, plainValue, refusal } from './values/plain.ts';
import { isBareWord, plainText, spelledValue, spellsNothing } from './values/strings.ts';
import { DAY, parseBothWays } from './values/times.ts';
import type { PlainRecord } from './values/wrappers.ts';
import { isText } from './words.ts';

const LONGEST_REMEMBERED = 60;

/** Receives a record's values, gaps left out. */
export interface ValueSink {
  /** Takes the numbers of the fields that have an input. It must not grow during a walk. */
  readonly raw?: { values: Float64Array };
  number(field: Field, value: number): void;
  /** `isText` says that the value goes to `text` too. `hash` is its `hashText` under the field's, if known. */
  category(field: Field, value: string, isText: boolean, hash?: number): void;
  text(field: Field, value: string): void;
  /** Takes a value that is both, in place of the two. */
  phrase?(field: Field, value: string): void;
  /** Takes a date whole, in place of its number and its parts. */
  date?(field: Field): void;
}

/** The row that starts at `offset` among many. */
export interface FlatRow {
  fields: readonly Field[];
  values: Float64Array;
  others: Others | undefined;
  offset: number;
}

/** Checks a record against the limits and hands its values to a sink. */
export class RecordWalker {
  readonly #fields: FieldTree;
  readonly #sink: ValueSink;
  /** The numbers of the records in lists, by the field that gathers them. */
  readonly #pools = new Map<Field, number[]>();
  #values = 0;
  #characters = 0;

  constructor(fields: ColumnRoles | FieldTree, sink: ValueSink) {
    this.#fields = fields instanceof FieldTree ? fields : new FieldTree(fields);
    this.#sink = sink;
  }

  walk(features: unknown): void {
    const root = this.#fields.root();
    const record = openRecord(features, root.hasParts);
    this.#begin();
    if (isList(record)) this.#list(root, record, 0);
    else this.#record(root, record, 0);
    if (this.#pools.size > 0) this.#summarisePools();
  }

  /** The fields of a flat row, given their names or, as for a plain array, their number. */
  flatFields(columns: number | readonly string[]): Field[] {
    const root = this.#fields.root();
    const length = typeof columns === 'number' ? columns : columns.length;
    checkCount(length);
    return Array.from({ length }, (_, i) => this.#fields.child(root, typeof columns === 'number' ? i : columns[i], i));
  }

  walkFlat({ fields, values, others, offset }: FlatRow): void {
    this.#begin();
    for (let i = 0; i < fields.length; i++) {
      const field = fields[i];
      const other = others?.[offset + i];
      if (other === undefined) this.number(field, values[offset + i]);
      else if (field.role === 'ignore') continue;
      else if (other instanceof Recurring) this.#recurring(field, other);
      else this.#plain(field, other, 0);
    }
  }

  number(field: Field, value: number): void {
    if (!Number.isFinite(value)) return;
    if (field.role === 'ignore') return;
    if (field.role !== 'auto') return this.#words(field, String(value), false);
    this.#sink.number(field, value);
    if (field.pooled && !this.#pools.get(field.pooled)?.push(value)) this.#pools.set(field.pooled, [value]);
  }

  /** The time of day and the weekday, in UTC so that every machine reads them alike. */
  partsOfTime(field: Field, time: number): void {
    const days = Math.floor(time / DAY);
    this.number(this.#fields.child(field, 'timeOfDay', 0), time - days * DAY);
    const weekday = this.#fields.child(field, 'weekday', 1);
    // 1970 began on a Thursday.
    if (weekday.role !== 'ignore') this.#words(weekday, String(((days % 7) + 11) % 7), false);
  }

  #begin(): void {
    this.#values = 0;
    this.#characters = 0;
    if (this.#pools.size > 0) this.#pools.clear();
  }

  #record(parent: Field, record: PlainRecord, depth: number): void {
    const { lastKeys, lastChildren } = parent;
    const numbers = this.#sink.raw?.values;
    let position = 0;
    for (const key in record) {
      const value = record[key];
      const field = lastKeys[position] === key ? lastChildren[position] : this.#fields.child(parent, key, position);
      if (++position > LIMITS.values) break;
      if (typeof value === 'number') this.#number(field, value, numbers);
      else if (value === null || value === undefined || field.role === 'ignore') continue;
      else if (typeof value === 'string') this.#string(field, value, field);
      else this.#plain(field, plainFor(field, value), depth);
    }
    checkCount((this.#values += position));
  }

  #list(parent: Field, list: ArrayLike<unknown>, depth: number): void {
    const numbers = this.#sink.raw?.values;
    checkCount((this.#values += list.length));
    for (let i = 0; i < list.length; i++) {
      const item = this.#fields.child(parent, i, i);
      if (item.role === 'ignore') continue;
      const value = typeof list[i] === 'number' ? list[i] : plainFor(item, list[i]);
      // Words in a nested array are tags, whose order means nothing.
      const hasTags = depth > 0 && (typeof value === 'string' || parent.role !== 'auto');
      const field = hasTags && parent.role !== 'auto' && typeof value !== 'object' ? parent : item;
      if (typeof value === 'number') this.#number(field, value, numbers);
      else if (typeof value === 'string') this.#string(field, value, hasTags ? parent : field);
      else this.#plain(field, value, depth);
    }
  }

  #number(field: Field, value: number, numbers: Float64Array | undefined): void {
    if (numbers && field.input >= 0 && !field.pooled && Number.isFinite(value)) numbers[field.input] = value;
    else this.number(field, value);
  }

  #plain(field: Field, value: unknown, depth: number): void {
    if (value === null || value === undefined) return;
    if (typeof value === 'string') this.#string(field, value, field);
    else if (typeof value === 'boolean') this.#words(field, value ? 'true' : 'false', false);
    else if (typeof value === 'number') this.number(field, value);
    else if (value instanceof Date) this.#date(field, value);
    else if (value instanceof Unreadable) throw refusal(field.name, value);
    else {
      checkDepth(depth + 1);
      if (isList(value as object)) this.#list(field, value as unknown[], depth + 1);
      else this.#record(field, value as PlainRecord, depth + 1);
    }
  }

  #recurring(field: Field, known: Recurring): void {
    const { text } = known;
    if (known.field === field) return this.#sink.category(field, text, false, known.hash);
    this.#string(field, text, field);
    if (field.role === 'text' || field.column < 0) return;
    if (isBareWord(text) || field.plainStrings?.get(text) === false) known.settle(field);
  }

  /** A number or a time goes to `field`, and words go to `home`, which for a tag is its list. */
  #string(field: Field, given: string, home: Field): void {
    this.#countText(home, given.length);
    const isTag = home !== field;
    if (isBareWord(given)) return this.#words(home, given, isTag);
    const wasText = given.length <= LONGEST_REMEMBERED ? field.plainStrings?.get(given) : undefined;
    if (wasText !== undefined) return this.#words(home, given, isTag || wasText);
    const text = plainText(given);
    // One character may stand for a whole phrase.
    if (!home.isLiteral) this.#countText(home, Math.max(0, text.length - given.length));
    const value = field.role === 'auto' && !spellsNothing(text) ? this.#spelled(field, text) : text;
    if (home.isLiteral) this.#literal(home, given, value, isTag);
    else if (value) this.#words(home, value, isTag || isText(value));
    if (value && value === given && !home.isLiteral && given.length <= LONGEST_REMEMBERED)
      this.#fields.remember(field, given, isText);
  }

  #countText(field: Field, characters: number): void {
    this.#characters += characters;
    if (this.#characters <= LIMITS.textLength) return;
    throw new InputError(`the record has more than ${LIMITS.textLength} characters of text, at "${field.name}"`);
  }

  /** Reads the number or time that a text spells, or else gives it back. */
  #spelled(field: Field, text: string): string | undefined {
    const value = spelledValue(text);
    if (typeof value === 'number') {
      this.number(field, value);
      if (losesDigits(text)) this.#sink.category(this.#fields.codeOf(field), text, false);
    } else if (typeof value === 'object') this.#date(field, value);
    else if (!this.#dateInEitherOrder(field, value)) return value;
    return undefined;
  }

  /** One string cannot show whether 01/02/2024 is in January or February, so the learner gets both. */
  #dateInEitherOrder(field: Field, text: string): boolean {
    const { dmy, mdy } = parseBothWays(text) ?? {};
    if (!dmy && !mdy) return false;
    // To a sink that takes dates whole, this is not yet one.
    if (this.#sink.date) this.#words(field, text, true);
    if (dmy) this.#date(this.#fields.alternative(field, 'dmy'), dmy);
    if (mdy) this.#date(this.#fields.alternative(field, 'mdy'), mdy);
    return true;
  }

  /** Keeps the reading that a model of format 1 has weights for, and puts the text that it overlooked beside it. */
  #literal(field: Field, given: string, value: string | undefined, isTag: boolean): void {
    const wasText = isTag || given.includes(' ');
    if (given !== '') this.#words(field, given, wasText);
    if (!wasText && value && field.role === 'auto' && isText(value)) {
      this.#sink.text(this.#fields.alternative(field, 'text'), value);
    }
  }

  /** A list's strings are read as words too, since like words they are many and each is rare. */
  #words(field: Field, value: string, hasWords: boolean): void {
    for (let to: Field | undefined = field; to; to = to.pooled) {
      const asText = field.role === 'text' || (field.role === 'auto' && (hasWords || to !== field));
      if (asText && field.role === 'auto' && this.#sink.phrase) this.#sink.phrase(to, value);
      else {
        if (field.role !== 'text') this.#sink.category(to, value, asText);
        if (asText) this.#sink.text(to, value);
      }
    }
  }

  #summarisePools(): void {
    for (const [field, numbers] of this.#pools) {
      const sorted = Float64Array.from(numbers).sort();
      this.number(this.#fields.child(field, 'min', 0), sorted[0]);
      this.number(this.#fields.child(field, 'max', 1), sorted[sorted.length - 1]);
      this.number(
        this.#fields.child(field, 'sum', 2),
        sorted.reduce((sum, number) => sum + number),
      );
    }
  }

  #date(field: Field, date: Date): void {
    const time = date.getTime();
    if (Number.isNaN(time)) return;
    if (this.#sink.date) return this.#sink.date(field);
    this.number(field, time);
    if (field.role === 'auto') this.partsOfTime(field, time);
  }
}

function plainFor(field: Field, value: unknown): unknown {
  return field.hasParts ? plainParts(value) : plainValue(value);
}

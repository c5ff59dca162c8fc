import { Kind, Observation } from '../health/observation.ts';
import { hashText } from '../random.ts';
import type { Field, FieldTree } from './fields.ts';
import { Reading } from './readings.ts';
import { RecordWalker, type ValueSink } from './record-walker.ts';
import type { Schema } from './schema.ts';
import { unixUnit } from './values/times.ts';
import type { Vocabulary } from './vocabulary.ts';

/** Only a model's first columns are observed, and only so many of a record's unknown names. */
export const MOST_OBSERVED = 1024;
const MOST_UNKNOWN = 256;
const SENTENCE = /\s\S+\s+\S+\s+\S/;

/** Hands a record's values to a walker. */
export type Walk = (walker: RecordWalker) => void;

/** Reads a record for what kind of value each input has, and changes nothing in the model. */
export class Observer implements ValueSink {
  readonly #walker: RecordWalker;
  readonly #schema: Schema;
  readonly #vocabulary: Vocabulary;
  #seen = new Observation();
  #unknown = 0;

  constructor(fields: FieldTree, schema: Schema, vocabulary: Vocabulary) {
    this.#walker = new RecordWalker(fields, this);
    this.#schema = schema;
    this.#vocabulary = vocabulary;
  }

  observe(walk: Walk, into: Observation): void {
    this.#seen = into;
    this.#unknown = into.length = 0;
    walk(this.#walker);
  }

  number(field: Field, value: number): void {
    if (!this.#wants(field)) return;
    const isTime = this.#schema.readingsOf(field.column) & Reading.Time && unixUnit(value) > 0;
    this.#add(field, isTime ? Kind.UnixTime : Kind.Number, value);
  }

  date(field: Field): void {
    if (this.#wants(field)) this.#add(field, Kind.Date, 0);
  }

  category(field: Field, value: string, isText: boolean): void {
    if (isText || !this.#wants(field)) return;
    const hash = hashText(value, field.hash);
    this.#add(field, this.#vocabulary.slotOf(hash) < 0 ? Kind.NewCategory : Kind.Category, hash >>> 8);
  }

  text(field: Field, value: string): void {
    if (!this.#wants(field)) return;
    this.#add(field, SENTENCE.test(value) ? Kind.Sentence : Kind.Text, hashText(value, field.hash) >>> 8);
  }

  #wants(field: Field): boolean {
    if (field.isAlternative) return false;
    const column = this.#schema.columnFor(field);
    return column < 0 ? this.#unknown++ < MOST_UNKNOWN : column < MOST_OBSERVED;
  }

  /** Of a field's several values, as in a list of tags, the one that is kept does not depend on their order. */
  #add(field: Field, kind: Kind, value: number): void {
    const seen = this.#seen;
    const { inputs, kinds, values } = seen;
    const isRepeat = field.entry < seen.length && inputs[field.entry] === field.key;
    if (isRepeat && (kinds[field.entry] - kind || values[field.entry] - value) <= 0) return;
    if (!isRepeat) field.entry = seen.length++;
    inputs[field.entry] = field.key;
    kinds[field.entry] = kind;
    values[field.entry] = value;
  }
}

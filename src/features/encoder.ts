import type { Arena, Table } from '../kernels/arena.ts';
import { LIMITS } from '../limits.ts';
import { hashText, mix } from '../random.ts';
import type { EncoderModel, EncoderTrainer } from '../snapshot/feature-schemas.ts';
import { Codes } from './codes.ts';
import { type ColumnRoles, type Field, FieldTree, nameOfKey } from './fields.ts';
import type { Others } from './flat-rows.ts';
import { Grams } from './grams.ts';
import { Indicators } from './indicators.ts';
import { InputWatch } from './input-watch.ts';
import type { Walk } from './observer.ts';
import { checkPackedRow, packRow, unpackRow } from './packed-row.ts';
import { NUMBER_READINGS, Reading } from './readings.ts';
import { type FlatRow, RecordWalker, type ValueSink } from './record-walker.ts';
import { Scaler } from './scaler.ts';
import { Schema } from './schema.ts';
import { Tokens } from './tokens.ts';
import { unixUnit } from './values/times.ts';
import { WordHasher } from './word-hasher.ts';

/** Past this many columns, a new name must come twice, so that one-off keys do not fill the schema. */
const FREELY_ADMITTED = 256;
const NO_FIELDS: readonly Field[] = [];

interface Text {
  field: Field;
  value: string;
  isCategory: boolean;
}

function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function compareTexts(a: Text, b: Text): number {
  return a.field.hash - b.field.hash || compareText(a.value, b.value);
}

function compareFields(a: Field, b: Field): number {
  return compareText(a.folded, b.folded) || compareText(a.key, b.key);
}

/**
 * Reads a record into scaled inputs and token slots. Reading changes nothing; `learn` then takes in what was new about
 * the record. No result depends on the order of a record's keys.
 */
export class Encoder implements ValueSink {
  readonly schema = new Schema();
  readonly tokens: Tokens;
  readonly grams: Grams;
  readonly codes: Codes;
  /** The scaled inputs of the record last read. */
  readonly inputs: Table;
  readonly scaler: Scaler;
  readonly raw: Table<Float64Array>;
  readonly indicators: Indicators;
  readonly watch: InputWatch;
  readonly #fields: FieldTree;
  readonly #walker: RecordWalker;
  readonly #words: WordHasher;
  /** They wait for the end of the walk, since the tables for their words may have to grow. */
  readonly #texts: Text[] = [];
  /** The record in hand, or the flat row if that has fields. */
  #record: unknown;
  readonly #flat: FlatRow = { fields: NO_FIELDS, values: new Float64Array(0), others: undefined, offset: 0 };
  readonly #walk: Walk = (walker) => {
    if (this.#flat.fields === NO_FIELDS) walker.walk(this.#record);
    else walker.walkFlat(this.#flat);
  };
  /** The values of the last record that have no input yet; NaN stands for a string. */
  readonly #unplaced: { field: Field; value: number }[] = [];

  constructor(arena: Arena, roles: ColumnRoles) {
    this.scaler = new Scaler(arena);
    this.raw = this.scaler.raw;
    this.#fields = new FieldTree(roles);
    this.#walker = new RecordWalker(this.#fields, this);
    this.tokens = new Tokens(arena);
    this.indicators = new Indicators(this.schema, this.tokens, this.scaler);
    this.grams = new Grams(arena);
    this.#words = new WordHasher(arena, this.tokens.words, this.grams);
    this.codes = new Codes(arena, this.scaler.struct);
    this.inputs = this.scaler.scaled;
    this.watch = new InputWatch(arena, this.#fields, this.schema, this.tokens.vocabulary);
  }

  read(features: unknown): void {
    this.#record = features;
    this.#flat.fields = NO_FIELDS;
    this.#read();
  }

  flatFields(columns: number | readonly string[]): Field[] {
    return this.#walker.flatFields(columns);
  }

  readFlat(fields: readonly Field[], values: Float64Array, offset: number, others?: Others): void {
    this.#flat.others = others;
    this.#flat.fields = fields;
    this.#flat.values = values;
    this.#flat.offset = offset;
    this.#read();
  }

  /** Takes note that the record last read is learned as this class. What it shows counts from the next record. */
  study(label: number, isBatch: boolean = false): void {
    const { revision } = this.schema;
    this.watch.study(this.#walk, label, isBatch);
    if (this.schema.revision !== revision) this.#fields.forget();
  }

  /** Whether the last record has tokens, or values that have no input yet. */
  get hasNews(): boolean {
    return this.tokens.any || this.#unplaced.length > 0;
  }

  /** Takes in the last record's new names and tokens. New inputs count from the next record. */
  admit(): void {
    if (this.#unplaced.length > 0) this.#place();
    if (!this.tokens.any) return;
    this.tokens.learn();
    this.indicators.add();
  }

  /** As `admit`, and takes in the numbers' scales, which the online row cycle does for itself. */
  learn(): void {
    this.admit();
    this.scaler.observe();
  }

  /** The record in hand, to keep and `unpack` later. */
  pack(): Int32Array {
    return packRow(this);
  }

  /** Makes a packed record the one in hand, on today's scales. It brings nothing to admit. */
  unpack(row: Int32Array): void {
    this.#begin();
    unpackRow(this, row);
    this.scaler.scale();
  }

  /** Throws unless a stored row fits this encoder's inputs and tokens. */
  checkPacked(row: Int32Array): void {
    checkPackedRow(this, row);
  }

  saveModel(): EncoderModel {
    const { schema, scaler, tokens } = this;
    const vocabulary = tokens.vocabulary.saveModel();
    return { schema: schema.save(), scales: scaler.saveModel(), vocabulary, profile: this.watch.profile() };
  }

  loadModel({ schema, scales, vocabulary, profile }: EncoderModel): void {
    this.schema.load(schema);
    const { names, format1 } = schema;
    this.#fields.keepReadings(
      names.slice(0, format1.columns),
      names.filter((_, column) => format1.literal[column]),
    );
    this.watch.loadProfile(profile);
    this.codes.resize(this.schema);
    this.scaler.resize(this.schema.inputCount);
    this.scaler.loadModel(scales);
    this.tokens.vocabulary.loadModel(vocabulary, this.schema);
  }

  saveTrainer(): EncoderTrainer {
    const vocabulary = this.tokens.vocabulary.saveTrainer();
    return { version: 1, scales: this.scaler.saveTrainer(), vocabulary, ...this.watch.save() };
  }

  loadTrainer({ scales, vocabulary, ...watched }: EncoderTrainer): void {
    this.watch.load(watched);
    this.scaler.loadTrainer(scales);
    this.tokens.vocabulary.loadTrainer(vocabulary);
  }

  isIgnored(column: number): boolean {
    return this.#fields.isIgnored(nameOfKey(this.schema.names[column]));
  }

  /** The input that takes the field's numbers, or -1 while it has none or they have other readings too. */
  inputOf(field: Field): number {
    const { schema } = this;
    const column = schema.columnFor(field);
    return (field.input = column < 0 || schema.readingsOf(column) & NUMBER_READINGS ? -1 : schema.numericInput[column]);
  }

  number(field: Field, value: number): void {
    if (this.inputOf(field) >= 0) {
      this.raw.values[field.input] = value;
      return;
    }
    const { schema } = this;
    const { column } = field;
    if (column >= 0 && schema.numericInput[column] >= 0) this.raw.values[schema.numericInput[column]] = value;
    else this.#addUnplaced(field, value);
    const readings = schema.readingsOf(column);
    if (readings & Reading.Code) {
      this.category(schema.isCategorical(column) ? field : this.#fields.codeOf(field), String(value), true);
    }
    const unit = readings & Reading.Time && unixUnit(value);
    if (unit) this.#walker.partsOfTime(this.#fields.alternative(field, 'time'), value * unit);
  }

  category(field: Field, value: string, isText: boolean, knownHash?: number): void {
    const column = this.schema.columnFor(field);
    if (column < 0) this.#addUnplaced(field, NaN);
    const readings = this.schema.readingsOf(column);
    const hash = knownHash ?? hashText(value, field.hash);
    const counts = !(readings & Reading.OneOff) || this.tokens.vocabulary.slotOf(hash) >= 0;
    this.tokens.add(hash, field, counts);
    if (counts) this.codes.addCategory(column, hash);
    if (readings & Reading.Text && !isText && field.role === 'auto') this.text(field, value);
  }

  text(field: Field, value: string): void {
    if (field.role === 'text' && this.schema.columnFor(field) < 0) this.#addUnplaced(field, NaN);
    this.#texts.push({ field, value, isCategory: false });
  }

  phrase(field: Field, value: string): void {
    this.schema.columnFor(field);
    this.#texts.push({ field, value, isCategory: true });
  }

  /** Forgets the last record's strings, as before rows that have none. */
  clearStrings(): void {
    this.tokens.clear();
    this.grams.clear();
    while (this.#texts.length > 0) this.#texts.pop();
    this.codes.clear();
  }

  #begin(): void {
    this.scaler.clear();
    this.clearStrings();
    if (this.#unplaced.length > 0) this.#unplaced.length = 0;
  }

  #read(): void {
    this.#begin();
    this.#walk(this.#walker);
    if (this.#texts.length > 0) this.#readTexts();
    if (this.tokens.any) this.tokens.resolve(this.raw);
    this.scaler.scale();
    this.watch.see(this.#walk);
  }

  /** In an order that does not depend on the record's. */
  #readTexts(): void {
    if (this.#texts.length > 1) this.#texts.sort(compareTexts);
    for (const { field, value, isCategory } of this.#texts) {
      const hash = this.#words.hash(field, value);
      this.tokens.endText(field);
      this.grams.endText(field);
      if (isCategory) this.category(field, value, true, hash);
    }
  }

  /** Until its name has a place, a value counts as tokens: the name, and a number's sign and order of size. */
  #addUnplaced(field: Field, value: number): void {
    this.#unplaced.push({ field, value });
    if (this.#admitsFreely()) return;
    this.tokens.add(field.hash, field, false);
    if (Number.isNaN(value)) return;
    const size = value === 0 ? 0 : 4096 + Math.floor(Math.log2(Math.abs(value)));
    this.tokens.add(mix(field.hash + 1 + Math.sign(value) * 2 * size), field, false);
  }

  #admitsFreely(): boolean {
    return this.schema.names.length < FREELY_ADMITTED;
  }

  #place(): void {
    const { schema } = this;
    const freely = this.#admitsFreely();
    const isFirst = schema.cohorts.length === 0;
    const wanted = this.#unplaced
      .filter(({ field }) => freely || field.column >= 0 || this.tokens.vocabulary.slotOf(field.hash) >= 0)
      .sort((a, b) => compareFields(a.field, b.field));
    const names = new Set(wanted.filter(({ field }) => field.column < 0).map(({ field }) => field.key));
    schema.addColumns([...names].slice(0, LIMITS.inputs - schema.names.length));
    const numbers = wanted.filter(({ field, value }) => this.schema.columnFor(field) >= 0 && !Number.isNaN(value));
    for (const { field } of numbers)
      if (schema.numericInput[field.column] < 0) schema.addInput(field.column, field.hash);
    if (isFirst) schema.firstNumbers = schema.inputCount;
    if (wanted.length > 0) this.codes.resize(schema);
    this.scaler.resize(schema.inputCount);
    for (const { field, value } of numbers) this.raw.values[schema.numericInput[field.column]] = value;
  }
}

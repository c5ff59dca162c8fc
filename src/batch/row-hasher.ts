import type { ColumnRoles, Field } from '../features/fields.ts';
import { IntList } from '../features/int-list.ts';
import { RecordWalker, type ValueSink } from '../features/record-walker.ts';
import { WordHasher } from '../features/word-hasher.ts';
import { Arena } from '../kernels/arena.ts';
import { hashText, mix } from '../random.ts';
import type { RowReader } from './examples.ts';

const float = new Float64Array(1);
const halves = new Int32Array(float.buffer);

/** Hashes the values that a model would read of a row: not its ignored inputs, its gaps or the order of its keys. */
export class RowHasher implements RowReader, ValueSink {
  readonly #walker: RecordWalker;
  readonly #values: number[] = [];
  readonly #words: IntList;
  readonly #hasher: WordHasher;
  #count = 0;

  constructor(roles: ColumnRoles) {
    const arena = new Arena();
    this.#walker = new RecordWalker(roles, this);
    this.#words = new IntList(arena);
    this.#hasher = new WordHasher(arena, this.#words);
  }

  /** A hash of each number, category and word of the row last read. */
  get values(): number[] {
    return this.#values.slice(0, this.#count);
  }

  /** 52 bits for the whole of that row. */
  get key(): number {
    let [low, high] = [0, 0];
    for (let i = 0; i < this.#count; i++) {
      low = (low + this.#values[i]) | 0;
      high = (high + mix(this.#values[i])) | 0;
    }
    return (high >>> 12) * 2 ** 32 + (low >>> 0);
  }

  read(features: unknown): void {
    this.#count = 0;
    this.#walker.walk(features);
  }

  flatFields(columns: number | readonly string[]): Field[] {
    return this.#walker.flatFields(columns);
  }

  readFlat(fields: readonly Field[], values: Float64Array, offset: number): void {
    this.#count = 0;
    this.#walker.walkFlat({ fields, values, others: undefined, offset });
  }

  number(field: Field, value: number): void {
    float[0] = value;
    this.#values[this.#count++] = mix(mix(field.hash ^ halves[0]) ^ halves[1]);
  }

  category(field: Field, value: string): void {
    this.#values[this.#count++] = hashText(value, field.hash);
  }

  text(field: Field, value: string): void {
    this.#words.struct.count = 0;
    this.#hasher.hash(field, value);
    for (const hash of this.#words.view()) this.#values[this.#count++] = hash;
  }
}

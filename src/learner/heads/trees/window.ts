import * as v from 'valibot';
import { type Arena, padded, type Table } from '../../../kernels/arena.ts';
import { BINS, WindowStruct } from '../../../kernels/binary.ts';
import { setFields } from '../../../kernels/struct.ts';
import { indices } from '../../../kernels/table.ts';
import { check, loadTable } from '../../../snapshot/checks.ts';
import { count, floats, integerMatrix, integers } from '../../../snapshot/values.ts';
import type { Tuning } from '../../tuning.ts';

/** A short stream never pays for the whole window. */
const FIRST_ROWS = 1024;

/** A trusted label is held as its complement. */
export const StoredWindow = v.strictObject({ codes: integerMatrix, labels: integers, weights: floats, next: count });
export type StoredWindow = v.InferOutput<typeof StoredWindow>;

function classOf(heldLabel: number): number {
  return Math.max(heldLabel, ~heldLabel);
}

/** The recent rows that trees are grown on. The wider the rows and the more the classes, the fewer it keeps. */
export class RowWindow {
  readonly struct: WindowStruct;
  readonly codes: Table<Int32Array>;
  readonly cuts: Table<Int32Array>;
  readonly cutCounts: Table<Int32Array>;
  readonly #labels: Table<Int32Array>;
  readonly #weights: Table;
  readonly #bins: Table<Int32Array>;
  readonly #logits: Table;
  readonly #tuning: Tuning['window'];

  constructor(arena: Arena, tuning: Tuning['window']) {
    this.#tuning = tuning;
    this.codes = arena.table(Int32Array, 0, 0);
    this.cuts = arena.table(Int32Array, 0, BINS);
    this.cutCounts = arena.table(Int32Array, 1, 0);
    this.#labels = arena.table(Int32Array, 1, 0);
    this.#weights = arena.floats(1, 0);
    this.#bins = arena.table(Int32Array, 0, 0);
    this.#logits = arena.floats(0, 0);
    const { codes, cuts, cutCounts } = this;
    const own = { labels: this.#labels, weights: this.#weights, bins: this.#bins, logits: this.#logits };
    this.struct = arena.struct(WindowStruct, { codes, cuts, cutCounts, ...own });
  }

  resize(columns: number, outputs: number): void {
    const { struct } = this;
    const { mostRows, mostValues } = this.#tuning;
    // In steps, so that each new class does not move every row.
    const capacity = Math.min(mostRows, 1024 * Math.floor(mostValues / (padded(columns) + padded(outputs + 1)) / 1024));
    const size = Math.min(struct.size, capacity);
    setFields(struct, { capacity, size, next: size < capacity ? size : struct.next % capacity });
    this.#reshape(columns);
  }

  makeRoom(): void {
    this.#reshape(this.codes.columns);
  }

  clear(): void {
    setFields(this.struct, { size: 0, next: 0 });
  }

  /** Removes a class's rows, and renumbers the later classes. */
  dropClass(index: number): void {
    const { size, next } = this.struct;
    const { labels, weights } = this.save();
    const rows = indices(size)
      .map((age) => (next + age) % size)
      .filter((row) => classOf(labels[row]) !== index);
    this.codes.load(this.codes.save({ rows }), { rows: indices(rows.length) });
    rows.forEach((row, at) => {
      const label = labels[row];
      this.#labels.values[at] = classOf(label) > index ? label - Math.sign(label) : label;
      this.#weights.values[at] = weights[row];
    });
    setFields(this.struct, { size: rows.length, next: rows.length < this.struct.capacity ? rows.length : 0 });
  }

  /** Sizes the scratch for a round of growth. */
  prepare(outputs: number): void {
    const { rows, columns } = this.codes;
    this.cuts.reshape(columns, BINS);
    this.cutCounts.reshape(1, columns);
    this.#bins.reshape(rows, Math.ceil(columns / Int32Array.BYTES_PER_ELEMENT));
    this.#logits.reshape(rows, outputs);
  }

  save(): StoredWindow {
    const { size, next } = this.struct;
    const [labels, weights] = [this.#labels.values.slice(0, size), this.#weights.values.slice(0, size)];
    return { codes: this.codes.save({ rows: indices(size) }), labels, weights, next };
  }

  load({ codes, labels, weights, next }: StoredWindow, classes: number): void {
    const size = labels.length;
    const { capacity } = this.struct;
    check(size <= capacity && weights.length === size, 'its window has the wrong size');
    check(size < capacity ? next === size : next < Math.max(1, size), 'its window has no such next row');
    const isValid = (label: number, row: number): boolean => classOf(label) < classes && weights[row] > 0;
    check(labels.every(isValid), 'a row of its window has no class or no weight');
    setFields(this.struct, { size, next });
    this.makeRoom();
    loadTable(this.codes, codes, { rows: indices(size) });
    this.#labels.values.set(labels);
    this.#weights.values.set(weights);
  }

  #reshape(columns: number): void {
    const { size, capacity } = this.struct;
    const rows = size < FIRST_ROWS ? Math.min(FIRST_ROWS, capacity) : capacity;
    this.codes.reshape(rows, columns);
    for (const table of [this.#labels, this.#weights]) table.reshape(1, rows);
  }
}

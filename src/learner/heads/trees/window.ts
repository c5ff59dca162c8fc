import * as v from 'valibot';
import { type Arena, type Kernels, padded, type Table } from '../../../kernels/arena.ts';
import { BINS, GAP_CODE, WindowStruct } from '../../../kernels/binary.ts';
import { setFields } from '../../../kernels/struct.ts';
import { indices } from '../../../kernels/table.ts';
import { check, loadTable } from '../../../snapshot/checks.ts';
import { count, floats, integerMatrix, integers } from '../../../snapshot/values.ts';
import type { Tuning } from '../../tuning.ts';
import type { Forest } from './forest.ts';

/** A short stream never pays for the whole window. */
const FIRST_ROWS = 1024;

/** A trusted label is held as its complement. */
export const StoredWindow = v.strictObject({ codes: integerMatrix, labels: integers, weights: floats, next: count });
export type StoredWindow = v.InferOutput<typeof StoredWindow>;

function wordsFor(bytes: number): number {
  return Math.ceil(bytes / Int32Array.BYTES_PER_ELEMENT);
}

function classOf(heldLabel: number): number {
  return Math.max(heldLabel, ~heldLabel);
}

/** The recent rows that trees are grown on. The wider the rows and the more the classes, the fewer it keeps. */
export class RowWindow {
  readonly struct: WindowStruct;
  readonly codes: Table<Int32Array>;
  readonly cuts: Table<Int32Array>;
  readonly cutCounts: Table<Int32Array>;
  readonly #kernels: Kernels;
  readonly #places: Table<Int32Array>;
  readonly #labels: Table<Int32Array>;
  readonly #weights: Table;
  readonly #bins: Table<Int32Array>;
  readonly #logits: Table;
  readonly #tuning: Tuning['window'];

  constructor(arena: Arena, { window, rounds }: Tuning) {
    this.#tuning = window;
    this.#kernels = arena.kernels;
    this.#places = arena.table(Int32Array, 0, wordsFor(rounds.mostTrees + rounds.treesARound));
    this.codes = arena.table(Int32Array, 0, 0);
    this.cuts = arena.table(Int32Array, 0, BINS);
    this.cutCounts = arena.table(Int32Array, 1, 0);
    this.#labels = arena.table(Int32Array, 1, 0);
    this.#weights = arena.floats(1, 0);
    this.#bins = arena.table(Int32Array, 0, 0);
    this.#logits = arena.floats(0, 0);
    const { codes, cuts, cutCounts } = this;
    const own = { labels: this.#labels, weights: this.#weights, bins: this.#bins, logits: this.#logits };
    this.struct = arena.struct(WindowStruct, { codes, cuts, cutCounts, places: this.#places, ...own });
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
    for (const table of [this.codes, this.#places]) table.load(table.save({ rows }), { rows: indices(rows.length) });
    rows.forEach((row, at) => {
      const label = labels[row];
      this.#labels.values[at] = classOf(label) > index ? label - Math.sign(label) : label;
      this.#weights.values[at] = weights[row];
    });
    setFields(this.struct, { size: rows.length, next: rows.length < this.struct.capacity ? rows.length : 0 });
  }

  /** Makes gaps of these columns. Returns whether they held anything. */
  blank(columns: readonly number[]): boolean {
    const part = { rows: indices(columns.length > 0 ? this.struct.size : 0), columns };
    const held = this.codes.save(part);
    if (held.values.every((code) => code === GAP_CODE)) return false;
    held.values.fill(GAP_CODE);
    this.codes.load(held, part);
    return true;
  }

  /** Notes the leaf that each row reaches in a tree, as the `place`th of the forest and its saplings. */
  route(forest: Forest, tree: number, place: number): void {
    this.#kernels.routeRows(
      this.#places.handle,
      place,
      this.codes.handle,
      this.struct.size,
      forest.struct.handle,
      tree,
    );
  }

  /** Forgets the rows' leaves in the oldest trees. */
  dropTrees(count: number): void {
    const { values, stride } = this.#places;
    const bytes = new Uint8Array(
      values.buffer,
      values.byteOffset,
      this.struct.size * stride * values.BYTES_PER_ELEMENT,
    );
    bytes.copyWithin(0, count);
  }

  /** Sizes the scratch for a round of growth. */
  prepare(outputs: number): void {
    const { rows, columns } = this.codes;
    this.cuts.reshape(columns, BINS);
    this.cutCounts.reshape(1, columns);
    this.#bins.reshape(rows, wordsFor(columns));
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
    this.#places.reshape(rows, this.#places.columns);
    for (const table of [this.#labels, this.#weights]) table.reshape(1, rows);
  }
}

import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { BankStruct } from '../kernels/binary.ts';
import { statefulFields } from '../kernels/struct.ts';
import { Part } from '../snapshot/state.ts';

export interface HeadSettings {
  /** The feature row, and the first of the bank's lanes. */
  row: Table;
  lane: number;
  /** The L2 penalty, against a loss of unit curvature: 2/(Cλa²). */
  ridge: number;
  batchSize: number;
  momentum: number;
}

/** Resizes a table with `heads` rows for each output. From one score for two classes, it makes two. */
export function resizeOutputs(table: Table, heads: number, outputs: number, columns: number): void {
  const mirrored = table.rows === heads && outputs > 1;
  table.reshape(heads * outputs, columns);
  if (!mirrored) return;
  for (let head = 0; head < heads; head++) table.row(heads + head).set(table.row(head).map((weight) => -weight));
}

/** One linear head or four on a feature row, which learn by mini-batch NAG. Subclasses choose the step. */
export abstract class BatchedHeads extends Part {
  readonly struct: BankStruct;
  /** The NAG look-ahead point: a row for each output and head, output by output. */
  readonly weights: Table;
  readonly heads: number;
  readonly settings: HeadSettings;
  protected readonly kernels: Kernels;
  protected readonly batch;
  /** A row for each head. */
  protected readonly gradients: Table;

  /** `shapes` has each head's multiple of the loss's shape. */
  constructor(arena: Arena, settings: HeadSettings, shapes: readonly number[]) {
    super();
    const { row, lane } = settings;
    const heads = shapes.length;
    const weights = arena.floats(0, 0);
    const tables = { weights, rows: arena.floats(1, 0), slopes: arena.floats(1, 0), rowWeights: arena.floats(1, 1) };
    const shapeTable = arena.floats(1, 4);
    shapeTable.values.set(shapes);
    this.kernels = arena.kernels;
    this.settings = settings;
    this.heads = heads;
    this.weights = weights;
    this.gradients = arena.floats(heads, 0);
    this.struct = arena.struct(BankStruct, { row, lane, heads, shapes: shapeTable, ...tables });
    this.batch = { ...tables, velocities: arena.floats(0, 0), filled: statefulFields(this.struct, 'size', 'mass') };
  }

  /** Follows the row's width and the number of outputs. */
  resize(outputs: number): void {
    const { weights, velocities, rows, slopes } = this.batch;
    const width = this.settings.row.columns;
    const known = weights.rows / this.heads;
    for (const table of [weights, velocities]) resizeOutputs(table, this.heads, outputs, width);
    // A new class starts from "not this one", not from the undecided score of zero.
    if (outputs > Math.max(known, 2)) {
      for (let head = 1; head <= this.heads; head++) weights.set(weights.rows - head, 0, -1);
    }
    this.gradients.reshape(this.heads, width);
    rows.reshape(rows.rows, width);
    slopes.reshape(slopes.rows, 4 * outputs);
  }

  /** `caution` is what the ridge should be multiplied by, given how noisy the labels look. */
  learnBatch(caution: number): void {
    this.step(caution);
    this.startBatch();
  }

  /** Starts every head from these weights, learned from so many examples. */
  adopt(weights: Float32Array, _examples: number): void {
    const { columns, rows } = this.weights;
    for (let index = 0; index < rows; index++) {
      const from = Math.floor(index / this.heads) * columns;
      this.weights.row(index).set(weights.subarray(from, from + columns));
    }
  }

  protected abstract step(caution: number): void;

  protected abstract nextBatchSize(): number;

  protected startBatch(): void {
    const { rows, slopes, rowWeights } = this.batch;
    const size = this.nextBatchSize();
    rows.reshape(size, rows.columns);
    slopes.reshape(size, slopes.columns);
    rowWeights.reshape(1, size);
    this.struct.size = 0;
    this.struct.mass = 0;
  }

  /** Steps one row of the weights along its head's direction. Momentum carries the rest of `size` into later steps. */
  protected descend(index: number, directions: Table, size: number): void {
    const { momentum } = this.settings;
    const { weights, velocities } = this.batch;
    const step = size * (1 - momentum);
    this.kernels.nesterovStep(weights.handle, velocities.handle, index, directions.handle, step, momentum);
  }
}

import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { loadState, type SavedState, type Stateful, saveState } from '../snapshot/state.ts';
import type { Example } from './example.ts';
import type { LossSettings } from './losses.ts';

export interface HeadSettings {
  loss: LossSettings;
  /** The L2 penalty, against a loss of unit curvature: 2/(Cλa²). */
  ridge: number;
  batchSize: number;
  momentum: number;
}

/** Where a bank of heads reads its features and writes its scores. */
export interface HeadWiring {
  row: Table;
  scores: Table;
  lane: number;
}

/** Gives a table with `heads` rows for each output one more output. From one score for two classes, it makes two. */
export function addOutputRows(table: Table, heads: number, outputs: number): void {
  const mirrored = table.rows === heads && outputs > 1;
  table.reshape(heads * outputs, table.columns);
  if (!mirrored) return;
  for (let head = 0; head < heads; head++) table.row(heads + head).set(table.row(head).map((weight) => -weight));
}

/** Up to four linear heads on one feature row, which learn by mini-batch NAG. Subclasses choose the step. */
export abstract class BatchedHeads implements Stateful<SavedState> {
  /** The NAG look-ahead point: a row for each output and head, output by output. */
  readonly weights: Table;
  readonly heads: number;
  readonly wiring: HeadWiring;
  protected readonly kernels: Kernels;
  protected readonly settings: HeadSettings;
  protected readonly batch;
  /** Row 0 holds the gradient, then the direction of the step. */
  protected readonly work: Table;
  protected readonly velocities: Table;
  readonly #shapes: Table;

  constructor(arena: Arena, wiring: HeadWiring, settings: HeadSettings, shapes: readonly number[]) {
    this.kernels = arena.kernels;
    this.wiring = wiring;
    this.settings = settings;
    this.heads = shapes.length;
    this.weights = arena.floats(0, 0);
    this.velocities = arena.floats(0, 0);
    this.work = arena.floats(2, 0);
    this.#shapes = arena.floats(1, 4);
    this.#shapes.values.set(shapes.map((multiple) => multiple * settings.loss.a));
    this.batch = {
      rows: arena.floats(1, 0),
      slopes: arena.floats(1, 0),
      weights: arena.floats(1, 1),
      size: 0,
      mass: 0,
    };
  }

  /** Follows the row's width and the number of outputs. */
  resize(outputs: number): void {
    const width = this.wiring.row.columns;
    const known = this.weights.rows / this.heads;
    for (const table of [this.weights, this.velocities]) {
      addOutputRows(table.reshape(table.rows, width), this.heads, outputs);
    }
    // A new class starts from "not this one", not from the undecided score of zero.
    if (outputs > Math.max(known, 2)) {
      for (let head = 1; head <= this.heads; head++) this.weights.set(this.weights.rows - head, 0, -1);
    }
    const { rows, slopes } = this.batch;
    this.work.reshape(2, width);
    rows.reshape(rows.rows, width);
    slopes.reshape(slopes.rows, 4 * outputs);
  }

  score(): void {
    const { row, scores, lane } = this.wiring;
    this.kernels.scoreHeads(scores.handle, lane, row.handle, this.weights.handle, this.heads);
  }

  /** Adds the row just scored to the batch, and steps when that is full. */
  learn({ label, weight, doubt }: Example): void {
    const { batch, kernels } = this;
    const { row, scores, lane } = this.wiring;
    const { kind, epsilon, oneSided } = this.settings.loss;
    kernels.storeRow(batch.rows.handle, batch.size, row.handle, 1);
    // biome-ignore format: one kernel call
    kernels.storeSlopes(
      batch.slopes.handle, batch.size, scores.handle, lane, label, weight, kind, this.#shapes.handle, doubt, epsilon, oneSided,
    );
    batch.weights.values[batch.size++] = weight;
    batch.mass += weight;
    if (batch.size < batch.rows.rows) return;
    this.step();
    this.startBatch();
  }

  save(): SavedState {
    return { ...saveState({ weights: this.weights, velocities: this.velocities }), batch: saveState(this.batch) };
  }

  load(saved: SavedState): void {
    loadState({ weights: this.weights, velocities: this.velocities }, saved);
    loadState(this.batch, saved.batch as SavedState);
  }

  protected abstract step(): void;

  protected abstract nextBatchSize(): number;

  protected startBatch(): void {
    const { batch } = this;
    const size = this.nextBatchSize();
    batch.rows.reshape(size, batch.rows.columns);
    batch.slopes.reshape(size, batch.slopes.columns);
    batch.weights.reshape(1, size);
    batch.size = 0;
    batch.mass = 0;
  }

  /** Puts the gradient for one row of the weights into `work`. */
  protected gradient(index: number, decay: number): void {
    const column = 4 * Math.floor(index / this.heads) + (index % this.heads);
    const { rows, slopes } = this.batch;
    this.kernels.batchGradient(this.work.handle, rows.handle, slopes.handle, column, this.weights.handle, index, decay);
  }

  /** Steps one row of the weights along `work`. Momentum carries the rest of `size` into later steps. */
  protected descend(index: number, size: number): void {
    const { momentum } = this.settings;
    const { weights, velocities, work } = this;
    this.kernels.nesterovStep(weights.handle, velocities.handle, index, work.handle, size * (1 - momentum), momentum);
  }
}

import type { Arena, Kernels, SavedTable, Table } from '../kernels/arena.ts';
import type { Stateful } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';
import type { Example } from './example.ts';
import type { LossSettings } from './losses.ts';

export interface SparseWiring {
  /** Token slots, or inputs of which those from column `from` on are read. */
  source: Table<Int32Array> | Table;
  from: number;
  scores: Table;
  lane: number;
  baseLane: number;
}

/** A linear correction to a slow head, from tokens or from the inputs that have no direct link. */
export class SparseHead implements Stateful<SavedTable> {
  /** A row for each slot: its precision, then its weight for each output. */
  readonly weights: Table;
  readonly wiring: SparseWiring;
  readonly #kernels: Kernels;
  readonly #loss: LossSettings;
  readonly #ridge: number;
  readonly #readsTokens: boolean;
  readonly #work: Table;

  constructor(arena: Arena, wiring: SparseWiring, loss: LossSettings, ridge: number) {
    this.#kernels = arena.kernels;
    this.wiring = wiring;
    this.#loss = loss;
    this.#ridge = ridge;
    this.#readsTokens = wiring.source.values instanceof Int32Array;
    this.weights = arena.floats(0, 1);
    this.#work = arena.floats(1, 1);
  }

  resize(slots: number, outputs: number): void {
    const { weights } = this;
    const mirrored = weights.columns === 2 && outputs > 1;
    weights.reshape(slots, 1 + outputs);
    this.#work.reshape(1, 1 + outputs);
    if (mirrored) for (let slot = 0; slot < slots; slot++) weights.set(slot, 2, -weights.get(slot, 1));
  }

  forget(slot: number): void {
    this.weights.values.fill(0, slot * this.weights.stride, (slot + 1) * this.weights.stride);
  }

  score(count: number): void {
    const { source, from, scores, lane, baseLane } = this.wiring;
    // biome-ignore format: one kernel call
    this.#kernels.scoreSparse(
      scores.handle, lane, baseLane, this.weights.handle, this.#readsTokens, source.handle, from, count, this.#work.handle,
    );
  }

  learn({ label, weight, doubt }: Example, count: number): void {
    const { source, from, scores, lane } = this.wiring;
    const { kind, a, epsilon, oneSided } = this.#loss;
    // biome-ignore format: one kernel call
    this.#kernels.learnSparse(
      this.weights.handle, scores.handle, lane, this.#readsTokens, source.handle, from, count, this.#work.handle,
      label, weight, this.#ridge, TUNE.sparseWindow, kind, a * doubt, epsilon, oneSided,
    );
  }

  save(): SavedTable {
    return this.weights.save();
  }

  load(saved: SavedTable): void {
    this.weights.load(saved);
  }
}

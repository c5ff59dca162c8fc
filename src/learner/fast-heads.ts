import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { loadState, type SavedState, type Stateful, saveState } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';
import { addOutputRows, type HeadWiring } from './batched-heads.ts';
import type { Example } from './example.ts';
import type { LossSettings } from './losses.ts';

const LEAK_EVERY = 64;

/**
 * Four heads with short memories, for streams whose neighbouring rows are alike: a leaking correction to a slow head,
 * a head that fits each row at once, and two averages of the latest labels.
 */
export class FastHeads implements Stateful<SavedState> {
  /** Two rows for each output: the correction, then the head of its own. */
  readonly weights: Table;
  readonly #kernels: Kernels;
  readonly #wiring: HeadWiring;
  readonly #baseLane: number;
  readonly #loss: LossSettings;
  readonly #settings: Table;
  readonly #state;
  #rowLength = 1;

  constructor(arena: Arena, wiring: HeadWiring, baseLane: number, loss: LossSettings) {
    this.#kernels = arena.kernels;
    this.#wiring = wiring;
    this.#baseLane = baseLane;
    this.#loss = loss;
    this.weights = arena.floats(0, 0);
    this.#state = { weights: this.weights, averages: arena.floats(0, 4), rows: 0 };
    this.#settings = arena.floats(2, 4);
    this.#settings.row(0).set([TUNE.fshape0 * loss.a, TUNE.fshape1 * loss.a]);
    this.#settings.row(1).set([TUNE.frate0, TUNE.frate1, TUNE.frate2, TUNE.frate3]);
  }

  resize(outputs: number): void {
    const { averages } = this.#state;
    const known = averages.rows;
    addOutputRows(this.weights.reshape(this.weights.rows, this.#wiring.row.columns), 2, outputs);
    addOutputRows(averages, 1, outputs);
    if (outputs <= Math.max(known, 2)) return;
    this.weights.set(2 * outputs - 1, 0, -1);
    averages.row(outputs - 1).fill(-1);
  }

  score(): void {
    const { row, scores, lane } = this.#wiring;
    const { weights, averages } = this.#state;
    this.#rowLength = this.#kernels.scoreFast(
      scores.handle,
      lane,
      this.#baseLane,
      row.handle,
      weights.handle,
      averages.handle,
    );
  }

  learn({ label, weight, doubt }: Example): void {
    const { row, scores, lane } = this.#wiring;
    const { weights, averages } = this.#state;
    const { kind, epsilon, oneSided } = this.#loss;
    // biome-ignore format: one kernel call
    this.#kernels.learnFast(
      weights.handle, averages.handle, scores.handle, lane, row.handle, this.#rowLength, label, weight,
      kind, this.#settings.handle, doubt, epsilon, oneSided,
    );
    if (++this.#state.rows % LEAK_EVERY === 0) {
      this.#kernels.leakFast(weights.handle, 1 - LEAK_EVERY * TUNE.leak0, 1 - LEAK_EVERY * TUNE.leak1);
    }
  }

  /** The correction was to a slow head that has been replaced. */
  dropCorrection(): void {
    for (let index = 0; index < this.weights.rows; index += 2) this.weights.row(index).fill(0);
  }

  save(): SavedState {
    return saveState(this.#state);
  }

  load(saved: SavedState): void {
    loadState(this.#state, saved);
  }
}

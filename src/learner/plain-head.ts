import type { Arena } from '../kernels/arena.ts';
import { loadState, type SavedState } from '../snapshot/state.ts';
import { BatchedHeads, type HeadSettings, type HeadWiring } from './batched-heads.ts';

/** The step halves over this many batches, and goes on as 1/t down to the floor. */
const HALVING = 1000;
const FLOOR = 0.1;
const FIRST_STEP = 6;

/**
 * The single head of H-RVFL (Akhtar et al., Algorithm 1): NAG on ½‖β‖² + (C/2)ΣL over each mini-batch. The paper's step
 * dies within 15 updates, so this one falls as 1/t to a floor, in units of the batch's curvature.
 */
export class PlainHead extends BatchedHeads {
  readonly #state = { steps: 0 };

  constructor(arena: Arena, wiring: HeadWiring, settings: HeadSettings) {
    super(arena, wiring, settings, [1]);
  }

  override save(): SavedState {
    return { ...super.save(), ...this.#state };
  }

  override load(saved: SavedState): void {
    super.load(saved);
    loadState(this.#state, saved);
  }

  protected step(): void {
    const { ridge } = this.settings;
    const trace = this.kernels.batchTrace(this.batch.rows.handle, this.batch.weights.handle);
    // One row is all of its batch's curvature; in a large batch, the steepest direction has only a part of the trace.
    const first = Math.min(FIRST_STEP, Math.sqrt(this.batch.size));
    const size = (first * Math.max(FLOOR, 1 / (1 + this.#state.steps++ / HALVING))) / (trace + first * ridge);
    for (let output = 0; output < this.weights.rows; output++) {
      this.gradient(output, ridge);
      this.descend(output, size);
    }
  }

  protected nextBatchSize(): number {
    return Math.min(this.settings.batchSize, 1 + (this.#state.steps >> 3));
  }
}

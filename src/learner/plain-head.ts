import type { Arena } from '../kernels/arena.ts';
import { BatchedHeads, type HeadSettings } from './batched-heads.ts';

/** The step halves over this many batches, and goes on as 1/t down to the floor. */
const HALVING = 1000;
const FLOOR = 0.1;
const FIRST_STEP = 6;

/**
 * The single head of H-RVFL (Akhtar et al., Algorithm 1): NAG on ½‖β‖² + (C/2)ΣL over each mini-batch. The paper's step
 * dies within 15 updates, so this one falls as 1/t to a floor, in units of the batch's curvature.
 */
export class PlainHead extends BatchedHeads {
  protected readonly state;

  constructor(arena: Arena, settings: HeadSettings) {
    super(arena, settings, [1]);
    this.state = { steps: 0, ...this.batch };
  }

  override adopt(weights: Float32Array, examples: number): void {
    super.adopt(weights, examples);
    this.state.steps = examples;
    this.startBatch();
  }

  protected step(): void {
    const { kernels, struct, gradients } = this;
    const { ridge } = this.settings;
    // One row is all of its batch's curvature; in a large batch, the steepest direction has only a part of the trace.
    const first = Math.min(FIRST_STEP, Math.sqrt(struct.size));
    const decay = Math.max(FLOOR, 1 / (1 + this.state.steps++ / HALVING));
    const size = (first * decay) / (kernels.batchTrace(struct.handle) + first * ridge);
    for (let output = 0; output < this.weights.rows; output++) {
      kernels.batchGradients(gradients.handle, struct.handle, output, ridge);
      this.descend(output, gradients, size);
    }
  }

  protected nextBatchSize(): number {
    return Math.min(this.settings.batchSize, 1 + Math.floor(this.state.steps / 8));
  }
}

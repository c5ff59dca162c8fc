import * as v from 'valibot';
import { count } from '../../snapshot/values.ts';
import { BankModel, BatchedHeads, BatchTrainer } from './batched-heads.ts';
import { type FittedWeights, type HeadContext, lanePrior } from './head.ts';

const Trainer = v.strictObject({ version: v.literal(1), batch: BatchTrainer, steps: count });
type Trainer = v.InferOutput<typeof Trainer>;

/**
 * The single head of H-RVFL (Akhtar et al., Algorithm 1): NAG on ½‖β‖² + (C/2)ΣL over each mini-batch. The paper's step
 * dies within 15 updates, so this one falls as 1/t to a floor, in units of the batch's curvature.
 */
export class PlainHead extends BatchedHeads<Trainer> {
  readonly schemas = { model: BankModel, trainer: Trainer };
  #steps = 0;

  constructor(context: HeadContext, layer: number) {
    const { plainMean, plainLow } = context.tuning.priors;
    const prior = lanePrior(context.tuning, plainMean, plainLow);
    super(context, layer, 'plain', [{ name: 'plain', shape: 1, prior }]);
  }

  override adopt(fitted: FittedWeights): Record<string, number> {
    this.#steps = fitted.examples;
    this.startBatch();
    return super.adopt(fitted);
  }

  saveTrainer(): Trainer {
    return { version: 1, batch: this.saveBatch(), steps: this.#steps };
  }

  loadTrainer({ batch, steps }: Trainer): void {
    this.loadBatch(batch);
    this.#steps = steps;
  }

  protected step(): boolean {
    const { kernels, struct, gradients, ridge } = this;
    const { firstStep, floor, halving } = this.context.tuning.plain;
    // One row is all of its batch's curvature; in a large batch, the steepest direction has only a part of the trace.
    const first = Math.min(firstStep, Math.sqrt(struct.size));
    const decay = Math.max(floor, 1 / (1 + this.#steps++ / halving));
    const size = (first * decay) / (kernels.batchTrace(struct.handle) + first * ridge);
    for (let output = 0; output < this.weights.rows; output++) {
      kernels.batchGradients(gradients.handle, struct.handle, output, ridge);
      this.descend(output, gradients, size);
    }
    return true;
  }

  protected nextBatchSize(): number {
    const { options, tuning } = this.context;
    return Math.min(options.batchSize, 1 + Math.floor(this.#steps / tuning.plain.stepsPerRow));
  }
}

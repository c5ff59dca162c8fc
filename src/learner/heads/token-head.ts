import { SlowLane, SparseStruct } from '../../kernels/binary.ts';
import type { Attribution } from '../attribution.ts';
import type { BatchedHeads } from './batched-heads.ts';
import type { FittedWeights, HeadContext } from './head.ts';
import { SparseHead } from './sparse-head.ts';

/** A weight for each category value and word of the vocabulary. */
export class TokenHead extends SparseHead {
  constructor(context: HeadContext, base: BatchedHeads) {
    const { arena, encoder, tuning } = context;
    const struct = arena.struct(SparseStruct, { list: encoder.tokens.list });
    super(context, { name: 'tokens', struct, base, baseLane: SlowLane.Steady, ridge: tuning.sparse.tokenRidge });
    arena.kernels.bindSparse(struct.handle);
  }

  resize(outputs: number): void {
    this.reshape(this.context.encoder.tokens.vocabulary.size, outputs);
  }

  /** Other tokens may have held these slots. */
  admitTokens(slots: readonly number[]): void {
    this.resize(this.weights.columns - 1);
    const { values, stride } = this.weights;
    // For a row this short, a loop is quicker than `fill`.
    for (const slot of slots) for (let at = slot * stride; at < (slot + 1) * stride; at++) values[at] = 0;
  }

  override explain(attribution: Attribution, laneWeights: readonly number[]): void {
    super.explain(attribution, laneWeights);
    attribution.addTokenWeights((slot) => laneWeights[0] * this.slotEffect(attribution, slot));
  }

  adopt({ tokens, scale }: FittedWeights): Record<string, number> {
    return this.adoptWeights(tokens, scale);
  }
}

import { MAX_LINKS } from '../../features/feature-map.ts';
import type { Table } from '../../kernels/arena.ts';
import { IntListStruct, SlowLane, TailStruct } from '../../kernels/binary.ts';
import type { Attribution } from '../attribution.ts';
import type { BatchedHeads } from './batched-heads.ts';
import type { FittedWeights, HeadContext } from './head.ts';
import { SparseHead } from './sparse-head.ts';

/** A weight for each input that has no direct link in the feature row. */
export class TailHead extends SparseHead {
  /** The inputs of the row in hand that are not zero. */
  readonly #slots: Table<Int32Array>;
  readonly #values: Table;

  constructor(context: HeadContext, base: BatchedHeads) {
    const { arena, encoder, tuning } = context;
    const [slots, values] = [arena.table(Int32Array, 1, 0), arena.floats(1, 0)];
    const list = arena.struct(IntListStruct, { values: slots });
    const struct = arena.struct(TailStruct, { list, values, inputs: encoder.inputs, from: MAX_LINKS });
    super(context, { name: 'tail', struct, base, baseLane: SlowLane.Steady, ridge: tuning.sparse.tailRidge });
    this.#slots = slots;
    this.#values = values;
    arena.kernels.bindTail(struct.handle);
  }

  resize(outputs: number): void {
    this.reshape(Math.max(0, this.context.encoder.inputs.columns - MAX_LINKS), outputs);
    for (const table of [this.#slots, this.#values]) table.reshape(1, this.weights.rows);
  }

  override explain(attribution: Attribution, laneWeights: readonly number[]): void {
    super.explain(attribution, laneWeights);
    for (let slot = 0; slot < this.weights.rows; slot++) {
      attribution.inputs[MAX_LINKS + slot] += laneWeights[0] * this.slotEffect(attribution, slot);
    }
  }

  adopt({ tail, scale }: FittedWeights): Record<string, number> {
    return this.adoptWeights(tail, scale);
  }
}

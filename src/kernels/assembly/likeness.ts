// Tells a run of events, whose rows are much like their neighbours, from ordinary rows that were sorted by their labels.
import { copy, squaredDistance } from './linear';
import { addProduct, flush, splat } from './simd';
import { Table } from './table';

export const enum LikenessRow {
  Mean,
  Last,
}

@unmanaged
export class LikenessTuning {
  spreadRate: f32;
  gapRate: f32;
  alikeBelow: f32;
}

@unmanaged
export class Likeness {
  tuning: LikenessTuning;
  inputs: Table;
  rows: Table;
  samples: f64;
  /** Mean squared distances: between any two rows, and between neighbours in a batch. */
  spread: f32;
  gap: f32;

  @inline get isAlike(): bool {
    return this.gap < this.tuning.alikeBelow * this.spread;
  }
}

export function observeSpread(likeness: Likeness): void {
  const inputs = likeness.inputs,
    mean = likeness.rows.row(LikenessRow.Mean),
    rate = max(likeness.tuning.spreadRate, <f32>(1 / ++likeness.samples));
  for (let at: usize = 0; at < inputs.stride; at += 16) {
    const own = v128.load(mean + at);
    v128.store(mean + at, flush(addProduct(own, splat(rate), f32x4.sub(v128.load(inputs.data + at), own))));
  }
  likeness.spread += rate * (<f32>2 * squaredDistance(inputs.data, mean, inputs.stride) + 1e-12 - likeness.spread);
}

/** `follows` says that the row before was observed too. */
export function observeNeighbour(likeness: Likeness, follows: bool): void {
  const inputs = likeness.inputs,
    last = likeness.rows.row(LikenessRow.Last);
  if (follows) {
    const gap = min<f32>(likeness.spread + likeness.spread, squaredDistance(inputs.data, last, inputs.stride));
    likeness.gap += likeness.tuning.gapRate * (gap + 1e-12 - likeness.gap);
  } else if (likeness.gap === 0) likeness.gap = likeness.tuning.alikeBelow * likeness.spread;
  copy(last, inputs.data, inputs.stride);
}

import { addProduct, exp, splat, sumLanes } from './simd';
import { Table } from './table';

/** The two rows of a table that `pullOfLabel` fills, with a column for each output. */
export const enum Pull {
  Slope,
  Curvature,
}

/** A label that surprises a sure head counts for at least this much curvature, per unit of slope. */
const LEAST_CURVATURE: f32 = 0.1;

// @inline
function softmaxInto(out: usize, logits: usize, count: i32): void {
  const bytes = (<usize>count) << 2;
  let top = f32.NEGATIVE_INFINITY;
  for (let at: usize = 0; at < bytes; at += 4) top = select(load<f32>(logits + at), top, load<f32>(logits + at) > top);
  let total = splat(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const inUse = i32x4.lt_s(i32x4(0, 4, 8, 12), i32x4.splat(<i32>(bytes - at)));
    const odds = v128.and(inUse, exp(f32x4.sub(v128.load(logits + at), splat(top))));
    v128.store(out + at, odds);
    total = f32x4.add(total, odds);
  }
  const inverse = splat(1 / sumLanes(total));
  for (let at: usize = 0; at < bytes; at += 16) v128.store(out + at, f32x4.mul(inverse, v128.load(out + at)));
}

/** `kept` and `stray` give the chance of a label from that of its class. Stores the slopes, then `stride` on the curvatures. */
// @inline
function storePulls(out: usize, stride: usize, p: v128, slope: v128, kept: v128, stray: v128, weight: v128): void {
  const given = addProduct(stray, kept, p);
  const moved = f32x4.mul(kept, f32x4.mul(p, f32x4.sub(splat(1), p)));
  const variance = addProduct(splat(1e-9), given, f32x4.sub(splat(1), given));
  const curvature = f32x4.pmax(
    f32x4.mul(moved, f32x4.div(moved, variance)),
    f32x4.mul(splat(LEAST_CURVATURE), f32x4.abs(slope)),
  );
  const inUse = v128.and(weight, f32x4.gt(curvature, splat(1e-8)));
  v128.store(out, f32x4.mul(slope, inUse));
  v128.store(out + stride, f32x4.mul(curvature, inUse));
}

/** The chance that a label is right, where its class has the probability `own`. */
// @inline
function beliefIn(own: v128, doubt: v128): v128 {
  const right = f32x4.mul(f32x4.sub(splat(1), doubt), own);
  return f32x4.div(right, f32x4.add(f32x4.add(right, doubt), splat(1e-20)));
}

/** As `pullOfLabel`, for four rows of two classes at once. Stores a vector of slopes and then one of curvatures. */
// @inline
export function pullOfFour(out: usize, logits: v128, labels: v128, doubts: v128, weights: v128): void {
  const odds = exp(f32x4.neg(logits)),
    first = f32x4.div(splat(1), f32x4.add(splat(1), odds)),
    isFirst = i32x4.eq(labels, i32x4.splat(0));
  const belief = beliefIn(v128.bitselect(first, f32x4.mul(odds, first), isFirst), doubts),
    stray = f32x4.div(doubts, f32x4.add(splat(1), doubts));
  const slope = f32x4.mul(belief, f32x4.sub(v128.and(splat(1), isFirst), first));
  storePulls(out, 16, first, slope, f32x4.sub(splat(1), f32x4.add(stray, stray)), stray, weights);
}

/**
 * The slope and expected curvature of a label's log-likelihood by each logit, times `weight`, in `row` and the next. One
 * column stands for two classes, and its logit is the log-odds of the first. `doubt` is how likely the label is for a member
 * of another class, over how likely it is for one of its own: above zero, it bounds the pull of a label that looks wrong.
 */
export function pullOfLabel(out: Table, row: i32, logits: usize, label: i32, doubt: f32, weight: f32): void {
  const slopes = out.row(row),
    count = out.columns;
  if (count === 1) {
    pullOfFour(slopes, v128.load32_splat(logits), i32x4.splat(label), splat(doubt), f32x4(weight, 0, 0, 0));
    return;
  }
  softmaxInto(slopes, logits, count);
  const belief = beliefIn(v128.load32_splat(slopes + ((<usize>label) << 2)), splat(doubt));
  const spread: f32 = 1 / (1 + doubt * <f32>(count - 1)),
    kept = splat((1 - doubt) * spread),
    stray = splat(doubt * spread);
  for (let at = slopes, first = 0; first < count; at += 16, first += 4) {
    const p = v128.load(at);
    const target = v128.and(splat(1), i32x4.eq(i32x4(0, 1, 2, 3), i32x4.splat(label - first)));
    storePulls(at, out.stride, p, f32x4.mul(belief, f32x4.sub(target, p)), kept, stray, splat(weight));
  }
}

// The steps of growing one tree on the window's residuals, which the host strings together.
import { Forest, LeafField, NODE_BYTES, NodeField, TREE_LEAVES, TREE_NODES } from './forest';
import { addScaled } from './linear';
import { Pull, pullOfFour, pullOfLabel } from './log-loss';
import { unitDraw } from './sampling';
import { addProduct, splat, sumEach, sumLanes } from './simd';
import { Table } from './table';
import { Window } from './window';

/** Splits are chosen for this many sums of the outputs, which with a curvature fill one vector. */
export const FOLDS = 3;

@unmanaged
export class GrowthTuning {
  leaves: i32;
  sampleRows: f32;
  surePull: f32;
  splitRidge: f32;
  jitter: f32;
  step: f32;
  leafVariance: f32;
}

@unmanaged
export class Growth {
  tuning: GrowthTuning;
  window: Window;
  saplings: Forest;
  leastGain: f32;
  nodeRidge: f32;
  /** For each class, the doubt with which its label is taken. */
  doubts: Table;
  /** The columns that this tree may test. */
  columns: Table;
  /** A row of factors for each fold, then one that averages their curvatures. */
  folds: Table;
  /** The addresses of the sampled rows' bins, and for each its folded slopes and curvature. */
  sample: Table;
  pulls: Table;
  sampleSize: i32;
  /** Two rows, of slopes and of curvatures by output: for each row of the window, and summed for each node. */
  rowPulls: Table;
  sums: Table;
  /** Room for MOST_HISTOGRAMS of them. It is zero between trees. */
  histograms: Table;
  draws: u32;

  @inline draw(): f32 {
    return unitDraw(this.draws++);
  }
}

const four = memory.data(32, 16);
const leafSums = memory.data(TREE_LEAVES * 4, 16);

// @inline
function doubtOf(growth: Growth, held: i32): f32 {
  return held < 0 ? 0 : growth.doubts.get(0, held);
}

/** Two classes have one logit, so four rows fill a vector. */
function pullByFours(growth: Growth, from: i32, to: i32): void {
  const window = growth.window,
    doubts = v128.load(growth.doubts.data);
  for (let row = from & ~3; row < to; row += 4) {
    const held = v128.load(window.labels.data + 4 * row),
      isTrusted = i32x4.shr_s(held, 31),
      at = window.logits.row(row),
      out = growth.rowPulls.row(2 * row);
    const doubt = v128.bitselect(
      f32x4.shuffle(doubts, doubts, 0, 0, 0, 0),
      f32x4.shuffle(doubts, doubts, 1, 1, 1, 1),
      i32x4.eq(held, i32x4.splat(0)),
    );
    const logits = f32x4(load<f32>(at), load<f32>(at, 16), load<f32>(at, 32), load<f32>(at, 48));
    const weights = v128.load(window.weights.data + 4 * row);
    pullOfFour(four, logits, v128.xor(held, isTrusted), v128.andnot(doubt, isTrusted), weights);
    for (let i: usize = 0; i < 4; i++) {
      v128.store(out + 32 * i, v128.load32_zero(four + 4 * i));
      v128.store(out + 32 * i, v128.load32_zero(four + 4 * i, 16), 16);
    }
  }
}

/** Works out the pulls of rows `from` to `to` of the window. */
export function pullRows(growth: Growth, from: i32, to: i32): void {
  const window = growth.window;
  if (growth.folds.columns === 1) {
    pullByFours(growth, from, to);
    return;
  }
  for (let row = from; row < to; row++) {
    const held = window.labels.getInt(0, row),
      weight = window.weights.get(0, row);
    pullOfLabel(growth.rowPulls, 2 * row, window.logits.row(row), max(held, ~held), doubtOf(growth, held), weight);
  }
}

// @inline
function fold(folds: Table, slopes: usize): v128 {
  const stride = folds.stride;
  let a = splat(0),
    b = a,
    c = a,
    d = a;
  for (let at = folds.data, end = at + stride; at < end; at += 16, slopes += 16) {
    const slope = v128.load(slopes);
    a = addProduct(a, slope, v128.load(at));
    b = addProduct(b, slope, v128.load(at + stride));
    c = addProduct(c, slope, v128.load(at + 2 * stride));
    d = addProduct(d, v128.load(slopes + stride * Pull.Curvature), v128.load(at + 3 * stride));
  }
  return sumEach(a, b, c, d);
}

// @inline
function lengthOf(pull: v128): f32 {
  return sqrt(sumLanes(f32x4.mul(pull, pull)));
}

/** Takes rows with a chance in proportion to their pull, and weighs them up to match: minimal variance sampling. */
export function sampleRows(growth: Growth): void {
  const size = growth.window.size,
    folds = growth.folds,
    pulls = growth.pulls.data,
    isPair = folds.columns === 1;
  let total: f32 = 1e-20;
  for (let row = 0, at = growth.rowPulls.data; row < size; row++, at += folds.stride * 2) {
    const pull = isPair ? f32x4.shuffle(v128.load(at), v128.load(at, 16), 0, 1, 2, 4) : fold(folds, at);
    v128.store(pulls + ((<usize>row) << 4), pull);
    total += lengthOf(pull);
  }
  const gain = min(growth.tuning.sampleRows / total, 1 / growth.tuning.surePull);
  const bins = growth.window.bins,
    sample = growth.sample.data,
    draws = growth.draws;
  let count = 0;
  for (let row = 0, at = bins.data, stride = bins.stride; row < size; row++, at += stride) {
    const pull = v128.load(pulls + ((<usize>row) << 4)),
      chance = f32x4.pmin(splat(gain * lengthOf(pull) + 1e-12), splat(1));
    store<usize>(sample + 4 * count, at);
    v128.store(pulls + ((<usize>count) << 4), f32x4.div(pull, chance));
    count += <i32>(unitDraw(draws + row) < f32x4.extract_lane(chance, 0));
  }
  growth.draws += size;
  growth.sampleSize = count;
}

/** Replaces a node's slopes by its value: its parent's, plus a ridged Newton step on what that leaves. */
function stepFrom(growth: Growth, node: i32, parent: usize): void {
  const sums = growth.sums,
    own = sums.row(2 * node),
    ridge = splat(growth.nodeRidge);
  for (let at: usize = 0; at < sums.stride; at += 16) {
    const before = parent ? v128.load(parent + at) : splat(0),
      curvature = v128.load(own + sums.stride + at);
    const rest = f32x4.sub(v128.load(own + at), f32x4.mul(curvature, before));
    v128.store(own + at, f32x4.add(before, f32x4.div(rest, f32x4.add(curvature, ridge))));
  }
}

/**
 * Gives a sapling's leaves their first values from the whole window, and adds those to the window's logits. Byte `column`
 * of each row's places holds its leaf.
 */
export function fitLeaves(growth: Growth, tree: i32, nodes: i32, column: i32): void {
  const window = growth.window,
    size = window.size,
    sums = growth.sums,
    leaves = growth.saplings.leaves,
    root = growth.saplings.nodes.row(tree * TREE_NODES),
    stride = sums.stride,
    pair = stride * 2,
    places = window.places.data + column,
    step = window.places.stride;
  for (let node = 0, at = root; node < nodes; node++, at += NODE_BYTES) {
    if (load<i32>(at, 4 * NodeField.Jump) < 0) store<usize>(leafSums + 4 * load<i32>(at), sums.row(2 * node));
  }
  memory.fill(sums.data, 0, pair * nodes);
  for (let row = 0, place = places, pull = growth.rowPulls.data; row < size; row++, place += step) {
    const leaf = <usize>load<u8>(place);
    for (let at = load<usize>(leaf << 2, leafSums), end = at + pair; at < end; at += 32, pull += 32) {
      v128.store(at, f32x4.add(v128.load(at), v128.load(pull)));
      v128.store(at, f32x4.add(v128.load(at, 16), v128.load(pull, 16)), 16);
    }
  }
  for (let node = nodes - 1; node >= 0; node--) {
    const child = node + load<i32>(root + node * NODE_BYTES, 4 * NodeField.Jump) / NODE_BYTES;
    for (let i = 0; child > node && i < 2; i++) addScaled(sums.row(2 * node), sums.row(2 * (child + i)), 1, pair);
  }
  stepFrom(growth, 0, 0);
  for (let node = 0; node < nodes; node++) {
    const at = root + node * NODE_BYTES,
      child = node + load<i32>(at, 4 * NodeField.Jump) / NODE_BYTES;
    for (let i = 0; child > node && i < 2; i++) stepFrom(growth, child + i, sums.row(2 * node));
    if (child > node) continue;
    const leaf = tree * TREE_LEAVES + load<i32>(at);
    addScaled(leaves.row(leaf), sums.row(2 * node), growth.tuning.step, sums.stride);
    leaves.set(leaf, sums.columns + LeafField.Variance, growth.tuning.leafVariance);
  }
  const covers = leaves.row(tree * TREE_LEAVES) + 4 * (sums.columns + LeafField.Cover),
    leafStride = leaves.stride,
    weights = window.weights.data,
    share = splat(growth.tuning.step);
  for (let row = 0, place = places, logits = window.logits.data; row < size; row++, place += step) {
    const leaf = <usize>load<u8>(place),
      cover = covers + leaf * leafStride;
    for (let at = load<usize>(leaf << 2, leafSums), end = at + stride; at < end; at += 16, logits += 16) {
      v128.store(logits, addProduct(v128.load(logits), share, v128.load(at)));
    }
    store<f32>(cover, load<f32>(cover) + load<f32>(weights + 4 * row));
  }
}

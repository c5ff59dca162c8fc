// Chooses a tree's tests, by histograms of a sample of the window, best leaf first.
import { NODE_BYTES, NodeField, TREE_LEAVES, TREE_NODES } from './forest';
import { Growth } from './growth';
import { addScaled } from './linear';
import { splat } from './simd';
import { BINS } from './window';

export const MOST_SPLIT_COLUMNS = 64;
export const MOST_HISTOGRAMS = 32;
/** A node with more rows keeps its histogram, so that its larger child's is the rest of that. */
const KEPT_ABOVE = 96;

/** For each node that may yet be split: its part of the sample, its depth, its best test, and its histogram or 0. */
const enum Plan {
  From = 0,
  To = 4,
  Depth = 8,
  Column = 12,
  Bin = 16,
  Gain = 20,
  Histogram = 24,
}
const PLAN_BYTES = 32;
const plans = memory.data(TREE_NODES * PLAN_BYTES, 16);
/** For each of the tree's columns: which it is, and the byte at which its bins start in a histogram. */
const layout = memory.data(MOST_SPLIT_COLUMNS * 8, 16);
/** Each bin holds three slopes and a curvature. */
let histogramBytes: usize = 0;
/** A bit for each histogram that is not in use, and so is zero. */
let unused: u32 = 0;

function layOut(growth: Growth): void {
  histogramBytes = 0;
  unused = -1;
  for (let i = 0; i < growth.columns.columns; i++) {
    const column = growth.columns.getInt(0, i);
    store<i32>(layout + 8 * i, column);
    store<usize>(layout + 8 * i, histogramBytes, 4);
    histogramBytes += (abs(growth.window.cutCounts.getInt(0, column)) + 1) << 4;
  }
}

// @inline
function firstBytes(growth: Growth): usize {
  return growth.columns.columns > 1 ? load<usize>(layout, 12) : histogramBytes;
}

function discard(growth: Growth, histogram: usize): void {
  memory.fill(histogram, 0, histogramBytes);
  unused |= 1 << (<u32>((histogram - growth.histograms.data) / histogramBytes));
}

/** What Newton steps on the two sides would gain. */
// @inline
function gainOf(left: v128, right: v128, ridge: v128): f32 {
  const a = f32x4.mul(left, left),
    b = f32x4.mul(right, right);
  const squares = f32x4.add(
    f32x4.add(f32x4.shuffle(a, b, 0, 4, 0, 4), f32x4.shuffle(a, b, 1, 5, 1, 5)),
    f32x4.shuffle(a, b, 2, 6, 2, 6),
  );
  const gains = f32x4.div(squares, f32x4.add(f32x4.abs(f32x4.shuffle(left, right, 3, 7, 3, 7)), ridge));
  return f32x4.extract_lane(gains, 0) + f32x4.extract_lane(gains, 1);
}

/** Takes an unused histogram, and sums a part of the sample in it. */
function fillHistogram(growth: Growth, from: i32, to: i32): usize {
  const histogram = growth.histograms.data + histogramBytes * ctz(unused),
    end = layout + ((<usize>growth.columns.columns) << 3),
    sample = growth.sample.data,
    pulls = growth.pulls.data;
  unused &= unused - 1;
  for (let i = from; i < to; i += 2) {
    // Two rows at a time share the look-ups of the layout. An odd one out is paired with nothing.
    const other = min(i + 1, to - 1),
      pull = v128.load(pulls + 16 * i),
      otherPull = other > i ? v128.load(pulls + 16 * other) : splat(0),
      bins = load<usize>(sample + 4 * i),
      otherBins = load<usize>(sample + 4 * other);
    for (let at = layout; at < end; at += 8) {
      const column = load<usize>(at),
        first = histogram + load<usize>(at, 4),
        bin = first + ((<usize>load<u8>(bins + column)) << 4),
        otherBin = first + ((<usize>load<u8>(otherBins + column)) << 4);
      v128.store(bin, f32x4.add(v128.load(bin), pull));
      v128.store(otherBin, f32x4.add(v128.load(otherBin), otherPull));
    }
  }
  return histogram;
}

/** A bit for each bin of the column that holds one of these rows. */
// @inline
function filledBins(growth: Growth, column: usize, from: i32, to: i32): u64 {
  let filled: u64 = 0;
  for (let at = growth.sample.data + 4 * from, end = growth.sample.data + 4 * to; at < end; at += 4) {
    filled |= (<u64>1) << load<u8>(load<usize>(at) + column);
  }
  return filled;
}

/** Finds a node's best test. Most nodes are small, and fill few bins. */
function planNode(growth: Growth, node: i32, from: i32, to: i32, depth: i32, histogram: usize): void {
  const plan = plans + node * PLAN_BYTES,
    tuning = growth.tuning,
    ridge = splat(tuning.splitRidge);
  let total = splat(0);
  for (let at = histogram, end = histogram + firstBytes(growth); at < end; at += 16) {
    total = f32x4.add(total, v128.load(at));
  }
  const unsplit = gainOf(total, splat(0), ridge);
  let best = growth.leastGain;
  for (let i = 0; i < growth.columns.columns; i++) {
    const column = load<i32>(layout + 8 * i),
      cuts = growth.window.cutCounts.getInt(0, column),
      first = histogram + load<usize>(layout + 8 * i, 4),
      carry = i32x4.splat(cuts > 0 ? -1 : 0);
    let side = splat(0),
      top: f32 = 0,
      topAt: usize = 0;
    const filled = to - from < abs(cuts) ? filledBins(growth, column, from, to) : <u64>-1;
    for (let bins = filled & ~((<u64>-1) << abs(cuts)); bins !== 0; bins &= bins - 1) {
      const at = first + ((<usize>ctz(bins)) << 4);
      side = f32x4.add(v128.and(side, carry), v128.load(at));
      const gain = gainOf(side, f32x4.sub(total, side), ridge);
      topAt = select(at, topAt, gain > top);
      top = reinterpret<f32>(select(reinterpret<i32>(gain), reinterpret<i32>(top), gain > top));
    }
    // A random handicap for each column keeps the trees from all being alike.
    const gain = (top - unsplit) * (1 - tuning.jitter * growth.draw());
    if (gain <= best) continue;
    best = gain;
    v128.store(plan, i32x4(from, to, depth, column));
    store<usize>(plan, (topAt - first) >> 4, Plan.Bin);
    store<f32>(plan, gain, Plan.Gain);
  }
  // Two histograms must stay unused, for the children of a node that has kept none.
  if (to - from > KEPT_ABOVE && popcnt(unused) >= 2) store<usize>(plan, histogram, Plan.Histogram);
  else discard(growth, histogram);
}

/** Plans both children of a node whose rows were parted at `middle`. */
function planChildren(growth: Growth, plan: usize, first: i32, middle: i32): void {
  const from = load<i32>(plan, Plan.From),
    to = load<i32>(plan, Plan.To),
    depth = load<i32>(plan, Plan.Depth) + 1,
    kept = load<usize>(plan, Plan.Histogram),
    firstIsSmaller = middle - from < to - middle;
  if (depth >= growth.saplings.depth) return;
  store<usize>(plan, 0, Plan.Histogram);
  const smaller = firstIsSmaller ? fillHistogram(growth, from, middle) : fillHistogram(growth, middle, to);
  let larger = kept;
  if (kept) addScaled(kept, smaller, -1, histogramBytes);
  else larger = firstIsSmaller ? fillHistogram(growth, middle, to) : fillHistogram(growth, from, middle);
  planNode(growth, first, from, middle, depth, firstIsSmaller ? smaller : larger);
  planNode(growth, first + 1, middle, to, depth, firstIsSmaller ? larger : smaller);
}

/** Moves the rows that go to the first child to the front of the node's part, and returns where the others start. */
function partition(growth: Growth, plan: usize, isCategory: bool): i32 {
  const sample = growth.sample.data,
    pulls = growth.pulls.data,
    column = load<usize>(plan, Plan.Column),
    cut = load<i32>(plan, Plan.Bin),
    span: u32 = isCategory ? 0 : BINS,
    low = isCategory ? cut : cut + 1;
  let middle = load<i32>(plan, Plan.From);
  for (let i = middle, to = load<i32>(plan, Plan.To); i < to; i++) {
    const bins = load<usize>(sample + 4 * i),
      bin = <i32>load<u8>(bins + column),
      pull = v128.load(pulls + ((<usize>i) << 4));
    store<usize>(sample + 4 * i, load<usize>(sample + 4 * middle));
    store<usize>(sample + 4 * middle, bins);
    v128.store(pulls + ((<usize>i) << 4), v128.load(pulls + ((<usize>middle) << 4)));
    v128.store(pulls + ((<usize>middle) << 4), pull);
    middle += <i32>(<u32>(bin - low) > span);
  }
  return middle;
}

/** Grows the nodes of a sapling on the sample, and returns how many there are. */
export function splitTree(growth: Growth, tree: i32): i32 {
  const root = growth.saplings.nodes.row(tree * TREE_NODES);
  const leaf = i32x4(0, -1, 0, -NODE_BYTES);
  let count = 1;
  v128.store(root, leaf);
  layOut(growth);
  memory.fill(plans, 0, TREE_NODES * PLAN_BYTES);
  planNode(growth, 0, 0, growth.sampleSize, 0, fillHistogram(growth, 0, growth.sampleSize));
  while (count < 2 * min(TREE_LEAVES, growth.tuning.leaves) - 1) {
    let node = 0;
    // Gains are never negative, so their bits are in the same order.
    for (let other = 0, top = 0; other < count; other++) {
      const gain = load<i32>(plans + other * PLAN_BYTES, Plan.Gain);
      node = select(other, node, gain > top);
      top = max(top, gain);
    }
    const plan = plans + node * PLAN_BYTES;
    if (load<f32>(plan, Plan.Gain) === 0) break;
    store<f32>(plan, 0, Plan.Gain);
    const column = load<i32>(plan, Plan.Column),
      isCategory = growth.window.cutCounts.getInt(0, column) < 0;
    const cut = growth.window.cuts.getInt(column, load<i32>(plan, Plan.Bin)),
      middle = partition(growth, plan, isCategory);
    const low = isCategory ? cut : cut + 1;
    v128.store(root + node * NODE_BYTES, i32x4(low, isCategory ? 0 : ~low, 4 * column, (count - node) * NODE_BYTES));
    v128.store(root + count * NODE_BYTES, leaf);
    v128.store(root + (count + 1) * NODE_BYTES, leaf);
    planChildren(growth, plan, count, middle);
    count += 2;
  }
  for (let plan = plans; plan < plans + count * PLAN_BYTES; plan += PLAN_BYTES) {
    if (load<usize>(plan, Plan.Histogram)) discard(growth, load<usize>(plan, Plan.Histogram));
  }
  for (let at = root, number = 0; at < root + count * NODE_BYTES; at += NODE_BYTES) {
    if (load<i32>(at, 4 * NodeField.Jump) < 0) store<i32>(at, number++);
  }
  return count;
}

import { Forest, reachedNodes, TREE_LEAVES } from './forest';
import { copy } from './linear';
import { addProduct, splat } from './simd';
import { Table } from './table';

/** The bins of one column, in one byte. The last cut is never used, so that a search takes six steps. */
export const BINS = 64;

/** The recent rows on which trees are grown, in a ring. */
@unmanaged
export class Window {
  codes: Table;
  /** One row each. A trusted label is held as its complement. */
  labels: Table;
  weights: Table;
  /** For each row, a byte for each tree and then for each sapling: the leaf that it reaches. */
  places: Table;
  size: i32;
  next: i32;
  /** The rows that it may hold. The host gives it room for them as it fills. */
  capacity: i32;
  /** The rest is scratch for a round of growth. For each column, its cuts or its common categories in rising order. */
  cuts: Table;
  /** For each column, how many cuts it has: negative for categories. */
  cutCounts: Table;
  /** For each row, a byte for each column; and its logits under the trees so far. */
  bins: Table;
  logits: Table;
}

/** Takes in the row that `addTrees` last scored. */
export function keepRow(window: Window, forest: Forest, codes: Table, label: i32, weight: f32): void {
  const at = window.next,
    places = window.places.row(at);
  copy(window.codes.row(at), codes.data, codes.stride);
  for (let tree = 0; tree < forest.trees; tree++) {
    store<u8>(places + tree, load<u32>(load<usize>(reachedNodes + 4 * tree)));
  }
  window.labels.setInt(0, at, label);
  window.weights.set(0, at, weight);
  window.size = max(window.size, at + 1);
  window.next = at + 1 < window.capacity ? at + 1 : 0;
}

/** How many of the cuts are below the code. */
// @inline
function rank(cuts: usize, code: u32): usize {
  let at = cuts;
  at += (<usize>(load<u32>(at, 124) < code)) << 7;
  at += (<usize>(load<u32>(at, 60) < code)) << 6;
  at += (<usize>(load<u32>(at, 28) < code)) << 5;
  at += (<usize>(load<u32>(at, 12) < code)) << 4;
  at += (<usize>(load<u32>(at, 4) < code)) << 3;
  at += (<usize>(load<u32>(at) < code)) << 2;
  return (at - cuts) >> 2;
}

/** Bins rows `from` to `to`, and sets their logits to the bias plus `share` of the trees from `first` on. */
export function prepareRows(
  window: Window,
  from: i32,
  to: i32,
  bias: Table,
  forest: Forest,
  first: i32,
  share: f32,
): void {
  const columns = window.codes.columns,
    leaves = forest.leaves,
    stride = leaves.stride,
    logits = window.logits;
  for (let row = from; row < to; row++) {
    const codes = window.codes.row(row),
      bins = window.bins.row(row),
      places = window.places.row(row);
    for (let column = 0, cuts = window.cuts.data; column < columns; column++, cuts += 4 * BINS) {
      const code = load<u32>(codes + ((<usize>column) << 2)),
        count = window.cutCounts.getInt(0, column),
        bin = abs(count) > 1 ? rank(cuts, code) : <usize>(load<u32>(cuts) < code);
      const isRare = <i32>(count < 0) & <i32>(load<u32>(cuts + (bin << 2)) !== code);
      store<u8>(bins + column, select<usize>(-count, bin, isRare));
    }
    for (let offset: usize = 0; offset < logits.stride; offset += 16) {
      let sum = splat(0),
        tree = leaves.row(first * TREE_LEAVES) + offset;
      for (let at = places + first, end = places + forest.trees; at < end; at++, tree += stride * TREE_LEAVES) {
        sum = f32x4.add(sum, v128.load(tree + <usize>load<u8>(at) * stride));
      }
      v128.store(logits.row(row) + offset, addProduct(v128.load(bias.data + offset), splat(share), sum));
    }
  }
}

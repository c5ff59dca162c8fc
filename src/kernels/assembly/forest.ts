import { Table } from './table';

/**
 * The columns of a node. A row goes to the second child if its code at byte `Column`, less `Low`, is at most `Span`,
 * unsigned: that is "above" for a number and "equal" for a category. `Jump` is the bytes to the first child. A leaf
 * sends every row to itself, and its `Low` is its number.
 */
export const enum NodeField {
  Low,
  Span,
  Column,
  Jump,
}

/** The columns of a leaf after its logits: their variance, and the weight of the rows that it was fitted to. */
export const enum LeafField {
  Variance,
  Cover,
}

export const NODE_BYTES = 16;
export const TREE_LEAVES = 128;
export const TREE_NODES = 256;
export const MOST_TREES = 256;

/** Trees, oldest first, each with room for TREE_NODES nodes and TREE_LEAVES leaves. */
@unmanaged
export class Forest {
  nodes: Table;
  /** A row for each leaf: its logit for each output, then its LeafFields. */
  leaves: Table;
  trees: i32;
  depth: i32;
}

/** The leaves that `addTrees` last reached: the addresses of their nodes, and those of their logits. */
export const reachedNodes = memory.data(MOST_TREES * 4, 16);
export const reached = memory.data(MOST_TREES * 4, 16);

// @inline
export function descend(node: usize, codes: usize): usize {
  const code = load<u32>(codes + load<usize>(node, 4 * NodeField.Column));
  const second = code - load<u32>(node) <= load<u32>(node, 4 * NodeField.Span);
  return node + load<isize>(node, 4 * NodeField.Jump) + <usize>second * NODE_BYTES;
}

/** Takes all the trees down two levels at a time, so that few steps wait for the one before. Adds their leaves to `out`. */
export function addTrees(out: Table, forest: Forest, codes: usize): void {
  const bytes = (<usize>forest.trees) << 2,
    end = reached + bytes,
    stride = forest.leaves.stride;
  for (let at: usize = 0, root = forest.nodes.data; at < bytes; at += 4, root += TREE_NODES * NODE_BYTES) {
    store<usize>(at, descend(descend(root, codes), codes), reachedNodes);
  }
  for (let level = 2; level < forest.depth; level += 2) {
    for (let at: usize = 0; at < bytes; at += 4) {
      store<usize>(at, descend(descend(load<usize>(at, reachedNodes), codes), codes), reachedNodes);
    }
  }
  for (let at: usize = 0, leaves = forest.leaves.data; at < bytes; at += 4, leaves += stride * TREE_LEAVES) {
    store<usize>(at, leaves + load<usize>(load<usize>(at, reachedNodes)) * stride, reached);
  }
  for (let offset: usize = 0; offset < stride; offset += 16) {
    let sum = v128.load(out.data + offset);
    for (let at = reached; at < end; at += 4) sum = f32x4.add(sum, v128.load(load<usize>(at) + offset));
    v128.store(out.data + offset, sum);
  }
}

/** The rows that go down a tree together, so that few steps wait for the one before. */
const ROUTED_ROWS = 64;
const routed = memory.data(ROUTED_ROWS * 4, 16);

/** Takes the first `count` rows of the codes down one tree. Leaves each one's leaf in byte `column` of its row of `out`. */
export function routeRows(out: Table, column: i32, codes: Table, count: i32, forest: Forest, tree: i32): void {
  const root = forest.nodes.row(tree * TREE_NODES),
    stride = codes.stride,
    outStride = out.stride;
  for (let from = 0; from < count; from += ROUTED_ROWS) {
    const end = routed + ((<usize>min(ROUTED_ROWS, count - from)) << 2),
      rows = codes.row(from);
    for (let at = routed, row = rows; at < end; at += 4, row += stride) {
      store<usize>(at, descend(descend(root, row), row));
    }
    for (let level = 2; level < forest.depth; level += 2) {
      for (let at = routed, row = rows; at < end; at += 4, row += stride) {
        store<usize>(at, descend(descend(load<usize>(at), row), row));
      }
    }
    for (let at = routed, place = out.row(from) + column; at < end; at += 4, place += outStride) {
      store<u8>(place, load<u32>(load<usize>(at)));
    }
  }
}

import { descend, Forest, NODE_BYTES, NodeField, TREE_LEAVES, TREE_NODES } from './forest';
import { Table } from './table';

/** For each node of a tree, two float64: the sum of its leaves' logits by their covers, and the sum of those covers. */
const totals = memory.data(TREE_NODES * 16, 16);

// @inline
function meanOf(node: usize): f64 {
  return load<f64>(node, totals) / load<f64>(node + 8, totals);
}

/**
 * Follows a row down one tree, and adds to each tested column `factor` times what that step added to the mean logit of
 * the leaves still within reach: Saabas's method. `effects` is float64.
 */
export function creditColumns(
  effects: Table,
  forest: Forest,
  tree: i32,
  nodes: i32,
  codes: Table,
  output: i32,
  factor: f64,
): void {
  const root = forest.nodes.row(tree * TREE_NODES),
    leaves = forest.leaves,
    // A leaf's cover is its last field.
    covers = leaves.columns - 1;
  for (let at = (nodes - 1) * NODE_BYTES; at >= 0; at -= NODE_BYTES) {
    const child = at + load<i32>(root + at, 4 * NodeField.Jump);
    if (child > at) {
      v128.store(at, f64x2.add(v128.load(child, totals), v128.load(child + NODE_BYTES, totals)), totals);
    } else {
      const leaf = tree * TREE_LEAVES + load<i32>(root + at),
        cover = <f64>leaves.get(leaf, covers) + 1e-9;
      v128.store(at, f64x2(cover * leaves.get(leaf, output), cover), totals);
    }
  }
  for (let node = root, next = descend(node, codes.data); next !== node; next = descend(node, codes.data)) {
    effects.add64(0, load<i32>(node, 4 * NodeField.Column) >> 2, factor * (meanOf(next - root) - meanOf(node - root)));
    node = next;
  }
}

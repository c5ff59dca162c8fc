import * as v from 'valibot';
import type { Arena, Kernels, Table } from '../../../kernels/arena.ts';
import { ForestStruct, LeafField, NODE_BYTES, NodeField, TREE_LEAVES, TREE_NODES } from '../../../kernels/binary.ts';
import { countOf } from '../../../kernels/enums.ts';
import { stepwise } from '../../../kernels/steps.ts';
import { indices } from '../../../kernels/table.ts';
import { outputsFor } from '../../../labels/classes.ts';
import { check, loadTable } from '../../../snapshot/checks.ts';
import { bytes, floatMatrix, floats, integers } from '../../../snapshot/values.ts';
import type { Contrast } from '../../attribution.ts';
import { dropScore, type LeavingClass } from '../outputs.ts';

const NODE = countOf(NodeField);
const CODE_BYTES = Int32Array.BYTES_PER_ELEMENT;
const [LEAF, ABOVE, EQUAL] = [0, 1, 2];
export const DEPTH = 10;

/**
 * How many nodes each tree has, then the nodes, tree by tree. A node's test is 0 for a leaf, 1 for "the column's code is
 * above the cut" and 2 for "equals it". A row that fails goes to the node `children` of its tree, and else to the next.
 * Each leaf, in the order of the nodes, has logits and the weight of the rows that it was fitted to.
 */
export const StoredForest = v.strictObject({
  sizes: integers,
  tests: bytes,
  columns: bytes,
  cuts: integers,
  children: bytes,
  logits: floatMatrix,
  covers: floats,
});
export type StoredForest = v.InferOutput<typeof StoredForest>;

/** From the log-odds of the first of two classes, a table of leaves makes a logit for each. */
export function resizeLeaves(leaves: Table, rows: number, outputs: number): void {
  const known = leaves.columns - countOf(LeafField);
  leaves.reshape(rows, outputs + countOf(LeafField));
  for (let row = 0; known !== outputs && row < rows; row++) {
    const leaf = leaves.row(row);
    leaf.copyWithin(outputs, known, known + countOf(LeafField)).fill(0, known, outputs);
    if (known === 1 && outputs > 1) leaf.set([leaf[0] / 2, -leaf[0] / 2]);
  }
}

export function dropFromLeaves(leaves: Table, leaving: LeavingClass): void {
  const [known, outputs] = [leaves.columns - countOf(LeafField), outputsFor(leaving.of - 1)];
  for (let row = 0; row < leaves.rows; row++) {
    dropScore(leaves.values, row * leaves.stride, 1, leaving, 1);
    leaves.row(row).copyWithin(outputs, known);
  }
  leaves.reshape(leaves.rows, outputs + countOf(LeafField));
}

/** Trees, oldest first. */
export class Forest {
  readonly struct: ForestStruct;
  readonly leaves: Table;
  readonly #kernels: Kernels;
  readonly #effects: Table<Float64Array>;
  readonly #nodes: Table<Int32Array>;
  /** The number of nodes in each tree. */
  #sizes: number[] = [];
  readonly #mostTrees: number;

  constructor(arena: Arena, mostTrees: number) {
    this.#kernels = arena.kernels;
    this.#effects = arena.table(Float64Array, 1, 0);
    this.#mostTrees = mostTrees;
    this.leaves = arena.floats(0, countOf(LeafField));
    this.#nodes = arena.table(Int32Array, 0, NODE);
    this.struct = arena.struct(ForestStruct, { nodes: this.#nodes, leaves: this.leaves, depth: DEPTH });
  }

  get size(): number {
    return this.#sizes.length;
  }

  get outputs(): number {
    return this.leaves.columns - countOf(LeafField);
  }

  resize(outputs: number): void {
    resizeLeaves(this.leaves, this.leaves.rows, outputs);
  }

  clear(): void {
    this.#setSizes([]);
  }

  /** Adds the tree that `grow` makes at the index that it is given, unless that is a single leaf. */
  plant(grow: (index: number) => number): number {
    const sizes = this.#sizes;
    this.#setSizes([...sizes, 1]);
    const nodes = grow(sizes.length);
    this.#setSizes(nodes > 1 ? [...sizes, nodes] : sizes);
    return nodes;
  }

  /** Drops the trees before `first`, shrinks the others' logits to `share`, and adds the saplings. */
  renew(first: number, share: number, saplings: Forest): void {
    const { leaves, outputs } = this;
    const kept = this.size - first;
    for (const table of [this.#nodes, leaves]) {
      const perTree = (table.rows / this.size) * table.stride;
      table.values.copyWithin(0, first * perTree, this.size * perTree);
    }
    for (let at = 0; at < kept * TREE_LEAVES * leaves.stride; at += leaves.stride) {
      for (let output = 0; output < outputs; output++) leaves.values[at + output] *= share;
    }
    this.#setSizes([...this.#sizes.slice(first), ...saplings.#sizes]);
    const append = (table: Table | Table<Int32Array>, from: typeof table, row: number): void =>
      table.values.set(from.values.subarray(0, from.rows * from.stride), row * table.stride);
    append(this.#nodes, saplings.#nodes, kept * TREE_NODES);
    append(leaves, saplings.leaves, kept * TREE_LEAVES);
  }

  /** What each column of the codes adds to the contrast's logits. */
  attribute(codes: Table<Int32Array>, contrast: Contrast): Float64Array {
    const effects = this.#effects.reshape(1, codes.columns);
    effects.clear();
    for (const [output, factor] of contrast) {
      this.#sizes.forEach((nodes, tree) =>
        this.#kernels.creditColumns(effects.handle, this.struct.handle, tree, nodes, codes.handle, output, factor),
      );
    }
    return effects.row(0);
  }

  save(): StoredForest {
    const total = this.#sizes.reduce((sum, size) => sum + size, 0);
    const [tests, columns, children] = indices(3).map(() => new Uint8Array(total));
    const cuts = new Int32Array(total);
    const nodes = this.#nodes.values;
    let at = 0;
    this.#sizes.forEach((size, tree) => {
      for (let node = 0, from = tree * TREE_NODES * NODE; node < size; node++, at++, from += NODE) {
        if (nodes[from + NodeField.Jump] < 0) continue;
        const isEqual = nodes[from + NodeField.Span] === 0;
        tests[at] = isEqual ? EQUAL : ABOVE;
        columns[at] = nodes[from + NodeField.Column] / CODE_BYTES;
        cuts[at] = nodes[from + NodeField.Low] - Number(!isEqual);
        children[at] = node + nodes[from + NodeField.Jump] / NODE_BYTES;
      }
    });
    const logits = this.leaves.save({ rows: this.#leafRows(), columns: indices(this.outputs) });
    const covers = this.saveField(LeafField.Cover);
    return { sizes: Int32Array.from(this.#sizes), tests, columns, cuts, children, logits, covers };
  }

  load({ sizes, tests, columns, cuts, children, logits, covers }: StoredForest, columnCount: number): void {
    const total = sizes.reduce((sum, size) => sum + size, 0);
    const fits =
      sizes.length <= this.#mostTrees && sizes.every((size) => size > 0 && size < TREE_NODES && size % 2 === 1);
    check(
      fits && [tests, columns, cuts, children].every(({ length }) => length === total),
      'a tree has the wrong size',
    );
    this.#setSizes([...sizes]);
    let at = 0;
    const loadTree = (size: number, tree: number): void => {
      const depths = new Uint8Array(size).fill(DEPTH + 1, 1);
      let leaves = 0;
      for (let node = 0; node < size; node++, at++) {
        const [test, column, child] = [tests[at], columns[at], children[at]];
        const low = test === EQUAL ? cuts[at] : cuts[at] + 1;
        const isSplit = (test === ABOVE || test === EQUAL) && child > node && child + 1 < size;
        check(depths[node] <= DEPTH && (test === LEAF || isSplit), 'a tree has a stray node');
        check(column < columnCount, 'a tree reads no column');
        if (isSplit) depths.fill(depths[node] + 1, child, child + 2);
        const fields = isSplit
          ? [low, test === EQUAL ? 0 : ~low, column * CODE_BYTES, (child - node) * NODE_BYTES]
          : [leaves++, -1, 0, -NODE_BYTES];
        this.#nodes.values.set(fields, (tree * TREE_NODES + node) * NODE);
      }
      check(2 * leaves === size + 1, 'a tree has the wrong number of leaves');
    };
    stepwise(
      ...Array.from(sizes, (size, tree) => () => loadTree(size, tree)),
      () => loadTable(this.leaves, logits, { rows: this.#leafRows(), columns: indices(this.outputs) }),
      () => this.loadField(LeafField.Cover, covers),
    );
  }

  saveField(field: number): Float32Array {
    return this.leaves.save({ rows: this.#leafRows(), columns: [this.outputs + field] }).values;
  }

  loadField(field: number, values: Float32Array): void {
    const part = { rows: this.#leafRows(), columns: [this.outputs + field] };
    loadTable(this.leaves, { rows: values.length, columns: 1, values }, part);
  }

  #leafRows(): number[] {
    return this.#sizes.flatMap((size, tree) => indices((size + 1) / 2, tree * TREE_LEAVES));
  }

  #setSizes(sizes: number[]): void {
    this.#sizes = sizes;
    if (sizes.length > 0) {
      this.#nodes.reserve(this.#mostTrees * TREE_NODES);
      this.leaves.reserve(this.#mostTrees * TREE_LEAVES);
    }
    this.#nodes.reshape(sizes.length * TREE_NODES, NODE);
    this.leaves.reshape(sizes.length * TREE_LEAVES, this.leaves.columns);
    this.struct.trees = sizes.length;
  }
}

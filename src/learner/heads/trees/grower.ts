import type { Table } from '../../../kernels/arena.ts';
import {
  BINS,
  FOLDS,
  GrowthStruct,
  GrowthTuningStruct,
  MOST_HISTOGRAMS,
  MOST_SPLIT_COLUMNS,
  Pull,
  SIMD_WIDTH,
  TREE_NODES,
} from '../../../kernels/binary.ts';
import { countOf } from '../../../kernels/enums.ts';
import { setFields } from '../../../kernels/struct.ts';
import { indices } from '../../../kernels/table.ts';
import { seededRandom } from '../../../random.ts';
import type { HeadContext } from '../head.ts';
import { commonCategories, numberCuts } from './cuts.ts';
import { DEPTH, Forest } from './forest.ts';
import type { RowWindow } from './window.ts';

/** Work is counted in about nanoseconds, by a formula, so that its pieces are the same on every machine. */
const WORK_A_PIECE = 1e6;

function* inSlices(rows: number, rowWork: number, work: (from: number, to: number) => void): Generator<number> {
  const slice = Math.ceil(WORK_A_PIECE / 4 / rowWork);
  for (let from = 0; from < rows; from += slice) {
    const to = Math.min(rows, from + slice);
    work(from, to);
    yield (to - from) * rowWork;
  }
}

export interface GrowerParts {
  window: RowWindow;
  forest: Forest;
  bias: Table;
  doubts: Table;
}

/**
 * Runs a round of boosting on the window, a piece at a time. It drops the oldest trees, shrinks the others, and fits new
 * ones to what those leave. A round changes nothing until its last piece, so a restored model can replay one.
 */
export class Grower {
  /** How many pieces of the present round are done. */
  pieces = 0;
  readonly #context: HeadContext;
  readonly #parts: GrowerParts;
  readonly #saplings: Forest;
  readonly #struct: GrowthStruct;
  readonly #tables: Record<'folds' | 'pulls' | 'rowPulls' | 'sums' | 'histograms', Table> &
    Record<'columns' | 'sample', Table<Int32Array>>;
  #round: Generator<number> | undefined;

  constructor(context: HeadContext, parts: GrowerParts) {
    const { arena, tuning } = context;
    this.#context = context;
    this.#parts = parts;
    this.#saplings = new Forest(arena, tuning.rounds.treesARound);
    this.#tables = {
      columns: arena.table(Int32Array, 1, 0),
      sample: arena.table(Int32Array, 1, 0),
      folds: arena.floats(FOLDS + 1, 0),
      pulls: arena.floats(0, SIMD_WIDTH),
      rowPulls: arena.floats(0, 0),
      histograms: arena.floats(0, BINS * SIMD_WIDTH),
      sums: arena.floats(0, 0),
    };
    this.#struct = arena.struct(GrowthStruct, {
      tuning: arena.constants(GrowthTuningStruct, tuning.growth),
      window: parts.window.struct,
      saplings: this.#saplings.struct,
      doubts: parts.doubts,
      ...this.#tables,
    });
  }

  abandon(): void {
    this.#round = undefined;
    this.pieces = 0;
  }

  /** Does the next piece, and returns whether the round is over. */
  advance(seed: number, shortfall: number): boolean {
    this.#round ??= this.#steps(seed, shortfall);
    this.pieces++;
    for (let work = 0; work < WORK_A_PIECE; ) {
      const step = this.#round.next();
      if (step.done) {
        this.abandon();
        return true;
      }
      work += step.value;
    }
    return false;
  }

  /** Yields the work of each step. */
  *#steps(seed: number, shortfall: number): Generator<number> {
    const { arena, tuning } = this.#context;
    const { kernels } = arena;
    const { window, forest, bias } = this.#parts;
    const { mostTrees, treesARound, usualKept, keptPerShortfall, leastKept, mostKept } = tuning.rounds;
    const keptShare = Math.min(mostKept, Math.max(leastKept, usualKept + keptPerShortfall * shortfall));
    const { outputs } = forest;
    const { size } = window.struct;
    const { handle } = this.#struct;
    const random = seededRandom(seed);
    this.#prepare(seed);
    const varying = yield* this.#findCuts(random);
    if (varying.length === 0) return;

    const first = Math.max(0, forest.size + treesARound - mostTrees);
    const rowWork = 6 * window.codes.columns + (forest.size - first) * (1 + outputs / SIMD_WIDTH) + outputs;
    yield* inSlices(size, rowWork, (from, to) =>
      kernels.prepareRows(window.struct.handle, from, to, bias.handle, forest.struct.handle, first, keptShare),
    );
    for (let tree = 0; tree < treesARound; tree++) {
      const columns = this.#choose(varying, random);
      yield* inSlices(size, 6 + 4 * outputs, (from, to) => kernels.pullRows(handle, from, to));
      kernels.sampleRows(handle);
      yield size * (12 + outputs);
      const nodes = this.#saplings.plant((index) => kernels.splitTree(handle, index));
      yield columns * ((DEPTH / 2) * this.#struct.sampleSize + 2 * BINS * nodes);
      if (nodes === 1) break;
      window.route(this.#saplings, tree, forest.size + tree);
      kernels.fitLeaves(handle, tree, nodes, forest.size + tree);
      yield size * (30 + 2 * outputs);
    }
    window.dropTrees(first);
    forest.renew(first, keptShare, this.#saplings);
  }

  #prepare(seed: number): void {
    const { window, forest, doubts } = this.#parts;
    const { leastGain, gainPerDoubt, nodeRidge, ridgePerDoubt } = this.#context.tuning.rounds;
    const doubt = doubts.row(0).reduce((sum, own) => sum + own) / doubts.columns;
    const { sample, pulls, folds, rowPulls, sums, histograms } = this.#tables;
    const { outputs } = forest;
    window.prepare(outputs);
    this.#saplings.clear();
    this.#saplings.resize(outputs);
    sample.reshape(1, window.codes.rows);
    pulls.reshape(window.codes.rows, SIMD_WIDTH);
    folds.reshape(folds.rows, outputs);
    if (rowPulls.columns !== outputs) rowPulls.reshape(0, outputs);
    rowPulls.reshape(countOf(Pull) * window.codes.rows, outputs);
    histograms.reshape(MOST_HISTOGRAMS * Math.min(window.codes.columns, MOST_SPLIT_COLUMNS), histograms.columns);
    sums.reshape(countOf(Pull) * TREE_NODES, outputs);
    setFields(this.#struct, {
      draws: seed,
      leastGain: leastGain + gainPerDoubt * doubt,
      nodeRidge: nodeRidge + ridgePerDoubt * doubt,
    });
  }

  /** Returns the columns that have a cut. */
  *#findCuts(random: () => number): Generator<number, number[]> {
    const { window } = this.#parts;
    const { codes, cuts, cutCounts } = window;
    const { size } = window.struct;
    const count = Math.min(size, this.#context.tuning.rounds.cutRows);
    const rows = indices(count).map((i) => Math.floor(((i + random()) * size) / count));
    const sample = new Uint32Array(count);
    for (let column = 0; column < codes.columns; column++) {
      for (let i = 0; i < count; i++) sample[i] = codes.get(rows[i], column);
      sample.sort();
      const isNumber = this.#context.encoder.codes.isNumber(column);
      const found = isNumber ? numberCuts(sample, random()) : commonCategories(sample);
      cuts.row(column).fill(-1).set(found);
      cutCounts.set(0, column, isNumber ? found.length : -found.length);
      yield 100 * count;
    }
    return indices(codes.columns).filter((column) => cutCounts.get(0, column) !== 0);
  }

  /** Draws a tree's columns, and a random folding of its outputs. Returns how many columns. */
  #choose(varying: readonly number[], random: () => number): number {
    const { columns, folds } = this.#tables;
    const pool = [...varying];
    const count = Math.min(pool.length, MOST_SPLIT_COLUMNS, this.#context.tuning.rounds.columns);
    columns.reshape(1, count);
    for (let i = 0; i < count; i++) columns.set(0, i, pool.splice(Math.floor(random() * pool.length), 1)[0]);
    folds.clear();
    for (let output = 0; output < folds.columns; output++) {
      const fold = folds.columns <= FOLDS ? output : Math.floor(random() * FOLDS);
      folds.set(fold, output, random() < 0.5 ? 1 : -1);
      folds.set(FOLDS, output, 1 / FOLDS);
    }
    return count;
  }
}

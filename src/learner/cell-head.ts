import type { Arena, Table } from '../kernels/arena.ts';
import { CellsStruct } from '../kernels/binary.ts';
import { seededRandom } from '../random.ts';
import { CELL_LANE } from './lanes.ts';
import { SUPPLE } from './slow-heads.ts';
import { SparseHead } from './sparse-head.ts';

const PARTITIONS = 24;
const MOST_VECTORS = 7;
const WEIGHTS = 2 ** 18;
const RIDGE = 5;

/**
 * Local corrections, learned for the cells of random partitions. Many classes share the same few hundred units among
 * many boundaries, so they gain from it; two classes gain too little to pay for it.
 */
export class CellHead extends SparseHead {
  readonly cells: CellsStruct;
  readonly #hasUnits: boolean;

  constructor(arena: Arena, sums: Table, seed: number) {
    const slots = arena.table(Int32Array, 1, PARTITIONS);
    super(arena, { source: slots, from: 0, lane: CELL_LANE, ridge: RIDGE, base: SUPPLE });
    const picks = arena.table(Int32Array, PARTITIONS, 1 + MOST_VECTORS);
    const random = seededRandom(~seed);
    for (let partition = 0; partition < PARTITIONS; partition++) {
      // Coarse and fine partitions in turn, of 12 to 24 signs.
      picks.set(partition, 0, 3 + (partition % 4));
      for (let i = 1; i <= MOST_VECTORS; i++) picks.set(partition, i, 16 * Math.floor((random() * sums.stride) / 4));
    }
    this.#hasUnits = sums.columns > 0;
    this.cells = arena.struct(CellsStruct, { sums, picks, slots });
  }

  /** The slots halve as the classes double, which starts the head afresh but keeps its size level. */
  follow(outputs: number): void {
    const slots = outputs > 2 && this.#hasUnits ? WEIGHTS / 2 ** Math.ceil(Math.log2(Math.max(16, outputs + 1))) : 0;
    if (slots !== this.weights.rows) this.weights.reshape(0, 1);
    this.resize(slots, outputs);
    this.cells.slotCount = slots;
  }
}

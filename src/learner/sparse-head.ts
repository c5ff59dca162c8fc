import type { Arena, Table } from '../kernels/arena.ts';
import { SparseStruct } from '../kernels/binary.ts';
import { Part } from '../snapshot/state.ts';
import { statefulFields } from '../kernels/struct.ts';
import { SLOW_LANE } from './lanes.ts';

/** Adopted weights count as learned from this many rows each. */
const ADOPTED_PRECISION = 10;

export interface SparseSettings {
  /** Token slots, or inputs of which those from column `from` on are read. */
  source: Table<Int32Array> | Table;
  from: number;
  lane: number;
  /** Which slow head it corrects. */
  base: number;
  ridge: number;
}

/** A linear correction to a slow head, from tokens or from the inputs that have no direct link. */
export class SparseHead extends Part {
  readonly struct: SparseStruct;
  /** A row for each slot: its precision, then its weight for each output. */
  readonly weights: Table;
  protected readonly state;
  readonly #work: Table;
  readonly #ridge: number;

  constructor(arena: Arena, { base, ...settings }: SparseSettings) {
    super();
    const readsTokens = settings.source.values instanceof Int32Array;
    this.weights = arena.floats(0, 1);
    this.#ridge = settings.ridge;
    this.#work = arena.floats(1, 1);
    this.struct = arena.struct(SparseStruct, {
      ...settings,
      weights: this.weights,
      readsTokens,
      baseLane: SLOW_LANE + base,
      work: this.#work,
    });
    this.state = { weights: this.weights, ridge: statefulFields(this.struct, 'ridge') };
  }

  resize(slots: number, outputs: number): void {
    const { weights } = this;
    const mirrored = weights.columns === 2 && outputs > 1;
    weights.reshape(slots, 1 + outputs);
    this.#work.reshape(1, 1 + outputs);
    if (mirrored) for (let slot = 0; slot < slots; slot++) weights.set(slot, 2, -weights.get(slot, 1));
  }

  setCaution(caution: number): void {
    this.struct.ridge = this.#ridge * Math.sqrt(caution);
  }

  forget(slot: number): void {
    this.weights.values.fill(0, slot * this.weights.stride, (slot + 1) * this.weights.stride);
  }

  /** Starts from these weights, given output by output. */
  adopt(values: Float32Array): void {
    const { weights } = this;
    for (let slot = 0; slot < weights.rows; slot++) {
      weights.set(slot, 0, ADOPTED_PRECISION);
      for (let output = 1; output < weights.columns; output++)
        weights.set(slot, output, values[(output - 1) * weights.rows + slot]);
    }
  }
}

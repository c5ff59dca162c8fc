import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { ScalingStruct } from '../kernels/binary.ts';
import { statefulFields } from '../kernels/struct.ts';
import { Part, type SavedState } from '../snapshot/state.ts';

// The rows of the statistics table, as in the scaling kernel.
const GAIN = 1;
const COUNT = 4;
const CHANCES = 5;
const ROWS = 7;
const INDICATOR_SIZE = 1.4;

/** Turns a row of raw numbers into inputs of about unit size, from running statistics that shrug off outliers. */
export class Scaler extends Part {
  readonly struct: ScalingStruct;
  protected readonly state;
  /** The row in hand, with NaN for a gap. */
  readonly raw: Table<Float64Array>;
  readonly scaled: Table;
  readonly #statistics: Table<Float64Array>;
  readonly #kernels: Kernels;

  constructor(arena: Arena) {
    super();
    this.#kernels = arena.kernels;
    this.raw = arena.table(Float64Array, 1, 0);
    this.scaled = arena.floats(1, 0);
    this.#statistics = arena.table(Float64Array, ROWS, 0);
    const statistics = this.#statistics;
    this.struct = arena.struct(ScalingStruct, {
      raw: this.raw,
      scaled: this.scaled,
      statistics,
    });
    this.state = { statistics, counts: statefulFields(this.struct, 'records') };
  }

  resize(inputs: number): void {
    const known = this.raw.columns;
    this.raw.reshape(1, inputs).values.fill(NaN, known, inputs);
    this.scaled.reshape(1, inputs);
    this.#statistics.reshape(ROWS, inputs);
  }

  /** An indicator is passed through, so that rare values stay small and are shrunk the most. */
  markIndicator(input: number): void {
    this.#statistics.set(GAIN, input, INDICATOR_SIZE);
    this.#statistics.set(COUNT, input, -1);
  }

  /** The share of records in which an indicator is on; zero for a number. */
  indicatorShare(input: number): number {
    const count = this.#statistics.get(COUNT, input);
    return count < -1 ? (-1 - count) / this.#statistics.get(CHANCES, input) : 0;
  }

  clear(): void {
    this.#kernels.clearRaw(this.raw.handle);
  }

  scale(): void {
    this.#kernels.scaleInputs(this.struct.handle);
  }

  observe(): void {
    this.#kernels.observeInputs(this.struct.handle);
  }

  override load(saved: SavedState): void {
    super.load(saved);
    this.resize(this.#statistics.columns);
  }
}

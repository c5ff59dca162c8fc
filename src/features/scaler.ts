import type { Arena, Kernels, SavedTable, Table } from '../kernels/arena.ts';
import type { Stateful } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';

// The rows of the statistics table, as in the scaling kernel.
const GAIN = 1;
const COUNT = 4;
const ROWS = 7;

/** Turns a row of raw numbers into inputs of about unit size, from running statistics that shrug off outliers. */
export class Scaler implements Stateful<SavedTable> {
  /** The row in hand, with NaN for a gap. */
  readonly raw: Table<Float64Array>;
  readonly scaled: Table;
  readonly #statistics: Table<Float64Array>;
  readonly #kernels: Kernels;

  constructor(arena: Arena) {
    this.#kernels = arena.kernels;
    this.raw = arena.table(Float64Array, 1, 0);
    this.scaled = arena.floats(1, 0);
    this.#statistics = arena.table(Float64Array, ROWS, 0);
  }

  resize(inputs: number): void {
    const known = this.raw.columns;
    this.raw.reshape(1, inputs).values.fill(NaN, known, inputs);
    this.scaled.reshape(1, inputs);
    this.#statistics.reshape(ROWS, inputs);
  }

  /** An indicator is passed through, so that rare values stay small and are shrunk the most. */
  markIndicator(input: number): void {
    this.#statistics.set(GAIN, input, TUNE.indicator);
    this.#statistics.set(COUNT, input, -1);
  }

  clear(): void {
    this.#kernels.clearRaw(this.raw.handle);
  }

  scale(): void {
    this.#kernels.scaleInputs(this.scaled.handle, this.raw.handle, this.#statistics.handle, TUNE.knee, TUNE.limit);
  }

  observe(): void {
    this.#kernels.observeInputs(this.raw.handle, this.#statistics.handle, TUNE.winsor);
  }

  save(): SavedTable {
    return this.#statistics.save();
  }

  load(saved: SavedTable): void {
    this.resize(saved.columns);
    this.#statistics.load(saved);
  }
}

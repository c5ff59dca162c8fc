import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { ScalingStruct, Stat } from '../kernels/binary.ts';
import { countOf } from '../kernels/enums.ts';
import { loadRows, saveRows } from '../snapshot/checks.ts';
import type { EncoderModel, EncoderTrainer } from '../snapshot/feature-schemas.ts';

const MODEL_ROWS = {
  centres: Stat.Centre,
  gains: Stat.Gain,
  offsets: Stat.Offset,
  counts: Stat.Count,
  chances: Stat.Chances,
  courses: Stat.Course,
};
const TRAINER_ROWS = { spreads: Stat.Spread, streaks: Stat.Streak, trends: Stat.Trend };
const INDICATOR_SIZE = 1.4;

/** Turns a row of raw numbers into inputs of about unit size, from running statistics that shrug off outliers. */
export class Scaler {
  readonly struct: ScalingStruct;
  /** The row in hand, with NaN for a gap. */
  readonly raw: Table<Float64Array>;
  readonly scaled: Table;
  readonly #statistics: Table<Float64Array>;
  readonly #kernels: Kernels;

  constructor(arena: Arena) {
    this.#kernels = arena.kernels;
    this.raw = arena.table(Float64Array, 1, 0);
    this.scaled = arena.floats(1, 0);
    this.#statistics = arena.table(Float64Array, countOf(Stat), 0);
    const statistics = this.#statistics;
    this.struct = arena.struct(ScalingStruct, {
      raw: this.raw,
      scaled: this.scaled,
      statistics,
    });
  }

  resize(inputs: number): void {
    const known = this.raw.columns;
    this.raw.reshape(1, inputs).values.fill(NaN, known, inputs);
    this.scaled.reshape(1, inputs);
    this.#statistics.reshape(countOf(Stat), inputs);
  }

  /** An indicator is passed through, so that rare values stay small and are shrunk the most. */
  markIndicator(input: number): void {
    this.#statistics.set(Stat.Gain, input, INDICATOR_SIZE);
    this.#statistics.set(Stat.Count, input, -1);
  }

  /** The share of records in which an indicator is on; zero for a number. */
  indicatorShare(input: number): number {
    const count = this.#statistics.get(Stat.Count, input);
    return count < -1 ? (-1 - count) / this.#statistics.get(Stat.Chances, input) : 0;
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

  saveModel(): EncoderModel['scales'] {
    return saveRows(this.#statistics, MODEL_ROWS);
  }

  loadModel(saved: EncoderModel['scales']): void {
    loadRows(this.#statistics, MODEL_ROWS, saved);
  }

  saveTrainer(): EncoderTrainer['scales'] {
    return { ...saveRows(this.#statistics, TRAINER_ROWS), records: this.struct.records };
  }

  loadTrainer(saved: EncoderTrainer['scales']): void {
    loadRows(this.#statistics, TRAINER_ROWS, saved);
    this.struct.records = saved.records;
  }
}

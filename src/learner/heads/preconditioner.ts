import * as v from 'valibot';
import { type Arena, type Kernels, padded, type Table } from '../../kernels/arena.ts';
import { SIMD_WIDTH } from '../../kernels/binary.ts';
import { mix } from '../../random.ts';
import { check } from '../../snapshot/checks.ts';
import { amount, count, floatMatrix } from '../../snapshot/values.ts';
import type { Tuning } from '../tuning.ts';
import { loadSample, SecondMoment, StoredMoment, saveSample, triangleSize } from './second-moment.ts';

const SAMPLE_ROWS = 32;
/** Multiply-adds of factoring in one call, so that no call stalls the event loop. */
const WORK_PER_CALL = 4e6;

/** The factors are not stored: loading remakes them, bit for bit, from the moments that they came from. */
export const PreconditionerTrainer = v.strictObject({
  moment: StoredMoment,
  /** The moment at the last finished refresh; null while that is still `moment`. */
  factored: v.nullable(StoredMoment),
  /** The age that each head's factor was made for; zero before the first. */
  ages: v.array(amount),
  /** The refresh under way: the ages to factor for, the head in hand and its next row. */
  refresh: v.nullable(v.strictObject({ ages: v.array(amount), head: count, nextRow: count })),
  sample: floatMatrix,
  sampleMass: amount,
  rowsSeen: count,
  rowsFolded: count,
});
type Stored = v.InferOutput<typeof PreconditionerTrainer>;

interface Settings {
  heads: number;
  tuning: Tuning['moment'];
  /** The columns of a row that are not padding. */
  featureColumns(): readonly number[];
  fillRidges(head: number, ridges: Float32Array): void;
}

/** The Cholesky factor of `age` rows' worth of the second moment, plus a head's ridge. */
interface Factor {
  age: number;
  lower: Table;
  pivots: Table;
}

/** Tracks the rows' second moment from a thinning sample, and refactors it for each head a little at a time. */
export class Preconditioner {
  readonly #kernels: Kernels;
  readonly #settings: Settings;
  readonly #moment: SecondMoment;
  readonly #factored: SecondMoment;
  readonly #factors: Factor[];
  readonly #sample: Table;
  readonly #ridges: Table;
  readonly #columns: Table;
  /** The factor under construction. */
  #spare: Factor;
  #refresh: Stored['refresh'] = null;
  #isFactored = true;
  #counts = { sampleMass: 0, rowsSeen: 0, rowsFolded: 0 };

  constructor(arena: Arena, settings: Settings) {
    const factor = (): Factor => ({ age: 0, lower: arena.floats(1, 0), pivots: arena.floats(1, 0) });
    this.#kernels = arena.kernels;
    this.#settings = settings;
    this.#moment = new SecondMoment(arena);
    this.#factored = new SecondMoment(arena);
    this.#factors = Array.from({ length: settings.heads }, factor);
    this.#spare = factor();
    this.#sample = arena.floats(0, 0);
    this.#ridges = arena.floats(1, 0);
    this.#columns = arena.floats(0, SIMD_WIDTH);
  }

  get busy(): boolean {
    return this.#refresh !== null;
  }

  ageOf(head: number): number {
    return this.#factors[head].age;
  }

  /** Sets a head's direction from its gradient, and returns their product. Columns that its factor lacks get `beyond`. */
  apply(directions: Table, gradients: Table, head: number, beyond: number): number {
    const { lower, pivots } = this.#factors[head];
    return this.#kernels.preconditionHead(
      directions.handle,
      gradients.handle,
      head,
      lower.handle,
      pivots.handle,
      beyond,
    );
  }

  /** Samples a batch's rows: the fewer, the more rows the heads have `seen`. */
  observe(rows: Table, weights: Table, seen: number): void {
    const counts = this.#counts;
    const sample = this.#sample;
    const { mostStride, strideEvery } = this.#settings.tuning;
    const stride = Math.floor(Math.min(mostStride, 1 + seen / strideEvery));
    // A random start keeps the sample from falling in with a period of the stream.
    for (let row = (mix(counts.rowsSeen) >>> 1) % stride; row < rows.rows; row += stride) {
      if (sample.rows === SAMPLE_ROWS && this.busy) break;
      if (sample.rows === SAMPLE_ROWS) this.#fold();
      const mass = weights.get(0, row) * stride;
      sample.reshape(sample.rows + 1, rows.columns);
      this.#kernels.copyRow(sample.handle, sample.rows - 1, rows.handle, row, Math.sqrt(mass));
      counts.sampleMass += mass;
    }
    counts.rowsSeen += rows.rows;
  }

  /** Starts new factors, for heads that have learned from so many rows. */
  refresh(ages: number[]): void {
    this.#fold();
    this.#refresh = { ages, head: 0, nextRow: 0 };
  }

  advance(): void {
    const refresh = this.#refresh;
    if (!refresh) return;
    const { head, nextRow, ages } = refresh;
    const moment = this.#moment;
    const end = Math.min(moment.width, padded(Math.cbrt(nextRow ** 3 + 6 * WORK_PER_CALL) + 1));
    this.#factor(this.#spare, { head, moment, age: ages[head] }, nextRow, end);
    refresh.nextRow = end % moment.width;
    if (end < moment.width) return;
    [this.#factors[head], this.#spare] = [this.#spare, this.#factors[head]];
    if (++refresh.head < ages.length) return;
    this.#refresh = null;
    this.#factored.copyFrom(moment);
    this.#isFactored = true;
  }

  copyFrom(other: Preconditioner): void {
    this.#moment.copyFrom(other.#moment);
    this.#factored.copyFrom(other.#factored);
    const from = [...other.#factors, other.#spare];
    [...this.#factors, this.#spare].forEach((factor, i) => {
      factor.age = from[i].age;
      factor.lower.copyFrom(from[i].lower);
      factor.pivots.copyFrom(from[i].pivots);
    });
    this.#sample.copyFrom(other.#sample);
    this.#refresh = other.#refresh && { ...other.#refresh };
    this.#isFactored = other.#isFactored;
    this.#counts = { ...other.#counts };
  }

  save(): Stored {
    const features = this.#settings.featureColumns();
    return {
      moment: this.#moment.save(features),
      factored: this.#isFactored ? null : this.#factored.save(features),
      ages: this.#factors.map(({ age }) => age),
      refresh: this.#refresh,
      sample: saveSample(this.#sample, features),
      ...this.#counts,
    };
  }

  load({ moment, factored, ages, refresh, sample, ...counts }: Stored): void {
    const { heads } = this.#settings;
    const features = this.#settings.featureColumns();
    check(ages.length === heads && sample.rows <= SAMPLE_ROWS, 'the preconditioner has the wrong size');
    this.#moment.load(moment, features, this.#sample);
    if (factored) this.#factored.load(factored, features, this.#sample);
    else this.#factored.copyFrom(this.#moment);
    loadSample(this.#sample, sample, features);
    this.#isFactored = !factored;
    this.#refresh = refresh && { ...refresh };
    this.#counts = counts;
    ages.forEach((age, head) => {
      const source = refresh && head < refresh.head ? this.#moment : this.#factored;
      check(age === 0 || source.mass > 0, 'a factor has no rows');
      const factor = this.#factors[head];
      if (age > 0) return this.#factor(factor, { head, moment: source, age }, 0, source.width);
      factor.age = 0;
      for (const table of [factor.lower, factor.pivots]) table.reshape(1, 0);
    });
    if (!refresh) return;
    const { head, nextRow } = refresh;
    const isInside = head < heads && nextRow < this.#moment.width && nextRow % SIMD_WIDTH === 0;
    check(isInside && refresh.ages.length === heads, 'the refresh does not agree with the moment');
    this.#factor(this.#spare, { head, moment: this.#moment, age: refresh.ages[head] }, 0, nextRow);
  }

  /** Fills in a factor's rows `from` to `to`. */
  #factor(factor: Factor, of: { head: number; moment: SecondMoment; age: number }, from: number, to: number): void {
    const { width, triangle, mass } = of.moment;
    factor.age = of.age;
    this.#settings.fillRidges(of.head, this.#ridges.reshape(1, width).row(0));
    this.#kernels.factorRows(
      factor.lower.reshape(1, triangleSize(width)).handle,
      factor.pivots.reshape(1, width).handle,
      triangle.handle,
      of.age / mass,
      this.#ridges.handle,
      this.#columns.reshape(width, SIMD_WIDTH).handle,
      from,
      to,
    );
  }

  #fold(): void {
    const counts = this.#counts;
    const { firstMemory, memoryGrowth, longestMemory } = this.#settings.tuning;
    const memory = Math.min(longestMemory, firstMemory + memoryGrowth * counts.rowsSeen);
    const keep = 1 / (1 + (counts.rowsSeen - counts.rowsFolded) / memory);
    this.#moment.fold(this.#sample, keep, counts.sampleMass, this.#settings.featureColumns());
    this.#sample.reshape(0, this.#sample.columns);
    this.#isFactored = false;
    counts.rowsFolded = counts.rowsSeen;
    counts.sampleMass = 0;
  }
}

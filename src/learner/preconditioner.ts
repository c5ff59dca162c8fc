import { type Arena, type Kernels, padded, type Table } from '../kernels/arena.ts';
import { mix } from '../random.ts';
import { Part, statefulList } from '../snapshot/state.ts';

const SAMPLE_ROWS = 32;
const FIRST_MEMORY = 20_000;
const LONGEST_MEMORY = 400_000;
/** Multiply-adds of factoring in one call, so that no call stalls the event loop. */
const WORK_PER_CALL = 2e7;

/** The floats in a lower triangle whose rows are padded to whole vectors. */
function triangleSize(width: number): number {
  return (width * (width + 4)) / 2;
}

/** The Cholesky factor of `age` rows' worth of the second moment, plus a head's ridge. */
class Factor extends Part {
  readonly state;

  constructor(arena: Arena) {
    super();
    this.state = { age: 0, lower: arena.floats(1, 0), pivots: arena.floats(1, 0) };
  }

  resize(width: number): void {
    this.state.lower.reshape(1, triangleSize(width));
    this.state.pivots.reshape(1, width);
  }
}

/** Tracks the rows' second moment from a thinning sample, and refactors it for each head a little at a time. */
export class Preconditioner extends Part {
  /** One for each head, then the one under construction. */
  readonly factors: Factor[];
  protected readonly state;
  readonly #kernels: Kernels;
  readonly #ridges: Table;
  readonly #columns: Table;
  readonly #fillRidges: (head: number, ridges: Float32Array) => void;

  constructor(arena: Arena, heads: number, fillRidges: (head: number, ridges: Float32Array) => void) {
    super();
    this.#kernels = arena.kernels;
    this.#fillRidges = fillRidges;
    this.#ridges = arena.floats(1, 0);
    this.#columns = arena.floats(0, 4);
    this.factors = Array.from({ length: heads + 1 }, () => new Factor(arena));
    this.state = {
      moment: arena.floats(1, 0),
      width: 0,
      mass: 0,
      sample: arena.floats(0, 0),
      sampleMass: 0,
      rowsSeen: 0,
      rowsFolded: 0,
      /** The refresh under way: the ages to factor for, the head in hand and its next row. */
      ages: [] as number[],
      head: 0,
      nextRow: 0,
      factors: statefulList(this.factors),
    };
  }

  get busy(): boolean {
    return this.state.head < this.state.ages.length;
  }

  /** Samples one in `stride` of a batch's rows. */
  observe(rows: Table, weights: Table, stride: number): void {
    const { state } = this;
    const { sample } = state;
    // A random start keeps the sample from falling in with a period of the stream.
    for (let row = (mix(state.rowsSeen) >>> 1) % stride; row < rows.rows; row += stride) {
      if (sample.rows === SAMPLE_ROWS && this.busy) break;
      if (sample.rows === SAMPLE_ROWS) this.#fold();
      const mass = weights.get(0, row) * stride;
      sample.reshape(sample.rows + 1, rows.columns);
      this.#kernels.copyRow(sample.handle, sample.rows - 1, rows.handle, row, Math.sqrt(mass));
      state.sampleMass += mass;
    }
    state.rowsSeen += rows.rows;
  }

  /** Starts new factors, for heads that have learned from so many rows. */
  refresh(ages: number[]): void {
    this.#fold();
    Object.assign(this.state, { ages, head: 0, nextRow: 0 });
  }

  advance(): void {
    const { state, factors } = this;
    const { width, head, nextRow, moment } = state;
    const spare = factors[factors.length - 1];
    const end = Math.min(width, padded(Math.cbrt(nextRow ** 3 + 6 * WORK_PER_CALL) + 1));
    spare.resize(width);
    spare.state.age = state.ages[head];
    this.#fillRidges(head, this.#ridges.reshape(1, width).row(0));
    const { lower, pivots, age } = spare.state;
    this.#kernels.factorRows(
      lower.handle,
      pivots.handle,
      moment.handle,
      age / state.mass,
      this.#ridges.handle,
      this.#columns.reshape(width, 4).handle,
      nextRow,
      end,
    );
    state.nextRow = end % width;
    if (end < width) return;
    factors[head].resize(0);
    factors[factors.length - 1] = factors[head];
    factors[state.head++] = spare;
  }

  #fold(): void {
    const { state } = this;
    const { moment, sample } = state;
    // The longer the stream, the thinner its sample, and the longer the moment must remember.
    const keep =
      1 / (1 + (state.rowsSeen - state.rowsFolded) / Math.min(LONGEST_MEMORY, FIRST_MEMORY + state.rowsSeen / 2));
    state.width = sample.columns;
    moment.reshape(1, triangleSize(state.width));
    this.#kernels.addMoment(moment.handle, sample.handle, keep);
    state.mass = keep * state.mass + state.sampleMass;
    state.rowsFolded = state.rowsSeen;
    state.sampleMass = 0;
    sample.reshape(0, sample.columns);
  }
}

import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { mix } from '../random.ts';
import { loadState, type SavedState, type Stateful, saveState, statefulList } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';

const SAMPLE_ROWS = 32;
/** The moment describes about this many recent rows, or the later half of a longer stream's last stretch. */
const MEMORY = 20_000;
/** Multiply-adds of factoring in one call, so that no call stalls the event loop. */
const WORK_PER_CALL = 6e6;

function triangleSize(width: number): number {
  return (width * (width + 4)) / 2;
}

/** The Cholesky factor of `age` rows' worth of the second moment, plus a head's ridge. */
export class Factor implements Stateful<SavedState> {
  readonly state;

  constructor(arena: Arena) {
    this.state = { age: 0, lower: arena.floats(1, 0), pivots: arena.floats(1, 0) };
  }

  resize(width: number): void {
    this.state.lower.reshape(1, triangleSize(width));
    this.state.pivots.reshape(1, width);
  }

  save(): SavedState {
    return saveState(this.state);
  }

  load(saved: SavedState): void {
    loadState(this.state, saved);
  }
}

/** Tracks the rows' second moment from a thinning sample, and refactors it for each head a little at a time. */
export class Preconditioner implements Stateful<SavedState> {
  readonly factors: Factor[];
  readonly #kernels: Kernels;
  readonly #ridges: Table;
  readonly #fillRidges: (head: number, ridges: Float32Array) => void;
  readonly #state;
  #spare: Factor;

  constructor(arena: Arena, heads: number, fillRidges: (head: number, ridges: Float32Array) => void) {
    this.#kernels = arena.kernels;
    this.#fillRidges = fillRidges;
    this.#ridges = arena.floats(1, 0);
    this.factors = Array.from({ length: heads }, () => new Factor(arena));
    this.#spare = new Factor(arena);
    this.#state = {
      moment: arena.floats(1, 0),
      mass: 0,
      sample: arena.floats(0, 0),
      sampled: 0,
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
    return this.#state.head < this.#state.ages.length;
  }

  resize(width: number): void {
    this.#state.sample.reshape(SAMPLE_ROWS, width);
  }

  /** Offers a row to the sample, of which one in `stride` is taken. */
  observe(row: Table, weight: number, stride: number): void {
    const state = this.#state;
    // A hash picks the rows, since a fixed step could fall in with a period of the stream.
    if ((mix(++state.rowsSeen) >>> 1) % stride !== 0) return;
    if (state.sampled === SAMPLE_ROWS) {
      if (this.busy) return;
      this.#fold();
    }
    this.#kernels.storeRow(state.sample.handle, state.sampled++, row.handle, Math.sqrt(weight * stride));
    state.sampleMass += weight * stride;
  }

  /** Starts new factors, for heads that have learned from so many rows. */
  refresh(ages: number[]): void {
    this.#fold();
    Object.assign(this.#state, { ages, head: 0, nextRow: 0 });
  }

  advance(): void {
    const state = this.#state;
    const width = Math.sqrt(2 * state.moment.columns + 4) - 2;
    const spare = this.#spare;
    const from = state.nextRow;
    const to = Math.min(width, Math.ceil(Math.cbrt(from ** 3 + 6 * WORK_PER_CALL)));
    spare.resize(width);
    spare.state.age = state.ages[state.head];
    this.#fillRidges(state.head, this.#ridges.reshape(1, width).row(0));
    const { lower, pivots, age } = spare.state;
    const weight = age / state.mass;
    this.#kernels.factorRows(lower.handle, pivots.handle, state.moment.handle, weight, this.#ridges.handle, from, to);
    state.nextRow = to % width;
    if (to < width) return;
    this.#spare = this.factors[state.head];
    this.#spare.resize(0);
    this.factors[state.head++] = spare;
  }

  save(): SavedState {
    return saveState({ ...this.#state, spare: this.#spare });
  }

  load(saved: SavedState): void {
    loadState(this.#state, saved);
    loadState({ spare: this.#spare }, saved);
  }

  #fold(): void {
    const state = this.#state;
    const { moment, sample } = state;
    const keep = 1 / (1 + (state.rowsSeen - state.rowsFolded) / Math.max(TUNE.memory, state.rowsSeen / 8));
    moment.reshape(1, triangleSize(sample.columns));
    this.#kernels.addMoment(moment.handle, sample.handle, state.sampled, keep);
    state.mass = keep * state.mass + state.sampleMass;
    state.rowsFolded = state.rowsSeen;
    state.sampled = 0;
    state.sampleMass = 0;
  }
}

import { LEAD } from '../features/feature-map.ts';
import type { Arena, Table } from '../kernels/arena.ts';
import { loadState, type SavedState, saveState } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';
import { BatchedHeads, type HeadSettings, type HeadWiring } from './batched-heads.ts';
import type { Example } from './example.ts';
import { Preconditioner } from './preconditioner.ts';

export const STEADY = 0;
export const YOUNG = 3;

/** Shapes and ridges are multiples of the options'. A head's step is gain/t until t reaches its window. */
const heads = (): { shape: number; ridge: number; linkRidge: number; gain: number; window: number }[] =>
  [0, 1, 2, 3].map((h) => ({
    shape: TUNE[`shape${h}`],
    ridge: TUNE[`ridge${h}`],
    linkRidge: TUNE[`link${h}`],
    gain: TUNE[`gain${h}`],
    window: TUNE[`window${h}`],
  }));

const FIRST_REFRESH = 8;

/** Four heads with long memories, preconditioned by the rows' second moment. */
export class SlowHeads extends BatchedHeads {
  readonly #preconditioner: Preconditioner;
  readonly #moves: Table;
  readonly #state;
  readonly #heads = heads();

  constructor(arena: Arena, wiring: HeadWiring, settings: HeadSettings, linksAt: number) {
    super(
      arena,
      wiring,
      settings,
      heads().map(({ shape }) => shape),
    );
    this.#moves = arena.floats(1, settings.batchSize);
    this.#preconditioner = new Preconditioner(arena, this.heads, (head, ridges) => {
      const { ridge, linkRidge } = this.#heads[head];
      ridges.fill(settings.ridge * linkRidge).fill(settings.ridge * ridge, LEAD, linksAt);
      ridges[0] *= TUNE.biasRidge;
    });
    this.#state = {
      /** Rows since the last restart, and their weight for the old heads and for the young one. */
      rows: 0,
      age: 0,
      youngAge: 0,
      youngRows: 0,
      nextRefresh: FIRST_REFRESH,
      preconditioner: this.#preconditioner,
    };
  }

  override resize(outputs: number): void {
    const state = this.#state;
    const wider = this.wiring.row.columns > this.weights.columns;
    super.resize(outputs);
    this.#preconditioner.resize(this.weights.columns);
    if (wider) state.nextRefresh = Math.min(state.nextRefresh, state.rows + 1024);
  }

  override learn(example: Example): void {
    const state = this.#state;
    const preconditioner = this.#preconditioner;
    const stride = Math.min(TUNE.maxStride, 1 + Math.floor(state.rows / TUNE.strideEvery));
    preconditioner.observe(this.wiring.row, example.weight, stride);
    state.youngRows++;
    if (preconditioner.busy) preconditioner.advance();
    else if (state.rows >= state.nextRefresh) {
      preconditioner.refresh(this.#heads.map(({ window }) => Math.min(window, state.age + this.batch.mass)));
      state.nextRefresh = state.rows + Math.min(Math.ceil(state.rows * TUNE.refresh), TUNE.maxRefresh);
    }
    state.rows++;
    super.learn(example);
  }

  /** Makes the young head forget all that it knew, to see whether a fresh start would do better. */
  renewYoung(): void {
    for (let index = YOUNG; index < this.weights.rows; index += this.heads) {
      this.weights.row(index).fill(0);
      this.velocities.row(index).fill(0);
    }
    this.#state.youngAge = 0;
    this.#state.youngRows = 0;
    this.#cutBatch();
  }

  /** Makes every head carry on from the young one. */
  restartFromYoung(): void {
    const state = this.#state;
    this.#cutBatch();
    for (let index = 0; index < this.weights.rows; index++) {
      this.weights.row(index).set(this.weights.row(index - (index % this.heads) + YOUNG));
    }
    this.velocities.clear();
    const rows = Math.min(state.youngRows, this.#heads[YOUNG].window * TUNE.restartAge);
    state.age = (state.age * rows) / state.rows;
    state.rows = state.nextRefresh = Math.ceil(rows);
  }

  override save(): SavedState {
    return { ...super.save(), ...saveState(this.#state) };
  }

  override load(saved: SavedState): void {
    super.load(saved);
    loadState(this.#state, saved);
  }

  protected step(): void {
    const state = this.#state;
    const { batch, kernels, work } = this;
    state.age += batch.mass;
    state.youngAge += batch.mass;
    for (let head = 0; head < this.heads; head++) {
      const { gain, window, ridge } = this.#heads[head];
      const { lower, pivots, age: factored } = this.#preconditioner.factors[head].state;
      const age = Math.min(window, head === YOUNG ? state.youngAge : state.age);
      const rate = factored > 0 ? (gain * factored) / Math.max(age, factored / TUNE.maxBoost) : gain;
      const penalty = this.settings.ridge * ridge;
      for (let index = head; index < this.weights.rows; index += this.heads) {
        this.gradient(index, 0);
        // biome-ignore format: one kernel call
        const size = kernels.boundedDirection(
          work.handle, lower.handle, pivots.handle, 1 / penalty, rate, batch.rows.handle, batch.weights.handle, this.#moves.handle,
        );
        this.descend(index, size);
      }
    }
  }

  protected nextBatchSize(): number {
    const { rows, youngRows } = this.#state;
    const size = 1 + Math.floor(Math.min(rows, TUNE.youngBatch + youngRows * TUNE.youngGrow) / TUNE.batchEvery);
    return Math.min(this.settings.batchSize, size);
  }

  /** Drops the part-filled batch, whose slopes belong to weights that are gone. */
  #cutBatch(): void {
    this.startBatch();
  }
}

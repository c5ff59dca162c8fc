import { LEAD } from '../features/feature-map.ts';
import type { Arena, Table } from '../kernels/arena.ts';
import { BatchedHeads, type HeadSettings } from './batched-heads.ts';
import { Preconditioner } from './preconditioner.ts';

export const [STEADY, SUPPLE, ROBUST, YOUNG] = [0, 1, 2, 3];

/**
 * The shape, and the ridges on hidden units and on direct links, are multiples of those that the options give. A head's
 * step is gain/t until t reaches its window.
 */
const HEADS = [
  { name: 'steady', shape: 0.7, ridge: 0.45, linkRidge: 2, gain: 3, window: 100_000 },
  { name: 'supple', shape: 0.35, ridge: 0.02, linkRidge: 0.02, gain: 4, window: 13_000 },
  { name: 'robust', shape: 2.4, ridge: 140, linkRidge: 3, gain: 7, window: 100_000 },
  { name: 'young', shape: 0.5, ridge: 0.16, linkRidge: 0.23, gain: 4.5, window: 1400 },
];

/** A batch is this share of the rows so far: small beside what the heads know, so its delay costs nothing. */
const BATCH_SHARE = 1 / 64;
/** The factors are remade when the rows have grown by this share, or by this many. */
const REFRESH_GROWTH = 0.25;
const LONGEST_REFRESH = 262_144;
/** The moment takes every row at first, then one fewer in each so many, down to one in MAX_STRIDE. */
const STRIDE_EVERY = 2048;
const MAX_STRIDE = 256;
const FIRST_REFRESH = 8;
/** Adopted weights wait for a preconditioner from this many rows, since a blind step would spoil them. */
const ADOPTED_REFRESH = 256;

/** Four heads with long memories, preconditioned by the rows' second moment. */
export class SlowHeads extends BatchedHeads {
  protected readonly state;
  readonly #preconditioner: Preconditioner;
  readonly #directions: Table;
  readonly #curvatures: Table;
  readonly #linksAt: number;

  constructor(arena: Arena, settings: HeadSettings, linksAt: number) {
    super(
      arena,
      settings,
      HEADS.map(({ shape }) => shape),
    );
    this.#linksAt = linksAt;
    this.#directions = arena.floats(this.heads, 0);
    this.#curvatures = arena.floats(1, this.heads);
    this.#preconditioner = new Preconditioner(arena, this.heads, (head, ridges) => {
      const { ridge, linkRidge } = HEADS[head];
      const unit = settings.ridge * this.state.caution;
      ridges.fill(unit * linkRidge).fill(unit * ridge, LEAD, linksAt);
    });
    this.state = {
      /** Rows since the last restart, and their weight; then the same for the young head. */
      seen: 0,
      age: 0,
      youngSeen: 0,
      youngAge: 0,
      nextRefresh: FIRST_REFRESH,
      caution: 1,
      adopted: false,
      preconditioner: this.#preconditioner,
      ...this.batch,
    };
  }

  override resize(outputs: number): void {
    const { state } = this;
    const width = this.settings.row.columns;
    if (width > this.weights.columns) state.nextRefresh = Math.min(state.nextRefresh, state.seen + 1024);
    super.resize(outputs);
    this.#directions.reshape(this.heads, width);
  }

  override adopt(weights: Float32Array, examples: number): void {
    super.adopt(weights, examples);
    Object.assign(this.state, { age: examples, youngAge: examples, nextRefresh: ADOPTED_REFRESH, adopted: true });
  }

  /** Makes the young head forget all that it knew, to see whether a fresh start would do better. */
  renewYoung(): void {
    for (let index = YOUNG; index < this.weights.rows; index += this.heads) {
      this.weights.row(index).fill(0);
      this.batch.velocities.row(index).fill(0);
    }
    this.state.youngAge = 0;
    this.state.youngSeen = 0;
    // The part-filled batch goes too: its slopes belong to weights that are gone.
    this.startBatch();
  }

  /** Makes every head carry on from the young one. */
  restartFromYoung(): void {
    const { state } = this;
    for (let index = 0; index < this.weights.rows; index++) {
      this.weights.row(index).set(this.weights.row(index - (index % this.heads) + YOUNG));
      // The robust head hardly moves its hidden units' weights, so it could never shed the young head's noise in them.
      if (index % this.heads === ROBUST) this.weights.row(index).fill(0, LEAD, this.#linksAt);
    }
    this.batch.velocities.clear();
    const rows = Math.max(1, Math.min(state.youngSeen, HEADS[YOUNG].window));
    state.age = (state.youngAge * rows) / Math.max(1, state.youngSeen);
    state.seen = state.nextRefresh = Math.ceil(rows);
    this.startBatch();
  }

  protected step(caution: number): void {
    const { state, kernels, gradients, struct } = this;
    const directions = this.#directions;
    state.seen += struct.size;
    state.youngSeen += struct.size;
    state.age += struct.mass;
    state.youngAge += struct.mass;
    this.#followMoment(caution);
    const rates = HEADS.map((_, head) => this.#rate(head));
    const descents = rates.slice();
    for (let first = 0; first < this.weights.rows; first += this.heads) {
      kernels.batchGradients(gradients.handle, struct.handle, first / this.heads, 0);
      for (let head = 0; head < this.heads; head++) {
        const { lower, pivots } = this.#preconditioner.factors[head].state;
        const beyond = 1 / (this.settings.ridge * state.caution * HEADS[head].ridge);
        descents[head] = kernels.preconditionHead(
          directions.handle,
          gradients.handle,
          head,
          lower.handle,
          pivots.handle,
          beyond,
        );
      }
      kernels.batchCurvatures(this.#curvatures.handle, struct.handle, directions.handle);
      for (let head = 0; head < this.heads; head++) {
        // The batch's own curvature shortens the step, so that a stale preconditioner cannot overshoot.
        const size = rates[head] / (1 + (rates[head] * this.#curvatures.values[head]) / descents[head]);
        this.descend(first + head, directions, descents[head] > 0 ? size : 0);
      }
    }
  }

  protected nextBatchSize(): number {
    const { seen, youngSeen } = this.state;
    // A renewed young head needs small batches to make its case, but soon lets them grow back.
    const size = 1 + Math.floor(Math.min(seen, 1024 + 8 * youngSeen) * BATCH_SHARE);
    return Math.min(this.settings.batchSize, size);
  }

  /** The head's gain, corrected for how much it has aged since its factor was made. */
  #rate(head: number): number {
    const { state } = this;
    const { gain, window } = HEADS[head];
    const factored = this.#preconditioner.factors[head].state.age;
    if (factored === 0) return state.adopted ? 0 : gain;
    const age = Math.min(window, head === YOUNG ? state.youngAge : state.age);
    return (gain * factored) / Math.max(age, factored / 4);
  }

  #followMoment(caution: number): void {
    const { state } = this;
    const preconditioner = this.#preconditioner;
    const stride = Math.min(MAX_STRIDE, 1 + Math.floor(state.seen / STRIDE_EVERY));
    preconditioner.observe(this.batch.rows, this.batch.rowWeights, stride);
    if (!preconditioner.busy && state.seen >= state.nextRefresh) {
      state.caution = caution;
      preconditioner.refresh(HEADS.map(({ window }) => Math.min(window, state.age)));
      state.nextRefresh = state.seen + Math.min(Math.ceil(state.seen * REFRESH_GROWTH), LONGEST_REFRESH);
    }
    if (preconditioner.busy) preconditioner.advance();
  }
}

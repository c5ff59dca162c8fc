import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { loadState, type SavedState, type Stateful, saveState } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';

// The rows of the two tables, as in the softmax kernel.
const [VALUE, LOW, HIGH, PRIOR_VARIANCE, SIZE, WEIGHT] = [0, 1, 2, 3, 4, 5];
const PARAMETER_ROWS = 8;
const [BIAS, LOGIT, LIKELIHOOD, SHARE] = [0, 1, 3, 4];
const CLASS_ROWS = 5;
const LOOSEN_EVERY = 32;

/** A Gaussian belief about one parameter, cut off at its bounds. */
export interface Prior {
  mean: number;
  deviation: number;
  low: number;
  high: number;
}

/**
 * Turns columns of scores into probabilities: a softmax of their weighted sum plus a bias for each class. An extended
 * Kalman filter fits the weights to labels that may be wrong.
 */
export class SoftmaxFilter implements Stateful<SavedState> {
  readonly probabilities: Table<Float64Array>;
  readonly #kernels: Kernels;
  readonly #scores: Table;
  readonly #priors: readonly Prior[];
  readonly #looseness: number;
  readonly #state;

  /** `looseness` is the share of its prior doubt that the filter regains with each label. */
  constructor(arena: Arena, scores: Table, priors: readonly Prior[], looseness: number) {
    this.#kernels = arena.kernels;
    this.#scores = scores;
    this.#priors = priors;
    this.#looseness = looseness;
    this.probabilities = arena.table(Float64Array, 1, 0);
    this.#state = {
      parameters: arena.floats(PARAMETER_ROWS, scores.stride),
      covariance: arena.floats(scores.stride, scores.stride),
      classes: arena.floats(CLASS_ROWS, 0),
      labels: 0,
    };
    this.reset();
  }

  get labels(): number {
    return this.#state.labels;
  }

  resize(classes: number): void {
    this.probabilities.reshape(1, classes);
    this.#state.classes.reshape(CLASS_ROWS, classes);
  }

  reset(): void {
    const { parameters, covariance, classes } = this.#state;
    covariance.clear();
    classes.row(BIAS).fill(0);
    parameters.row(SIZE).fill(1);
    this.#priors.forEach((prior, lane) => this.setPrior(lane, prior));
    this.#state.labels = 0;
  }

  /** Starts one parameter afresh. With no deviation, it stays at its mean. */
  setPrior(lane: number, { mean, deviation, low, high }: Prior): void {
    const { parameters, covariance } = this.#state;
    parameters.set(VALUE, lane, mean);
    parameters.set(LOW, lane, low);
    parameters.set(HIGH, lane, high);
    parameters.set(PRIOR_VARIANCE, lane, deviation ** 2);
    parameters.set(WEIGHT, lane, mean / parameters.get(SIZE, lane));
    for (let other = 0; other < covariance.rows; other++) {
      covariance.set(lane, other, 0);
      covariance.set(other, lane, 0);
    }
    covariance.set(lane, lane, deviation ** 2);
  }

  /** Fills `probabilities` from the scores, and returns the likeliest class. */
  apply(): number {
    const { parameters, classes } = this.#state;
    return this.#kernels.softmax(this.probabilities.handle, classes.handle, this.#scores.handle, parameters.handle);
  }

  parameter(lane: number): number {
    return this.#state.parameters.get(VALUE, lane);
  }

  /** What one unit of a column's score adds to a logit. */
  weight(lane: number): number {
    return this.#state.parameters.get(WEIGHT, lane);
  }

  logit(index: number): number {
    return this.#state.classes.get(LOGIT, index);
  }

  /** A class's recent mean probability. */
  share(index: number): number {
    return this.#state.classes.get(SHARE, index);
  }

  /** For the next `learn` with `given`: the chance of its label if the true class is this one. */
  setLikelihood(index: number, likelihood: number): void {
    this.#state.classes.set(LIKELIHOOD, index, likelihood);
  }

  /** Learns from the last `apply`. Unless likelihoods are `given`, labels are right, or as noisy as `noiseLane` holds. */
  learn(label: number, weight: number, given: boolean, noiseLane: number, biasRate: number): void {
    const state = this.#state;
    const { parameters, covariance, classes } = state;
    const rate = Math.max(2 / (++state.labels + 2), TUNE.sizeRate);
    // biome-ignore format: one kernel call
    this.#kernels.learnSoftmax(
      parameters.handle, covariance.handle, classes.handle, this.#scores.handle, label, weight, given, noiseLane, biasRate, rate,
    );
    if (state.labels % LOOSEN_EVERY === 0) {
      this.#kernels.loosen(
        covariance.handle,
        parameters.handle,
        LOOSEN_EVERY * (this.#looseness + TUNE.earlyLoose / (state.labels + 100) ** 1),
      );
    }
  }

  save(): SavedState {
    const saved = saveState(this.#state);
    // Predicting writes these rows, and must not show in a snapshot.
    const { values } = saved.classes as { values: Float32Array };
    values.fill(0, LOGIT * this.#state.classes.stride, SHARE * this.#state.classes.stride);
    return saved;
  }

  load(saved: SavedState): void {
    loadState(this.#state, saved);
    this.resize(this.#state.classes.columns);
  }
}

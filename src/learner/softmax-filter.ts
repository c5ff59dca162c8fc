import type { Arena, SavedTable, Table } from '../kernels/arena.ts';
import { FilterStruct } from '../kernels/binary.ts';
import { statefulFields } from '../kernels/struct.ts';
import { Part, type SavedState } from '../snapshot/state.ts';

// The rows of the two tables, as in the kernels. Those from LOGIT on are scratch.
const [VALUE, LOW, HIGH, PRIOR_VARIANCE, SIZE, WEIGHT] = [0, 1, 2, 3, 4, 5];
const PARAMETER_ROWS = 8;
const [BIAS, SHARE, LOGIT] = [0, 1, 2];
const CLASS_ROWS = 4;

/** A Gaussian belief about one parameter, cut off at its bounds. With no deviation, it stays at its mean. */
export interface Prior {
  mean: number;
  deviation: number;
  low: number;
  high: number;
}

export const OFF: Prior = { mean: 0, deviation: 0, low: 0, high: 0 };

/**
 * Turns columns of scores into probabilities: a softmax of their weighted sum plus a bias for each class. An extended
 * Kalman filter fits the weights to labels that may be wrong.
 */
export class SoftmaxFilter extends Part {
  readonly struct: FilterStruct;
  readonly probabilities: Table<Float64Array>;
  protected readonly state;

  constructor(arena: Arena, scores: Table, settings: { looseness: number; normalises: boolean }) {
    super();
    const lanes = scores.columns;
    const parameters = arena.floats(PARAMETER_ROWS, lanes);
    const tables = { parameters, covariance: arena.floats(lanes, lanes), classes: arena.floats(CLASS_ROWS, 0) };
    const probabilities = arena.table(Float64Array, 1, 0);
    this.probabilities = probabilities;
    this.struct = arena.struct(FilterStruct, {
      scores,
      lanes,
      probabilities,
      ...tables,
      ...settings,
    });
    this.state = { ...tables, counts: statefulFields(this.struct, 'labels', 'lanes') };
    this.reset();
  }

  resize(classes: number): void {
    this.probabilities.reshape(1, classes);
    this.state.classes.reshape(CLASS_ROWS, classes);
  }

  /** Forgets every label, and turns every lane off. */
  reset(): void {
    const { parameters, covariance, classes } = this.state;
    parameters.clear();
    parameters.row(SIZE).fill(1);
    covariance.clear();
    classes.row(BIAS).fill(0);
    this.struct.labels = 0;
  }

  /** Starts one parameter afresh. */
  setPrior(lane: number, { mean, deviation, low, high }: Prior): void {
    const { parameters, covariance } = this.state;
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

  isOn(lane: number): boolean {
    return this.state.parameters.get(PRIOR_VARIANCE, lane) > 0;
  }

  parameter(lane: number): number {
    return this.state.parameters.get(VALUE, lane);
  }

  /** What one unit of a lane's score adds to a logit. */
  weight(lane: number): number {
    return this.state.parameters.get(WEIGHT, lane);
  }

  logit(index: number): number {
    return this.state.classes.get(LOGIT, index);
  }

  /** A class's recent mean probability. */
  share(index: number): number {
    return this.state.classes.get(SHARE, index);
  }

  /** Takes these class shares, and the scores' present sizes, as settled. */
  protected setShares(shares: readonly number[]): void {
    this.state.classes.row(SHARE).set(shares);
    this.struct.labels = 1000;
  }

  override save(): SavedState {
    const saved = super.save();
    // Predicting writes the scratch rows, and must not show in a snapshot.
    (saved.classes as SavedTable).values.fill(0, LOGIT * this.state.classes.stride);
    return saved;
  }
}

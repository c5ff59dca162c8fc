import { type Arena, padded, type Table } from '../kernels/arena.ts';
import { FilterStruct, FilterTuningStruct, Parameter, PerClass } from '../kernels/binary.ts';
import { countOf } from '../kernels/enums.ts';
import { indices } from '../kernels/table.ts';
import { check, checkNames, loadRows, saveRows } from '../snapshot/checks.ts';
import type { FilterModel, FilterTrainer } from '../snapshot/online-schemas.ts';

const CLASS_ROWS = { biases: PerClass.Bias, shares: PerClass.Share };

/** A Gaussian belief about one parameter, cut off at its bounds. With no deviation, it stays at its mean. */
export interface Prior {
  mean: number;
  deviation: number;
  low: number;
  high: number;
}

export const NO_VOTE: Prior = { mean: 0, deviation: 0, low: 0, high: 0 };

/** A column of scores, and the prior for its weight. */
export interface Lane {
  name: string;
  prior: Prior;
  /** Other scores are weighed over their usual size, so that one prior suits every noise level. */
  isLogit?: boolean;
}

/**
 * Turns lanes of scores into probabilities: a softmax of their weighted sum plus a bias for each class. An extended
 * Kalman filter fits the weights to labels that may be wrong.
 */
export class SoftmaxFilter {
  readonly struct: FilterStruct;
  /** A row for each output, and a column for each lane. */
  readonly scores: Table;
  protected lanes: readonly Lane[] = [];
  protected readonly parameters: Table;
  protected readonly classes: Table;
  readonly #covariance: Table;
  readonly #probabilities: Table<Float64Array>;

  constructor(arena: Arena, tuning: Omit<FilterTuningStruct, 'handle'>) {
    this.scores = arena.floats(0, 0);
    this.parameters = arena.floats(countOf(Parameter), 0);
    this.classes = arena.floats(countOf(PerClass), 0);
    this.#covariance = arena.floats(0, 0);
    this.#probabilities = arena.table(Float64Array, 1, 0);
    this.struct = arena.struct(FilterStruct, {
      tuning: arena.constants(FilterTuningStruct, tuning),
      scores: this.scores,
      parameters: this.parameters,
      classes: this.classes,
      covariance: this.#covariance,
      probabilities: this.#probabilities,
    });
  }

  resize(classes: number, outputs: number): void {
    this.scores.reshape(outputs, this.scores.columns);
    this.#probabilities.reshape(1, classes);
    this.classes.reshape(this.classes.rows, classes);
  }

  dropClass(index: number): void {
    this.classes.dropColumn(index);
  }

  /** A lane that it had before keeps what was learned of it, wherever it now stands. The scores are lost. */
  setLanes(lanes: readonly Lane[]): void {
    const { parameters, scores } = this;
    const covariance = this.#covariance;
    const before = lanes.map(({ name }) => this.laneOf(name));
    const kept = indices(lanes.length).filter((lane) => before[lane] >= 0);
    const from = kept.map((lane) => before[lane]);
    const learned = [parameters.save({ columns: from }), covariance.save({ rows: from, columns: from })];
    const width = padded(lanes.length);
    this.lanes = lanes;
    scores.reshape(scores.rows, width).clear();
    parameters.reshape(parameters.rows, width);
    covariance.reshape(width, width);
    this.#startFromPriors();
    parameters.load(learned[0], { columns: kept });
    covariance.load(learned[1], { rows: kept, columns: kept });
  }

  /** Forgets every label. */
  reset(): void {
    this.#startFromPriors();
    this.classes.row(PerClass.Bias).fill(0);
    this.struct.labels = 0;
  }

  /** Starts one parameter afresh. */
  setPrior(lane: number, { mean, deviation, low, high }: Prior): void {
    const covariance = this.#covariance;
    const size = this.parameters.get(Parameter.Size, lane);
    this.#setParameter(lane, { value: mean, low, high, priorVariance: deviation ** 2, size });
    this.parameters.set(Parameter.Weight, lane, mean / size);
    for (let other = 0; other < covariance.rows; other++) {
      covariance.set(lane, other, 0);
      covariance.set(other, lane, 0);
    }
    covariance.set(lane, lane, deviation ** 2);
  }

  /** A parameter's mean and deviation. */
  belief(lane: number): { mean: number; deviation: number } {
    const deviation = Math.sqrt(Math.abs(this.#covariance.get(lane, lane)));
    return { mean: this.parameters.get(Parameter.Value, lane), deviation };
  }

  /** Takes a lane's weight to be zero from now on, and lets the others make up for it as far as they can. */
  handOver(lane: number): void {
    const { parameters } = this;
    const covariance = this.#covariance;
    const shared = covariance.row(lane).slice();
    const variance = shared[lane] + 1e-9;
    const shift = parameters.get(Parameter.Value, lane) / variance;
    for (let other = 0; other < this.lanes.length; other++) {
      const [value, low, high] = [Parameter.Value, Parameter.Low, Parameter.High].map((row) =>
        parameters.get(row, other),
      );
      parameters.set(Parameter.Value, other, Math.min(high, Math.max(low, value - shift * shared[other])));
      parameters.set(
        Parameter.Weight,
        other,
        parameters.get(Parameter.Value, other) / parameters.get(Parameter.Size, other),
      );
      for (let i = 0; i < this.lanes.length; i++) {
        covariance.set(other, i, covariance.get(other, i) - (shared[other] * shared[i]) / variance);
      }
    }
  }

  /** -1 for a name that has no lane. */
  laneOf(name: string): number {
    return this.lanes.findIndex((lane) => lane.name === name);
  }

  /** What one unit of a lane's score adds to a logit. */
  weight(lane: number): number {
    return this.parameters.get(Parameter.Weight, lane);
  }

  logit(index: number): number {
    return this.classes.get(PerClass.Logit, index);
  }

  probability(index: number): number {
    return this.#probabilities.values[index];
  }

  /** A class's recent mean probability. */
  share(index: number): number {
    return this.classes.get(PerClass.Share, index);
  }

  saveModel(): FilterModel {
    const weights = Object.fromEntries(this.weighedNames().map((name) => [name, this.weight(this.laneOf(name))]));
    return { weights, ...saveRows(this.classes, CLASS_ROWS) };
  }

  saveTrainer(): FilterTrainer {
    const all = indices(this.lanes.length);
    const parameters = this.lanes.map(({ name }, lane) => ({
      name,
      value: this.parameters.get(Parameter.Value, lane),
      low: this.parameters.get(Parameter.Low, lane),
      high: this.parameters.get(Parameter.High, lane),
      priorVariance: this.parameters.get(Parameter.PriorVariance, lane),
      size: this.parameters.get(Parameter.Size, lane),
    }));
    const covariance = this.#covariance.save({ rows: all, columns: all });
    return { version: 1, labels: this.struct.labels, parameters, covariance };
  }

  /** The `absent` lanes, which the snapshot does not have, start with no weight. */
  load(model: FilterModel, trainer: FilterTrainer | undefined, absent: readonly Lane[] = []): void {
    const isStored = (name: string): boolean => absent.every((lane) => lane.name !== name);
    checkNames(Object.keys(model.weights), this.weighedNames().filter(isStored));
    this.lanes.forEach(({ name, prior }, lane) => {
      if (!isStored(name)) this.setPrior(lane, { ...prior, mean: 0, low: Math.min(0, prior.low) });
    });
    for (const [name, weight] of Object.entries(model.weights)) {
      this.parameters.set(Parameter.Weight, this.laneOf(name), weight);
    }
    loadRows(this.classes, CLASS_ROWS, model);
    if (!trainer) return;
    const { parameters, covariance } = trainer;
    const names = parameters.map(({ name }) => name);
    checkNames(names, this.lanes.map(({ name }) => name).filter(isStored));
    check(
      covariance.rows === names.length && covariance.columns === names.length,
      'the covariance has the wrong shape',
    );
    const order = names.map((name) => this.laneOf(name));
    parameters.forEach((parameter, i) => this.#setParameter(order[i], parameter));
    this.#covariance.load(covariance, { rows: order, columns: order });
    this.struct.labels = trainer.labels;
  }

  /** The lanes that hold scores. */
  protected weighedNames(): string[] {
    return this.lanes.map(({ name }) => name);
  }

  #startFromPriors(): void {
    this.parameters.clear();
    this.parameters.row(Parameter.Size).fill(1);
    this.#covariance.clear();
    this.lanes.forEach(({ prior, isLogit }, lane) => {
      this.parameters.set(Parameter.Sizing, lane, isLogit ? 0 : 1);
      this.setPrior(lane, prior);
    });
  }

  #setParameter(lane: number, parameter: Omit<FilterTrainer['parameters'][number], 'name'>): void {
    this.parameters.set(Parameter.Value, lane, parameter.value);
    this.parameters.set(Parameter.Low, lane, parameter.low);
    this.parameters.set(Parameter.High, lane, parameter.high);
    this.parameters.set(Parameter.PriorVariance, lane, parameter.priorVariance);
    this.parameters.set(Parameter.Size, lane, parameter.size);
  }
}

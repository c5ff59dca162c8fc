import { InputError, SnapshotError } from '../errors.ts';
import { flatRows } from '../features/flat-rows.ts';
import { decodeSnapshot, encodeSnapshot } from '../snapshot/format.ts';
import type { SavedState } from '../snapshot/state.ts';
import type {
  DriftEvent,
  Explanation,
  Features,
  Label,
  LearnManyOptions,
  LearnManyResult,
  LearnOptions,
  LearnResult,
  ManyOptions,
  ModelStats,
  NumericRows,
  Prediction,
  Predictions,
  Predictor,
} from '../types.ts';
import { checkWeight } from './checks.ts';
import { explain } from './explain.ts';
import { Learner } from './learner.ts';
import { type ClassifierOptions, type ResolvedOptions, resolveOptions } from './options.ts';
import type { ModelTotals } from './totals.ts';

export const ONLINE_KIND = 'online';
const NO_OPTIONS: LearnOptions = {};

/**
 * An online classifier for streams in which many labels are wrong. It follows H-RVFL (Akhtar et al., "Advancing RVFL
 * networks: Robust classification with the HawkEye loss function"), with preconditioned steps and several heads.
 *
 * ```ts
 * const model = new OnlineClassifier();
 * model.learn({ amount: 12.5, country: 'DE' }, 'genuine');
 * model.predict({ amount: 9.9, country: 'DE' }).label; // 'genuine'
 * ```
 */
export class OnlineClassifier implements Predictor {
  readonly options: ResolvedOptions;
  readonly #learner: Learner;
  readonly #driftListeners = new Set<(event: DriftEvent) => void>();

  constructor(options: ClassifierOptions = {}) {
    this.options = resolveOptions(options);
    this.#learner = new Learner(this.options);
  }

  /** A model that carries on bit for bit as the one that was saved would have. */
  static restore(snapshot: Uint8Array): OnlineClassifier {
    const { kind, state } = decodeSnapshot(snapshot);
    if (kind !== ONLINE_KIND) throw new SnapshotError(`the snapshot holds a ${kind} model, not an online one`);
    const { options, learner } = state as { options: ClassifierOptions; learner: SavedState };
    const model = new OnlineClassifier(options);
    model.#learner.load(learner);
    return model;
  }

  get classes(): readonly Label[] {
    return this.#learner.classes.labels;
  }

  get inputNames(): readonly string[] {
    return this.#learner.encoder.schema.names.slice();
  }

  /** How many examples the model has learned. */
  get version(): number {
    return this.#learner.examples;
  }

  predict(features: Features): Prediction {
    try {
      this.#learner.encoder.read(features);
    } catch (error) {
      throw this.#rejected(error);
    }
    this.#predict();
    return this.#prediction();
  }

  learn(features: Features, label: Label, options: LearnOptions = NO_OPTIONS): LearnResult {
    const learner = this.#learner;
    const { weight = 1, trusted, late } = options;
    let index: number;
    try {
      checkWeight(weight);
      index = learner.classes.indexOf(label);
      if (index < 0) learner.classes.checkRoom(1, label);
      learner.encoder.read(features);
    } catch (error) {
      throw this.#rejected(error);
    }
    this.#predict();
    const prediction = this.#prediction();
    const { drifts } = learner;
    const suspicion = learner.learn(label, index, weight, Boolean(trusted), Boolean(late));
    if (learner.drifts > drifts) this.#announce({ examples: learner.examples, drifts: learner.drifts });
    return { prediction, suspicion };
  }

  predictMany(rows: NumericRows, options: ManyOptions = {}): Predictions {
    const { classes, predicted, confidence, probabilities } = this.#many(rows, undefined, options);
    return { classes, predicted, confidence, probabilities };
  }

  /** As `learn` row by row; a row whose label is null is only predicted. If any row is bad, none is learned. */
  learnMany(rows: NumericRows, labels: ArrayLike<Label | null>, options: LearnManyOptions = {}): LearnManyResult {
    return this.#many(rows, labels, options);
  }

  /** Which inputs moved the prediction, and how far. */
  explain(features: Features): Explanation {
    this.#learner.encoder.read(features);
    this.#learner.predict();
    return { prediction: this.#prediction(), ...explain(this.#learner) };
  }

  stats(): ModelStats {
    return this.#learner.stats();
  }

  totals(): ModelTotals {
    return this.#learner.totals.read(this.classes);
  }

  /** Calls the listener for each confirmed drift, as the call that confirmed it ends. Returns a function that stops it. */
  onDrift(listener: (event: DriftEvent) => void): () => void {
    this.#driftListeners.add(listener);
    return () => void this.#driftListeners.delete(listener);
  }

  snapshot(): Uint8Array {
    return encodeSnapshot(ONLINE_KIND, { options: this.options, learner: this.#learner.save() });
  }

  #predict(): void {
    const learner = this.#learner;
    learner.predict();
    learner.totals.countPrediction(learner.predicted, learner.confidence);
  }

  #prediction(): Prediction {
    const { classes, predicted, confidence, probabilities, examples } = this.#learner;
    const label = predicted < 0 ? null : classes.labels[predicted];
    return { label, confidence, probabilities: classes.keyed(probabilities), modelVersion: examples };
  }

  #many(rows: NumericRows, labels: ArrayLike<Label | null> | undefined, options: LearnManyOptions): LearnManyResult {
    const learner = this.#learner;
    const { encoder, classes } = learner;
    const { weights, trusted } = options;
    const { values, count, width, fields, classCount } = this.#checkMany(rows, labels, options);
    const predicted = new Int32Array(count);
    const confidence = new Float64Array(count);
    const probabilities = new Float64Array(count * classCount);
    const suspicion = new Float64Array(labels ? count : 0);
    const late = Boolean(options.late);
    const events: DriftEvent[] = [];
    for (let row = 0; row < count; row++) {
      encoder.readFlat(fields, values, row * width);
      this.#predict();
      predicted[row] = learner.predicted;
      confidence[row] = learner.confidence;
      const own = learner.probabilities;
      for (let i = 0; i < classes.size; i++) probabilities[row * classCount + i] = own[i];
      const label = labels?.[row];
      if (label === null || label === undefined) continue;
      const { drifts } = learner;
      suspicion[row] = learner.learn(label, classes.indexOf(label), weights?.[row] ?? 1, Boolean(trusted?.[row]), late);
      if (learner.drifts > drifts) events.push({ examples: learner.examples, drifts: learner.drifts });
    }
    for (const event of events) this.#announce(event);
    return { classes: classes.labels, predicted, confidence, probabilities, suspicion };
  }

  #checkMany(rows: NumericRows, labels: ArrayLike<Label | null> | undefined, options: LearnManyOptions) {
    const { encoder, classes } = this.#learner;
    try {
      const flat = flatRows(rows, options, labels?.length);
      for (const name of ['weights', 'trusted'] as const) {
        const length = options[name]?.length ?? flat.count;
        if (length !== flat.count) throw new InputError(`${name} has ${length} values for ${flat.count} rows`);
      }
      const newLabels = new Set<string>();
      for (let row = 0; labels && row < flat.count; row++) {
        const label = labels[row];
        if (label === null || label === undefined) continue;
        if (classes.indexOf(label) < 0) classes.checkRoom(newLabels.add(String(label)).size, label);
        if (options.weights) checkWeight(options.weights[row]);
      }
      return { ...flat, fields: encoder.flatFields(flat.columns), classCount: classes.size + newLabels.size };
    } catch (error) {
      throw this.#rejected(error);
    }
  }

  #rejected(error: unknown): unknown {
    if (error instanceof InputError) this.#learner.totals.rejects++;
    return error;
  }

  #announce(event: DriftEvent): void {
    for (const listener of this.#driftListeners) listener(event);
  }
}

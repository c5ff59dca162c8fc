import { InputError, SnapshotError } from '../errors.ts';
import { passRecentInputs, watchOf } from '../features/watches.ts';
import type { InputHealth } from '../health/types.ts';
import { decodeSnapshot, encodeSnapshot } from '../snapshot/snapshot.ts';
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
  ScoreKeeper,
  SnapshotOptions,
} from '../types.ts';
import { checkAllowed, checkAnnotations, checkWeight } from './checks.ts';
import { explain } from './explain.ts';
import { Engine } from './engine.ts';
import { checkLearnOptions, LEARN_MANY_OPTIONS, MANY_OPTIONS, SNAPSHOT_OPTIONS } from '../options/calls.ts';
import { type ClassifierOptions, type ResolvedOptions, resolveOptions } from '../options/classifier.ts';
import { checkOptions, resolveTable } from '../options/table.ts';
import { dropJunk, learnLabel } from './learn-label.ts';
import { statsOf } from './stats.ts';
import { type Job, RowRunner } from './row-runner.ts';
import { loadEngine, saveModel, saveTrainer } from './stored-engine.ts';
import type { ModelTotals } from './totals.ts';

const NO_OPTIONS: LearnOptions<never> = {};

/**
 * An online classifier for streams in which many labels are wrong. It follows H-RVFL (Akhtar et al., "Advancing RVFL
 * networks: Robust classification with the HawkEye loss function"), with preconditioned steps and several heads.
 *
 * ```ts
 * const model = new OnlineClassifier();
 * model.learn({ amount: 12.5, country: 'DE' }, 'genuine');
 * model.predict({ amount: 9.9, country: 'DE' }).label; // 'genuine'
 * ```
 *
 * With `new OnlineClassifier<'fraud' | 'genuine'>()`, no other label compiles.
 */
export class OnlineClassifier<L extends Label = Label> implements Predictor<L> {
  readonly options: ResolvedOptions;
  readonly #engine: Engine;
  readonly #driftListeners = new Set<(event: DriftEvent) => void>();
  #keepers: readonly ScoreKeeper[] = [];
  #runner: RowRunner | undefined;

  constructor(options: ClassifierOptions<NoInfer<L>> = {}) {
    this.#engine = options instanceof Engine ? options : new Engine(resolveOptions(options as ClassifierOptions));
    this.options = this.#engine.options;
    watchOf.set(this, this.#engine.encoder.watch);
  }

  /** A model that carries on bit for bit as the one that was saved would have. */
  static restore<L extends Label = Label>(snapshot: Uint8Array): OnlineClassifier<L> {
    const stored = decodeSnapshot(snapshot);
    if (stored.kind !== 'online') throw new SnapshotError('the snapshot holds a batch model, not an online one');
    if (!stored.trainer) {
      throw new SnapshotError(
        'the snapshot was saved without its trainer, so it cannot learn: open it with restoreModel',
      );
    }
    return classifierOn(loadEngine(stored));
  }

  get classes(): readonly L[] {
    return this.#engine.classes.labels as L[];
  }

  get inputNames(): readonly string[] {
    return this.#engine.encoder.schema.inputNames;
  }

  /** How many examples the model has learned. */
  get version(): number {
    return this.#engine.struct.examples;
  }

  /** As in `stats()`, at no cost. */
  get canSuspect(): boolean {
    return this.#engine.concept.meter.hasSkill;
  }

  predict(features: Features): Prediction<L> {
    try {
      this.#engine.encoder.read(features);
    } catch (error) {
      throw this.#rejected(error);
    }
    this.#engine.predict();
    return this.#prediction(this.version) as Prediction<L>;
  }

  learn(features: Features, label: L, options: LearnOptions<L> = NO_OPTIONS): LearnResult<L> {
    const engine = this.#engine;
    if (options !== NO_OPTIONS) checkLearnOptions(options);
    let index: number;
    try {
      if (options.weight !== undefined) checkWeight(options.weight);
      checkAnnotations(options);
      index = engine.classes.indexOf(label);
      if (index < 0) {
        checkAllowed(this.options, label);
        engine.classes.checkRoom(1, label);
      }
      engine.encoder.read(features);
    } catch (error) {
      throw this.#rejected(error);
    }
    const { version } = this;
    learnLabel(engine, label, index, options);
    const prediction = this.#prediction(version);
    const { suspicion } = engine.struct;
    if (index < 0) {
      // The prediction was made before the model knew of this class.
      delete prediction.probabilities[String(label)];
      dropJunk(engine, label);
    }
    for (const keeper of this.#keepers) keeper.add(label, prediction);
    if (engine.newDrifts.length > 0) this.#announceDrifts();
    return { prediction, suspicion } as LearnResult<L>;
  }

  predictMany(rows: NumericRows, options: ManyOptions = {}): Predictions<L> {
    checkOptions(MANY_OPTIONS, options);
    const { classes, predicted, confidence, probabilities } = this.#many(rows, undefined, options);
    return { classes, predicted, confidence, probabilities };
  }

  /** As `learn` row by row; a row whose label is null is only predicted. If any row is bad, none is learned. */
  learnMany(rows: NumericRows, labels: ArrayLike<L | null>, options: LearnManyOptions<L> = {}): LearnManyResult<L> {
    checkOptions(LEARN_MANY_OPTIONS, options);
    return this.#many(rows, labels, options);
  }

  /** Which inputs moved the prediction, and how far. */
  explain(features: Features): Explanation<L> {
    this.#engine.encoder.read(features);
    this.#engine.peek();
    return { prediction: this.#prediction(this.version), ...explain(this.#engine) } as Explanation<L>;
  }

  stats(): ModelStats<L> {
    return statsOf(this.#engine) as ModelStats<L>;
  }

  /** Forgets a class, and keeps all else. Should its label come again, it is a new class. */
  retire(label: L): void {
    const { classes } = this.#engine;
    const index = classes.indexOf(label);
    if (index < 0) throw new InputError(`the model has no class "${label}"`);
    if (classes.size === 1) throw new InputError(`"${label}" is the model's only class`);
    this.#engine.retire(index);
  }

  inputHealth(): InputHealth[] {
    return this.#engine.encoder.watch.health();
  }

  inheritRecentInputs(previous: Predictor): void {
    passRecentInputs(previous, this);
  }

  totals(): ModelTotals {
    return this.#engine.totals.read(this.classes);
  }

  /** Calls the listener for each confirmed drift, as the call that confirmed it ends. Returns a function that stops it. */
  onDrift(listener: (event: DriftEvent) => void): () => void {
    this.#driftListeners.add(listener);
    return () => void this.#driftListeners.delete(listener);
  }

  /** Scores each later label against the prediction made just before it is learned. Returns a function that stops it. */
  scoreInto(keeper: ScoreKeeper): () => void {
    this.#keepers = [...this.#keepers, keeper];
    return () => {
      this.#keepers = this.#keepers.filter((other) => other !== keeper);
    };
  }

  snapshot(options: SnapshotOptions = {}): Uint8Array {
    const { trainer } = resolveTable<SnapshotOptions>(SNAPSHOT_OPTIONS, options);
    const engine = this.#engine;
    return encodeSnapshot({ kind: 'online', model: saveModel(engine), trainer: trainer ? saveTrainer(engine) : null });
  }

  #prediction(modelVersion: number): Prediction {
    const { classes, decision } = this.#engine;
    const { predicted, confidence } = decision.struct;
    const label = predicted < 0 ? null : classes.labels[predicted];
    return { label, confidence, probabilities: classes.keyed(decision.probabilities.values), modelVersion };
  }

  #many(rows: NumericRows, labels: ArrayLike<Label | null> | undefined, options: LearnManyOptions): LearnManyResult<L> {
    this.#runner ??= new RowRunner(this.#engine);
    let job: Job;
    try {
      job = this.#runner.check(rows, labels, options);
    } catch (error) {
      throw this.#rejected(error);
    }
    const result = this.#runner.run(job);
    if (labels) for (const keeper of this.#keepers) keeper.addMany(labels, result);
    this.#announceDrifts();
    return result as LearnManyResult<L>;
  }

  #rejected(error: unknown): unknown {
    if (error instanceof InputError) this.#engine.totals.rejects++;
    return error;
  }

  #announceDrifts(): void {
    for (const event of this.#engine.newDrifts.splice(0)) for (const listener of this.#driftListeners) listener(event);
  }
}

/** The classifier around an engine that was loaded, warm-started or tuned. Not part of the package's interface. */
export function classifierOn<L extends Label = Label>(engine: Engine): OnlineClassifier<L> {
  return new OnlineClassifier(engine as never);
}

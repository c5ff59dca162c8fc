import { watchOf } from '../features/watches.ts';
import type { InputHealth } from '../health/types.ts';
import type { ResolvedOptions } from '../options/classifier.ts';
import type {
  Explanation,
  Features,
  Label,
  ManyOptions,
  NumericRows,
  Prediction,
  Predictions,
  Predictor,
} from '../types.ts';
import type { OnlineClassifier } from './online-classifier.ts';
import type { ModelTotals } from './totals.ts';

/** An online model that was saved without its trainer. It answers as that model did, and cannot learn. */
export class FrozenClassifier<L extends Label = Label> implements Predictor<L> {
  readonly #model: OnlineClassifier<L>;

  /** Use `restoreModel`. */
  constructor(model: OnlineClassifier<L>) {
    this.#model = model;
    watchOf.set(this, watchOf.get(model));
  }

  get options(): ResolvedOptions {
    return this.#model.options;
  }

  get classes(): readonly L[] {
    return this.#model.classes;
  }

  get inputNames(): readonly string[] {
    return this.#model.inputNames;
  }

  /** How many examples the model had learned. */
  get version(): number {
    return this.#model.version;
  }

  predict(features: Features): Prediction<L> {
    return this.#model.predict(features);
  }

  predictMany(rows: NumericRows, options?: ManyOptions): Predictions<L> {
    return this.#model.predictMany(rows, options);
  }

  explain(features: Features): Explanation<L> {
    return this.#model.explain(features);
  }

  inputHealth(): InputHealth[] {
    return this.#model.inputHealth();
  }

  inheritRecentInputs(previous: Predictor): void {
    this.#model.inheritRecentInputs(previous);
  }

  totals(): ModelTotals {
    return this.#model.totals();
  }

  snapshot(): Uint8Array {
    return this.#model.snapshot({ trainer: false });
  }
}

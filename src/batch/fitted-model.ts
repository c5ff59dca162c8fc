import { SnapshotError } from '../errors.ts';
import { flatRows } from '../features/flat-rows.ts';
import { passRecentInputs, watchOf } from '../features/watches.ts';
import type { InputHealth } from '../health/types.ts';
import { Arena, type Kernels, type Table } from '../kernels/arena.ts';
import type { Matrix } from '../kernels/table.ts';
import { Classes, outputsFor } from '../labels/classes.ts';
import { DecisionRule } from '../labels/decision.ts';
import type { OnlineClassifier } from '../learner/online-classifier.ts';
import { MANY_OPTIONS } from '../options/calls.ts';
import type { ClassifierOptions } from '../options/classifier.ts';
import { checkOptions, frozenCopy } from '../options/table.ts';
import type { BatchSnapshot } from '../snapshot/batch-schemas.ts';
import { check, loadTable, parseOptions, within } from '../snapshot/checks.ts';
import { decodeSnapshot, encodeSnapshot } from '../snapshot/snapshot.ts';
import type {
  ByLabel,
  Features,
  Label,
  ManyOptions,
  NumericRows,
  Prediction,
  Predictions,
  Predictor,
} from '../types.ts';
import type { Calibration } from './calibration.ts';
import { Network, type SavedNetwork } from './network.ts';
import { type ResolvedFitOptions, resolveFitOptions } from './options.ts';
import type { Doubles } from './products.ts';
import { addOpinion, addTokenScores, type DesignBlock, scoreColumns, softmax } from './scoring.ts';
import { toOnline } from './to-online.ts';

/** How one set of output weights was found. An ensemble has one for each layer. */
export interface Solution {
  /** As given or as chosen. Null for the pseudoinverse. */
  C: number | null;
  /** Zero for a closed form. */
  iterations: number;
  /** False if the limit on iterations ended the descent. */
  converged: boolean;
}

export interface SavedModel {
  options: ResolvedFitOptions;
  network: SavedNetwork;
  labels: Label[];
  classExamples: number[];
  /** The weights have a column for each of the layout's `featureColumns`. */
  banks: (Solution & { weights: Matrix })[];
  calibration: Calibration;
}

/** A model that `fit` made. It predicts as the online classifier does, and never changes. */
export class FittedModel<L extends Label = Label> implements Predictor<L> {
  readonly options: ResolvedFitOptions;
  /** How many examples it was fitted to. */
  readonly version: number;
  readonly #saved: SavedModel;
  readonly #kernels: Kernels;
  readonly #network: Network;
  readonly #classes = new Classes();
  readonly #decision: DecisionRule;
  readonly #weights: Table[];
  readonly #row: DesignBlock & { tokens: Int32Array[] };
  readonly #bankScores: Doubles;
  readonly #scores: Float64Array;

  /** Use `fit` or `FittedModel.restore`. */
  constructor(saved: SavedModel) {
    const arena = new Arena();
    const outputs = outputsFor(saved.labels.length);
    this.options = frozenCopy(saved.options);
    this.version = saved.classExamples.reduce((sum, count) => sum + count, 0);
    this.#saved = saved;
    this.#kernels = arena.kernels;
    this.#network = Network.restore(arena, saved.options, saved.network);
    watchOf.set(this, this.#network.encoder.watch);
    this.#classes.load(saved.labels);
    this.#decision = new DecisionRule(arena, saved.options);
    this.#decision.setClasses(saved.labels);
    this.#decision.shares.values.set(saved.classExamples.map((count) => count / this.version));
    const { shared, own, sparse, banks, featureColumns } = this.#network.layout;
    check(saved.banks.length === banks, `it has ${saved.banks.length} sets of weights and should have ${banks}`);
    this.#weights = saved.banks.map(({ weights }) => {
      const table = arena.floats(outputs, shared + own + sparse);
      loadTable(table, weights, { columns: featureColumns });
      return table;
    });
    this.#row = { rows: arena.floats(1, this.#network.layout.width), tokens: [], at: 0, count: 1 };
    this.#bankScores = arena.table(Float64Array, 1, outputs);
    this.#scores = new Float64Array(outputs);
  }

  static restore<L extends Label = Label>(snapshot: Uint8Array): FittedModel<L> {
    const stored = decodeSnapshot(snapshot);
    if (stored.kind !== 'batch') throw new SnapshotError('the snapshot holds an online model, not a batch one');
    return openFittedModel(stored);
  }

  get classes(): readonly L[] {
    return this.#classes.labels as L[];
  }

  get inputNames(): readonly string[] {
    return this.#network.encoder.schema.inputNames;
  }

  get solutions(): Solution[] {
    return this.#saved.banks.map(({ C, iterations, converged }) => ({ C, iterations, converged }));
  }

  predict(features: Features): Prediction<L> {
    this.#network.encoder.read(features);
    this.#decide();
    const { predicted, confidence } = this.#decision.struct;
    const probabilities = this.#classes.keyed(this.#decision.probabilities.values) as ByLabel<L, number>;
    return { label: this.classes[predicted] ?? null, confidence, probabilities, modelVersion: this.version };
  }

  predictMany(rows: NumericRows, options: ManyOptions = {}): Predictions<L> {
    checkOptions(MANY_OPTIONS, options);
    const { values, others, count, width, columns } = flatRows(rows, options);
    const { encoder } = this.#network;
    const { classes } = this;
    const fields = encoder.flatFields(columns);
    const predicted = new Int32Array(count);
    const confidence = new Float64Array(count);
    const probabilities = new Float64Array(count * classes.length);
    for (let row = 0; row < count; row++) {
      encoder.readFlat(fields, values, row * width, others);
      this.#decide();
      confidence[row] = this.#decision.struct.confidence;
      predicted[row] = this.#decision.struct.predicted;
      probabilities.set(this.#decision.probabilities.row(0), row * classes.length);
    }
    return { classes, predicted, confidence, probabilities };
  }

  inputHealth(): InputHealth[] {
    return this.#network.encoder.watch.health();
  }

  inheritRecentInputs(previous: Predictor): void {
    passRecentInputs(previous, this);
  }

  /**
   * An online classifier that at first predicts as this model does, and goes on learning. It keeps this model's features
   * and decision rule; `options` may set the rest.
   */
  toOnline(options: ClassifierOptions<L> = {}): OnlineClassifier<L> {
    return toOnline(this.#saved, this.#network, this.#weights, options as ClassifierOptions) as OnlineClassifier<L>;
  }

  snapshot(): Uint8Array {
    const { options, labels, classExamples, banks, calibration } = this.#saved;
    const { encoderTrainer, ...network } = this.#saved.network;
    const model = { options, labels, classExamples, network, banks, calibration };
    return encodeSnapshot({ kind: 'batch', model, trainer: { encoder: encoderTrainer } });
  }

  /** Fills in the probabilities of the record last read, and picks a class. */
  #decide(): void {
    const { layout } = this.#network;
    const row = this.#row;
    const scores = this.#bankScores;
    row.tokens[0] = this.#network.write(row.rows, 0);
    this.#scores.fill(0);
    for (let bank = 0; bank < layout.banks; bank++) {
      scoreColumns(this.#kernels, layout, scores, row, bank, this.#weights[bank]);
      addTokenScores(layout, scores, row, this.#weights[bank]);
      addOpinion(this.#scores, 0, scores, 0, layout.banks, this.options.combine);
    }
    const { probabilities, struct } = this.#decision;
    this.#kernels.decide(struct.handle, softmax(probabilities.row(0), this.#scores, 0, this.#saved.calibration.scale));
  }
}

export function openFittedModel<L extends Label = Label>({ model, trainer }: BatchSnapshot): FittedModel<L> {
  const rows = model.classExamples.reduce((sum, count) => sum + count, 0);
  const options = parseOptions(model.options, (given) => resolveFitOptions(given, rows));
  return within('its model', () => {
    check(rows > 0 && model.classExamples.length === model.labels.length, 'the classes do not agree with their counts');
    return new FittedModel({ ...model, options, network: { ...model.network, encoderTrainer: trainer.encoder } });
  });
}

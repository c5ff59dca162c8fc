/** Labels with the same text (`1`, `"1"`) are one class, reported as it was first seen. */
export type Label = string | number | boolean;

/** Keyed by the label's text. With typed labels, a key must be one of them, and any may be absent. */
export type ByLabel<L extends Label, Value> = string extends L ? Record<string, Value> : { [Text in `${L}`]?: Value };

/**
 * A record of numbers, strings, booleans, dates and gaps (null, undefined, NaN, ±Infinity), nested records and arrays
 * of those, or a plain numeric array.
 */
export type Features = object;

export interface Prediction<L extends Label = Label> {
  /** Null before the first label, and when the model abstains. */
  label: L | null;
  /** The probability of the chosen class. */
  confidence: number;
  /** The probability that each class is the true one, keyed by the label's text. */
  probabilities: ByLabel<L, number>;
  /** How many examples the model had learned. */
  modelVersion: number;
}

export interface LearnOptions<L extends Label = Label> {
  /** How many examples this one counts as. Default 1. */
  weight?: number;
  /** The label is known to be right: it is never doubted, and it shows the model how the others err. */
  trusted?: boolean;
  /**
   * Predictions run well ahead of this label, as behind a label join. The model then stops leaning on the last few
   * labels, which it would not have when it predicts.
   */
  late?: boolean;
  /** Who gave the label, such as an annotator or a rule. With `auditOf`, who gave that one. */
  source?: string;
  /** The row was picked at random and checked, and had carried this label. Implies `trusted`. */
  auditOf?: L;
  /** For an audit of a row that the model has already learned: what it answered when it first met the row. */
  answered?: L;
}

export interface LearnResult<L extends Label = Label> {
  /** The prediction made before learning. */
  prediction: Prediction<L>;
  /** The probability that the given label is wrong. */
  suspicion: number;
}

/** Rows one after another in a typed array, or an ml-matrix `Matrix`. NaN is a gap. */
export type NumericRows =
  Float32Array | Float64Array | { rows: number; columns: number; get(row: number, column: number): number };

export interface ManyOptions {
  /**
   * The columns' names, to read each row as a record, or their number, to read it as a plain array. Needed only to
   * name columns, or to predict on a typed array.
   */
  columns?: number | readonly string[];
}

export interface LearnManyOptions<L extends Label = Label> extends ManyOptions {
  weights?: ArrayLike<number>;
  trusted?: ArrayLike<boolean | number>;
  sources?: ArrayLike<string | null | undefined>;
  auditOf?: ArrayLike<L | null | undefined>;
  answered?: ArrayLike<L | null | undefined>;
  late?: boolean;
}

export interface Predictions<L extends Label = Label> {
  /** The classes known after the call, in order of first appearance. */
  classes: readonly L[];
  /** Each row's index into `classes`; -1 where `predict` gives null. */
  predicted: Int32Array;
  confidence: Float64Array;
  /** Row by row, one value for each of `classes`. */
  probabilities: Float64Array;
}

export interface LearnManyResult<L extends Label = Label> extends Predictions<L> {
  suspicion: Float64Array;
}

/** What hears predictions together with their labels. `Scores` is one. */
export interface ScoreKeeper {
  add(actual: Label, prediction: Pick<Prediction, 'label' | 'probabilities'>): void;
  /** A null label marks a row that had none. */
  addMany(actual: ArrayLike<Label | null>, result: Omit<Predictions, 'confidence'>): void;
}

export interface ClassStats<L extends Label = Label> {
  label: L;
  /** How many examples carried this label. */
  examples: number;
  /** The estimated recent share of this class's true members that carry another label. */
  noiseRate: number;
}

export interface SourceStats {
  source: string;
  /** How many labels it has given. */
  labels: number;
  /** The estimated recent share of them that are wrong. */
  noiseRate: number;
  /** Whether it errs so much more than the others that its labels, or those of one class, count for little. */
  isBad: boolean;
  /** Its own habit, if it has one: of the rows that it labels `given`, the share `rate` are of the class `truth`. */
  confusion: { truth: Label; given: Label; rate: number } | null;
}

/** An estimate, and the range that holds the real value 95 times in 100. */
export interface Interval {
  estimate: number;
  low: number;
  high: number;
}

export interface AuditStats {
  labels: number;
  /** The share of the given labels that are wrong. */
  noiseRate: Interval;
  /** Against the true labels. */
  accuracy: Interval;
}

export interface ModelStats<L extends Label = Label> {
  examples: number;
  trustedExamples: number;
  /** Distinct input names seen, up to the limit. */
  inputs: number;
  classes: ClassStats<L>[];
  /**
   * The recent share of wrong labels, if `audit` is there. If not, the share that the model can see to be inconsistent,
   * which may be far smaller.
   */
  noiseRate: number;
  /**
   * Recent accuracy against the labels as given, and its estimate against the true ones, which is null unless audits or
   * plainly even noise support one. The whole is null before any score.
   */
  accuracy: { observed: number; corrected: number | null } | null;
  /** Null until there are 30 audits. */
  audit: AuditStats | null;
  /** Those with the most labels first. */
  sources: SourceStats[];
  /** False while the answers are no better than chance, when suspicion says nothing. */
  canSuspect: boolean;
  /** Labels of sorted batches that still wait to be mixed in, and labels so far of classes that were not taken in. */
  setAside: { batched: number; unknown: number };
  drifts: number;
}

export interface DriftEvent {
  /** How many examples the model had learned when it confirmed the drift. */
  examples: number;
  /** How many drifts it has confirmed, this one included. */
  drifts: number;
}

export interface Explanation<L extends Label = Label> {
  prediction: Prediction<L>;
  /** The class that the effects are measured against: the likeliest other one. */
  against: L | null;
  /** What the inputs leave of the log-odds against that class: a typical record's, and any local correction. */
  baseline: number;
  /** How far each input moved the log-odds by differing from a typical record, largest in size first. */
  inputs: { input: string; effect: number }[];
}

/**
 * - `missing`: recent events lack it far more often than the learned ones did.
 * - `new`: recent events have it, and the learned ones did not.
 * - `changed-type`: it held numbers and now holds words, or the like.
 * - `shifted`: its numbers have another size, or its categories are others.
 * - `one-off`: its values hardly ever come twice, so nothing can be learned from them.
 */
export type InputStatus = 'ok' | 'missing' | 'new' | 'changed-type' | 'shifted' | 'one-off';

/** How an input's recent values compare with those that the model learned from. */
export interface InputHealth {
  /** A nested input is named by its path, as in `user.country`. */
  input: string;
  status: InputStatus;
  /** The evidence in a few words, such as "in 0% of recent events, and 100% of those learned". Empty for `ok`. */
  detail: string;
}

export interface SnapshotOptions {
  /** False leaves out all that only learning needs. Such a snapshot opens with `restoreModel`, for predicting. */
  trainer?: boolean;
}

/** What online and batch models have in common. */
export interface Predictor<L extends Label = Label> {
  readonly classes: readonly L[];
  /** The inputs learned from, a nested one by its path, as in `user.country`. */
  readonly inputNames: readonly string[];
  predict(features: Features): Prediction<L>;
  predictMany(rows: NumericRows, options?: ManyOptions): Predictions<L>;
  /** How each input's recent values compare with those that the model learned from. */
  inputHealth(): InputHealth[];
  /** Takes over the recent events of the model that this one replaces, so that `inputHealth` need not start afresh. */
  inheritRecentInputs(previous: Predictor): void;
  snapshot(): Uint8Array;
}

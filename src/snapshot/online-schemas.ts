// The stored form of an online model.
import * as v from 'valibot';
import { EncoderModel, EncoderTrainer, MapModel } from './feature-schemas.ts';
import { amount, count, doubleMatrix, doubles, floatMatrix, floats, labels, options, real } from './values.ts';

/** Checked by the code that loads it, which has its schema. A migration gives null for what the older release lacked. */
const part = v.unknown();
const heads = v.record(v.string(), part);

const FilterModel = v.strictObject({
  /** What one unit of each lane's score adds to a logit. */
  weights: v.record(v.string(), real),
  biases: floats,
  shares: floats,
});
export type FilterModel = v.InferOutput<typeof FilterModel>;

const FilterTrainer = v.strictObject({
  version: v.literal(1),
  labels: count,
  /** In the order of the covariance's rows and columns. */
  parameters: v.array(
    v.strictObject({
      name: v.string(),
      value: real,
      low: real,
      high: real,
      priorVariance: amount,
      size: v.pipe(real, v.gtValue(0)),
    }),
  ),
  covariance: floatMatrix,
});
export type FilterTrainer = v.InferOutput<typeof FilterTrainer>;

const CalibratorModel = v.strictObject({ inUse: v.boolean(), filter: FilterModel, heads: v.nullable(heads) });
export type CalibratorModel = v.InferOutput<typeof CalibratorModel>;

const CalibratorTrainer = v.strictObject({
  version: v.literal(1),
  labels: count,
  audits: count,
  misses: amount,
  lastLabel: count,
  sameClass: amount,
  usualConfidence: real,
  selectionExcess: doubles,
  selectionVariance: doubles,
  filter: FilterTrainer,
  heads: v.nullable(heads),
});
export type CalibratorTrainer = v.InferOutput<typeof CalibratorTrainer>;

const NoiseTrainer = v.strictObject({
  version: v.literal(1),
  rows: count,
  excess: real,
  variance: real,
  agreement: real,
  agreementVariance: amount,
  classes: v.strictObject({ cutoffs: doubles, predicted: doubles, anchors: doubles, masses: doubles }),
  anchorLabels: doubleMatrix,
});
export type NoiseTrainer = v.InferOutput<typeof NoiseTrainer>;

const DriftTrainer = v.strictObject({
  version: v.literal(1),
  drifts: count,
  rows: count,
  mistakeRate: real,
  excess: real,
  grace: count,
  youth: count,
  leads: v.strictObject({ steady: real, supple: real, robust: real }),
});
export type DriftTrainer = v.InferOutput<typeof DriftTrainer>;

const RestsTrainer = v.strictObject({
  version: v.literal(1),
  reviewAt: count,
  /** By head: the example at which it last woke or fell asleep, the idle reviews in a row, and the example at which it wakes. */
  heads: v.record(v.string(), v.strictObject({ since: count, idleReviews: count, wakeAt: count })),
});
export type RestsTrainer = v.InferOutput<typeof RestsTrainer>;

const ConceptModel = v.strictObject({
  heads,
  blend: FilterModel,
  /** The blend for rows far ahead and its noise, while the fast heads are awake. Without it, one blend serves all rows. */
  ahead: v.nullable(v.strictObject({ blend: FilterModel, noise: real, isAdrift: v.boolean() })),
  /** The share of labels drawn at random, as the blend has fitted it and as far as it is confirmed, and how far the answers have shown any skill. */
  noise: v.strictObject({ fitted: real, confirmed: real, hidden: amount, skill: amount }),
});
export type ConceptModel = v.InferOutput<typeof ConceptModel>;

const ConceptTrainer = v.strictObject({
  heads,
  blend: FilterTrainer,
  ahead: v.nullable(FilterTrainer),
  noise: NoiseTrainer,
  rests: v.nullable(RestsTrainer),
  order: v.nullable(v.strictObject({ watch: part, mixer: part })),
});
export type ConceptTrainer = v.InferOutput<typeof ConceptTrainer>;

const OnlineModel = v.strictObject({
  options,
  labels,
  examples: count,
  correctsFlips: v.boolean(),
  encoder: EncoderModel,
  map: MapModel,
  ...ConceptModel.entries,
  calibrator: CalibratorModel,
});
export type OnlineModel = v.InferOutput<typeof OnlineModel>;

const OnlineTrainer = v.strictObject({
  counts: v.strictObject({
    version: v.literal(1),
    classExamples: doubles,
    keepChances: doubles,
    lessons: count,
    trustedExamples: count,
    scored: amount,
    observedAccuracy: real,
  }),
  encoder: EncoderTrainer,
  ...ConceptTrainer.entries,
  calibrator: CalibratorTrainer,
  drift: DriftTrainer,
  concepts: v.strictObject({
    version: v.literal(1),
    trialRows: count,
    changedRows: count,
    parked: v.pipe(
      v.array(v.strictObject({ lead: amount, model: ConceptModel, trainer: ConceptTrainer })),
      v.maxLength(8),
    ),
  }),
  labels: v.nullable(v.strictObject({ admission: part, sources: part, audits: part })),
});
export type OnlineTrainer = v.InferOutput<typeof OnlineTrainer>;

export const OnlineSnapshot = v.strictObject({
  kind: v.literal('online'),
  model: OnlineModel,
  trainer: v.nullable(OnlineTrainer),
});
export type OnlineSnapshot = v.InferOutput<typeof OnlineSnapshot>;

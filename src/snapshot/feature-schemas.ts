// The stored form of the way from a record to a row of features, which online and batch models share.
import * as v from 'valibot';
import { bytes, count, doubles, floatMatrix, floats, integers, real } from './values.ts';

/** A sample of the learned events in summary, with a value or a row for each of the first columns. */
const Profile = v.strictObject({
  events: count,
  /** Made from a model that kept no sample: only its numbers' ranges and its inputs' least shares are known. */
  isRough: v.boolean(),
  numbers: floats,
  dates: floats,
  words: floats,
  unixTimes: floats,
  cutCounts: floats,
  cuts: floatMatrix,
  nonzeroCounts: floats,
  nonzeroCuts: floatMatrix,
  commonValues: floatMatrix,
  commonCounts: floatMatrix,
});
export type Profile = v.InferOutput<typeof Profile>;

const SavedProbe = v.strictObject({
  column: count,
  until: count,
  counts: v.strictObject(
    v.entriesFromList(
      ['values', 'nextReview', 'positives', 'unixTimes', 'wholes', 'kept', 'words', 'sentences', 'novelties'],
      count,
    ),
  ),
  values: doubles,
  labels: integers,
});
export type SavedProbe = v.InferOutput<typeof SavedProbe>;

export const EncoderModel = v.strictObject({
  schema: v.strictObject({
    names: v.array(v.string()),
    firstNumbers: count,
    cohorts: integers,
    columnOf: integers,
    identities: integers,
    readings: integers,
    format1: v.strictObject({ columns: count, literal: bytes }),
  }),
  scales: v.strictObject({
    centres: doubles,
    gains: doubles,
    offsets: doubles,
    counts: doubles,
    chances: doubles,
    courses: doubles,
  }),
  /** The hash of the token in each slot. */
  vocabulary: integers,
  profile: Profile,
});
export type EncoderModel = v.InferOutput<typeof EncoderModel>;

export const EncoderTrainer = v.strictObject({
  version: v.literal(1),
  scales: v.strictObject({ spreads: doubles, streaks: doubles, trends: doubles, records: count }),
  vocabulary: v.strictObject({ counts: integers, hand: count }),
  learned: count,
  sample: v.strictObject({ inherits: v.boolean(), events: doubles, widths: integers, kinds: bytes, values: floats }),
  probes: v.strictObject({ open: v.array(SavedProbe), done: bytes, nextRound: count }),
});
export type EncoderTrainer = v.InferOutput<typeof EncoderTrainer>;

const LayerWeights = v.strictObject({ bias: floats, inputWeights: floatMatrix, layerWeights: floatMatrix });
export type LayerWeights = v.InferOutput<typeof LayerWeights>;

export const MapModel = v.strictObject({
  /** Stands for the hashes, the scaling and the draws of random weights, none of which is stored. */
  version: v.literal(1),
  usualLength: real,
  lengthGain: real,
  /** Null for a layer whose weights are those that the seed draws. */
  layers: v.array(v.nullable(LayerWeights)),
});
export type MapModel = v.InferOutput<typeof MapModel>;

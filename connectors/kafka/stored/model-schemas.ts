// The records that hold an app's model, its history and the changes asked of it. The rule in schema.ts holds here too.
import * as v from 'valibot';
import { isRecord } from '../../../src/options/checks.ts';
import { byPartition, label, offset, time, topicIds } from './fields.ts';

/** In APP.model, after the chunks of the model that it names. */
const manifest = v.strictObject({
  snapshot: v.strictObject({
    /** That of the last whole snapshot. */
    id: v.string(),
    /** Its chunks, and those of the patches since. */
    chunks: offset,
    version: offset,
    publishedAt: time,
    /** It is the app's only checkpoint, as in format 1. */
    hasTrainer: v.boolean(),
  }),
  /** The next offset of the examples topic to learn from. */
  position: offset,
  /** The offsets of each events partition that the model has taken in. */
  seen: byPartition(v.strictObject({ first: offset, next: offset })),
  topicIds,
  /** The app serves a given model, which need not be this one. */
  isFrozen: v.optional(v.literal(true)),
});

/** Its chunks lie at or after the offset. */
const blob = v.strictObject({ id: v.string(), chunks: offset, offset });
export type BlobPlace = v.InferOutput<typeof blob>;

/** The labels of these spans of time, ends included, and of these sources. */
const selection = v.strictObject({
  spans: v.array(v.strictObject({ from: time, to: time })),
  sources: v.array(v.string()),
});
export type Selection = v.InferOutput<typeof selection>;

/** What a rollback to the time `to` took out of a stretch of the examples topic: a selection, or else everything. */
const omission = v.strictObject({ to: time, first: offset, next: offset, only: v.nullable(selection) });
export type Omission = v.InferOutput<typeof omission>;

const checkpoint = v.strictObject({
  blob,
  bytes: offset,
  at: time,
  /** The next offset of the examples topic to learn from. */
  position: offset,
  /** The change that replaced the model which grew from this one, if there was one before the next checkpoint. */
  until: v.nullable(v.strictObject({ at: time, position: offset })),
  omissions: v.array(omission),
  examples: v.number(),
  accuracy: v.nullable(v.number()),
  noiseRate: v.number(),
});
export type Checkpoint = v.InferOutput<typeof checkpoint>;

const outcome = v.strictObject({
  id: v.string(),
  at: time,
  description: v.string(),
  /** Why nothing was changed, or else the time of the checkpoint just before the change. */
  refusal: v.nullable(v.string()),
  undo: v.nullable(time),
});
export type Outcome = v.InferOutput<typeof outcome>;

/** In APP.history, after the checkpoints' chunks. Both lists have the oldest first. */
const history = v.strictObject({ checkpoints: v.array(checkpoint), changes: v.array(outcome) });

const jsonRecord = v.custom<Record<string, unknown>>(isRecord);

/** The first line of a checkpoint, before its snapshot. It has the rows that are in the running for review. */
const checkpointHeader = v.strictObject({ review: v.nullable(jsonRecord) });

/** In APP.examples, so that a change has its place in the order of learning. */
const change = v.variant('kind', [
  v.strictObject({ kind: v.literal('rollback'), id: v.string(), to: time, relearnWithout: v.nullable(selection) }),
  v.strictObject({
    kind: v.literal('edit'),
    id: v.string(),
    model: v.nullable(blob),
    options: jsonRecord,
    retire: v.array(label),
  }),
]);

/** In APP.start: by input topic, each partition's first offset. The topic's first record holds. */
const start = v.strictObject({ from: time, inputs: v.array(v.tuple([v.string(), v.array(offset)])) });

export const MODEL_SCHEMAS = { manifest, history, checkpointHeader, change, start };

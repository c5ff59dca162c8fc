// What the pipeline keeps in its own topics. These types are the format: they share nothing with those in memory, and a
// change to any of them needs a new FORMAT, a step in migrations.ts and a fixture.
import * as v from 'valibot';
import { byPartition, label, offset, time, topicIds } from './fields.ts';
import { MODEL_SCHEMAS } from './model-schemas.ts';

export const FORMAT = 2;

const id = v.union([v.string(), v.number()]);

/** In APP.offsets. */
const scorerCheckpoint = v.strictObject({ topic: v.string(), next: offset, topicIds });

/** The first line of a record in APP.events-by-id or APP.examples. */
const parcelHeader = v.strictObject({
  /** The topic that the rows' positions are in. */
  topic: v.string(),
  /** The rows' labels go through the join. If not, those in APP.events-by-id have been sent to the learner already. */
  joined: v.boolean(),
  /** By partition of the events topic, the offset before which every event has been dealt with. */
  progress: byPartition(offset),
  /** In APP.events-by-id: who wrote it, and the time of the last event of that commit, for any task; 0 for none. */
  scorer: v.optional(v.strictObject({ partition: offset, lastTime: time })),
});

/** The first line of a record in APP.labels-by-id. Its progress is by partition of the labels topic. */
const labelsHeader = v.strictObject({ progress: byPartition(offset), reached: time });

/** In APP.label-offsets. */
const routerCheckpoint = v.strictObject({
  labelsTopic: v.string(),
  /** The next offset in each partition of the labels topic. */
  labels: v.array(offset),
  /** The time of the last label, and how far the labels are believed to have got. */
  lastTime: time,
  reached: time,
  topicIds,
});

/** The parcel to go on from, and by partition of the input topic, the first offset that is still to come. */
const feed = v.strictObject({ parcel: offset, progress: byPartition(offset) });

/** In APP.join-state, after the pages that it vouches for: see join-pages.ts. */
const joinCheckpoint = v.strictObject({
  /** How many tasks the ids are dealt out to. */
  tasks: offset,
  events: feed,
  labels: feed,
  /** How far the timestamps of either side had got when the wall clock showed `at`. */
  clock: v.nullable(v.strictObject({ events: time, labels: time, at: time })),
  lostLabels: v.nullable(v.strictObject({ rank: v.number(), until: time })),
  pages: v.strictObject({ salt: offset, rows: offset, digest: offset }),
  topicIds,
});

/** In APP.join, which only 0.1.0 wrote. */
const soleJoinCheckpoint = v.strictObject({
  labelsTopic: v.string(),
  labels: v.array(offset),
  /** For each partition of APP.pending: the parcel to go on from, and the first event that is still to come. */
  events: v.array(v.strictObject({ parcel: offset, next: offset })),
});

const heldEvent = v.strictObject({ id, predicted: v.nullable(label) });
const heldLabel = v.strictObject({
  label,
  weight: v.optional(v.number()),
  trusted: v.optional(v.boolean()),
  partition: offset,
  offset,
});
const entry = { id: v.string(), since: time, sequence: offset };

/** In APP.join, followed by a tab and its event's text. */
const soleJoinEntry = v.variant('state', [
  v.strictObject({ state: v.literal('waiting'), ...entry, event: heldEvent }),
  v.strictObject({ state: v.literal('early'), ...entry, label: heldLabel }),
  v.strictObject({ state: v.literal('joined'), ...entry, event: heldEvent, label: heldLabel, eventTime: time }),
  v.strictObject({ state: v.literal('expired'), ...entry }),
]);

export const SCHEMAS = {
  ...MODEL_SCHEMAS,
  scorerCheckpoint,
  parcelHeader,
  labelsHeader,
  routerCheckpoint,
  joinCheckpoint,
  soleJoinCheckpoint,
  soleJoinEntry,
};

export type Kind = keyof typeof SCHEMAS;
export type Stored<K extends Kind> = v.InferOutput<(typeof SCHEMAS)[K]>;

type Probabilities = Record<string, number>;
type StoredLabel = v.InferOutput<typeof label>;
type Given = {
  label: StoredLabel;
  weight?: number;
  trusted?: boolean;
  source?: string;
  auditOf?: StoredLabel;
  answered?: StoredLabel;
};

/** A later line of a parcel, followed by a tab and its event's text. */
export type ParcelRow = [
  partition: number,
  offset: number,
  time: number,
  id: string | number | null,
  predicted: StoredLabel | null,
  given: Given | null,
  /** Where the position is not in the header's topic. */
  topic?: string,
];

/** In APP.labels-by-id. */
export type LabelRow = [
  partition: number,
  offset: number,
  /** Its time, less that of the row before. */
  step: number,
  /** Its place in the order of time, less its time. */
  lag: number,
  id: string | number,
  given: StoredLabel | Given,
];

/** By hand, since it runs for every event. The model checks a label's weight itself. */
export function isParcelRow(row: unknown): row is ParcelRow {
  return (
    Array.isArray(row) &&
    (row.length === 6 || (row.length === 7 && typeof row[6] === 'string')) &&
    Number.isSafeInteger(row[0]) &&
    Number.isSafeInteger(row[1]) &&
    typeof row[2] === 'number' &&
    (row[3] === null || typeof row[3] === 'string' || typeof row[3] === 'number') &&
    (row[4] === null || isLabel(row[4])) &&
    (row[5] === null || isLabel(row[5].label))
  );
}

export function isLabelRow(row: unknown): row is LabelRow {
  return (
    Array.isArray(row) &&
    row.length === 6 &&
    Number.isSafeInteger(row[0]) &&
    Number.isSafeInteger(row[1]) &&
    typeof row[2] === 'number' &&
    typeof row[3] === 'number' &&
    (typeof row[4] === 'string' || typeof row[4] === 'number') &&
    isLabel(row[5]?.label ?? row[5])
  );
}

/** Valibot's records leave out keys such as "constructor", which a class may be named. */
export function isProbabilities(value: unknown): value is Probabilities {
  return typeof value === 'object' && value !== null && Object.values(value).every((p) => typeof p === 'number');
}

function isLabel(value: unknown): boolean {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
}

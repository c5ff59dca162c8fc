import type { Connection } from '../client/connection.ts';
import {
  countPartitions,
  createTopic,
  describeTopic,
  growTopic,
  type NewTopic,
  offsetAt,
  partitionsOf,
  shapeOf,
} from '../client/topics.ts';
import type { TopicPartition } from '../client/types.ts';
import { messageOf, SetupError, START_ANEW } from '../errors.ts';
import { MOST_JOIN_TASKS, placesOf } from '../join/partitions.ts';
import type { Log } from '../log.ts';
import type { Settings } from './options.ts';
import { startingOffsets } from './starts.ts';

/** What the tasks need to know of the topics as they are. */
export interface TopicLimits {
  predictionPartitions: number;
  /** A compacted predictions topic takes no record without a key. */
  predictionsNeedKeys: boolean;
  maxBytes: Map<string, number>;
  /** The largest event that fits the pipeline's own topics. */
  maxEventBytes: number;
  /** Fixed when the app first has labels, since ids are dealt out by it. Without labels it is 0. */
  joinTasks: number;
  /** By `nameOf` an input's partition, where the app began to read it, if not at its beginning. */
  starts: Map<string, number>;
}

interface OwnTopic {
  name: string;
  partitions: number;
  config: { 'cleanup.policy': 'compact' | 'delete' } & Record<string, string | number>;
}

const MIB = 2 ** 20;
const MINUTE = 60_000;
/** Room for an id, a label and a prediction beside an event, each at its limit and escaped. */
const EVENT_WRAPPING_BYTES = 32_768;
/** And in the join, for the labels of its other sources. */
const FURTHER_LABELS_BYTES = 65_536;
const LEAST_MAX_BYTES = 1_000_000;
const RARELY_COMPACTED_MS = 24 * 60 * MINUTE;
const REPORTS = { 'cleanup.policy': 'delete' } as const;
const QUEUE = {
  'cleanup.policy': 'delete',
  'retention.ms': 7 * 24 * 60 * MINUTE,
  'max.message.bytes': 4 * MIB,
} as const;
/** Small segments, since the newest is never compacted. Every reader starts from a tail or a list, so tombstones may go soon. */
const STATE = {
  'cleanup.policy': 'compact',
  'segment.bytes': 64 * MIB,
  'segment.ms': 10 * MINUTE,
  'delete.retention.ms': 10 * MINUTE,
  'max.message.bytes': 4 * MIB,
} as const;

/** Checks that the inputs exist, creates the other topics, and refuses any whose settings would lose state. */
export async function prepareTopics(connection: Connection, settings: Settings): Promise<TopicLimits> {
  const { events, labels, predictions, predictOnly, model, own } = settings;
  const { length: partitions } = await partitionsOf(connection, events);
  if (labels !== undefined) await partitionsOf(connection, labels);
  if (predictOnly && !model) await partitionsOf(connection, own.model);

  await checkNoStateIsMissing(connection, settings);
  const joinTasks = labels === undefined ? 0 : await countJoinTasks(connection, settings, partitions);
  const topics = ownTopics(settings, partitions, joinTasks);
  const isMissing = (await countPartitions(connection, predictions)) === 0;
  const wanted = isMissing ? [{ name: predictions, partitions, config: REPORTS }, ...topics] : topics;
  await ensure(connection, settings, wanted);

  const maxBytes = new Map<string, number>();
  for (const topic of topics) maxBytes.set(topic.name, await check(connection, topic, settings.log));
  const output = await describeTopic(connection, predictions);
  const limitOf = (name: string): number => maxBytes.get(name) ?? Number.POSITIVE_INFINITY;
  const room = Math.min(
    4 * MIB,
    limitOf(own.examples),
    limitOf(own.eventsById),
    limitOf(own.joinState) - FURTHER_LABELS_BYTES,
  );
  return {
    predictionPartitions: (await partitionsOf(connection, predictions)).length,
    predictionsNeedKeys: output.cleanupPolicy.includes('compact'),
    maxBytes: maxBytes.set(predictions, output.maxBytes),
    maxEventBytes: room - EVENT_WRAPPING_BYTES,
    joinTasks,
    starts: await startingOffsets(connection, settings),
  };
}

async function countJoinTasks(connection: Connection, { own }: Settings, partitions: number): Promise<number> {
  return (await countPartitions(connection, own.joinState)) || Math.min(partitions, MOST_JOIN_TASKS);
}

/** Each task is known to the group by the partition that it reads: the learner and the join first, as dearest to move. */
export async function listTasks(
  connection: Connection,
  settings: Settings,
  joinTasks: number,
): Promise<TopicPartition[]> {
  const { events, labels, predictOnly, own } = settings;
  const scorers = await partitionsOf(connection, events);
  for (const { name, partitions } of ownTopics(settings, scorers.length, joinTasks)) {
    // The events topic may have grown.
    if ((await partitionsOf(connection, name)).length < partitions) await growTopic(connection, name, partitions);
  }
  await partitionsOf(connection, settings.predictions);
  const only = (topic: string | undefined): TopicPartition[] => (topic === undefined ? [] : placesOf(topic, 1));
  return [
    ...only(predictOnly ? undefined : own.examples),
    ...placesOf(own.eventsById, joinTasks),
    ...only(labels),
    ...scorers,
  ];
}

function ownTopics(
  { own, labels, predictOnly, startFrom, review, ...reports }: Settings,
  partitions: number,
  joinTasks: number,
): OwnTopic[] {
  const scoring = [
    { name: own.offsets, partitions, config: STATE },
    { name: reports.deadLetters, partitions: 1, config: REPORTS },
    ...(startFrom === 'beginning' ? [] : [{ name: own.start, partitions: 1, config: STATE }]),
  ];
  const learning = [
    { name: own.examples, partitions: 1, config: QUEUE },
    { name: own.model, partitions: 1, config: STATE },
    { name: own.history, partitions: 1, config: STATE },
    { name: reports.suspects, partitions: 1, config: REPORTS },
    { name: reports.drift, partitions: 1, config: REPORTS },
    ...(review.budget === undefined ? [] : [{ name: reports.reviewQueue, partitions: 1, config: REPORTS }]),
  ];
  const joining = [
    { name: own.joinState, partitions: joinTasks, config: STATE },
    { name: own.eventsById, partitions: joinTasks, config: QUEUE },
    { name: own.labelsById, partitions: joinTasks, config: QUEUE },
    { name: own.labelOffsets, partitions: 1, config: STATE },
  ];
  return [...scoring, ...(predictOnly ? [] : learning), ...(labels === undefined ? [] : joining)];
}

/** An app's topics are all made before any is written to. So one that is missing beside a used one was deleted. */
async function checkNoStateIsMissing(connection: Connection, { own, predictOnly, labels }: Settings): Promise<void> {
  const exists = async (topic: string): Promise<boolean> => (await countPartitions(connection, topic)) > 0;
  const isUsed = async (topic: string): Promise<boolean> =>
    (await exists(topic)) && (await offsetAt(connection, 'end', { topic, partition: 0 })) > 0;
  const joining = [own.joinState, own.eventsById, own.labelsById, own.labelOffsets];
  const families = [
    { witnesses: [own.examples, own.model], needed: [own.offsets, own.examples, own.model] },
    ...(labels === undefined ? [] : [{ witnesses: joining, needed: joining }]),
  ];
  for (const { witnesses, needed } of predictOnly ? [] : families) {
    if (!(await Promise.all(witnesses.map(isUsed))).includes(true)) continue;
    for (const topic of needed) {
      await partitionsOf(connection, topic).catch((error) => {
        if (!(error instanceof SetupError) || error.cause) throw error;
        throw new SetupError(`The topic "${topic}" was deleted, and part of this app's state with it. ${START_ANEW}`);
      });
    }
  }
}

/** New topics get as many replicas as the events have: a cluster's own default is often one. */
async function ensure(connection: Connection, { events, log }: Settings, topics: OwnTopic[]): Promise<void> {
  const { replicas } = await shapeOf(connection, events);
  for (const topic of topics) {
    const found = await countPartitions(connection, topic.name);
    if (found === 0) await createAsAllowed(connection, { ...topic, replicas }, log);
    else if (found < topic.partitions) await growTopic(connection, topic.name, topic.partitions);
  }
}

/** Hosted services refuse some settings. Only the cleanup policy is needed; the rest are left out where they must be. */
async function createAsAllowed(connection: Connection, topic: OwnTopic & NewTopic, log: Log): Promise<void> {
  const refusalOf = (request: NewTopic): Promise<SetupError | null> =>
    createTopic(connection, request).then(
      () => null,
      (error) => (error instanceof SetupError ? error : Promise.reject(error)),
    );
  const refusal = await refusalOf(topic);
  if (refusal === null) return;
  const { 'cleanup.policy': policy, ...wishes } = topic.config;
  const config: OwnTopic['config'] = { 'cleanup.policy': policy };
  for (const [name, value] of Object.entries(wishes)) {
    const trial = { ...topic, config: { ...config, [name]: value }, validateOnly: true };
    if ((await refusalOf(trial)) === null) config[name] = value;
  }
  await createTopic(connection, { ...topic, config });
  const without = Object.keys(wishes).filter((name) => !(name in config));
  log({
    level: 'warn',
    message: 'Created a topic without the settings that the cluster refuses',
    topic: topic.name,
    without,
    cause: messageOf(refusal),
  });
}

/** Gives the topic's size limit. */
async function check(connection: Connection, { name, config }: OwnTopic, log: Log): Promise<number> {
  const { cleanupPolicy, maxBytes, uncompactedMs } = await describeTopic(connection, name);
  if (cleanupPolicy !== config['cleanup.policy']) {
    throw new SetupError(`The topic "${name}" needs cleanup.policy=${config['cleanup.policy']}, not ${cleanupPolicy}`);
  }
  if (maxBytes < LEAST_MAX_BYTES) {
    throw new SetupError(`The topic "${name}" needs max.message.bytes of at least ${LEAST_MAX_BYTES}, not ${maxBytes}`);
  }
  if (cleanupPolicy === 'compact' && uncompactedMs > RARELY_COMPACTED_MS) {
    const message = `This topic is seldom compacted, so it grows large; set segment.ms=${STATE['segment.ms']} if you can`;
    log({ level: 'warn', message, topic: name });
  }
  return maxBytes;
}

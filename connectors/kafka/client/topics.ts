import kafkajs from 'kafkajs';
import { SetupError } from '../errors.ts';
import { pause } from '../waiting.ts';
import type { Connection } from './connection.ts';
import { errorType, failOn } from './faults.ts';
import { exchange, type FieldReader, type FieldWriter } from './fields.ts';
import { byTopic, nameOf, type TopicPartition } from './types.ts';
import { READ_COMMITTED, READ_UNCOMMITTED } from './wire.ts';

const ADMIN_TIMEOUT_MS = 20_000;
const CLUSTER_DEFAULT = -1;
const CREATE_TOPICS = { key: 19, name: 'CreateTopics', version: 3 };
const CREATE_PARTITIONS = { key: 37, name: 'CreatePartitions', version: 1 };
const UNKNOWN_TOPIC = 3;

export interface TopicShape {
  id: string | null;
  partitions: number;
  replicas: number;
}

/** The topic as it is now, with no partitions if there is no such topic. */
export function shapeOf(connection: Connection, topic: string): Promise<TopicShape> {
  return connection.query(`look up the topic "${topic}"`, async () => {
    const { errorCode, id, partitions } = await connection.lookUp(topic);
    if (errorCode === UNKNOWN_TOPIC) return { id: null, partitions: 0, replicas: 0 };
    failOn(errorCode);
    // A partition that is being moved has more replicas for a while.
    return { id, partitions: partitions.length, replicas: Math.min(...partitions.map(({ replicas }) => replicas)) };
  });
}

export async function countPartitions(connection: Connection, topic: string): Promise<number> {
  return (await shapeOf(connection, topic)).partitions;
}

/** The partitions of a topic that must exist. */
export async function partitionsOf(
  connection: Connection,
  topic: string,
  atLeast: number = 1,
): Promise<TopicPartition[]> {
  // A new topic or partition takes a moment to reach every broker.
  let length = 0;
  for (let tries = 0; tries < 10; tries++, await pause(200)) {
    length = await countPartitions(connection, topic);
    if (length >= atLeast) return Array.from({ length }, (_, partition) => ({ topic, partition }));
  }
  if (length > 0) throw new SetupError(`The topic "${topic}" had ${atLeast} partitions, and now has ${length}`);
  throw new SetupError(`The topic "${topic}" does not exist. Create it, or check its name.`);
}

export interface NewTopic {
  name: string;
  partitions: number;
  config?: Record<string, string | number>;
  replicas?: number;
  /** Only ask whether the cluster would create it. */
  validateOnly?: boolean;
}

/** It is no error if another worker has just created it. */
export function createTopic(connection: Connection, topic: NewTopic): Promise<void> {
  const { name, partitions, config = {}, replicas = CLUSTER_DEFAULT, validateOnly = false } = topic;
  const write = (body: FieldWriter): void => {
    body.structures([name], () => {
      body.string(name).int32(partitions).int16(replicas);
      body.structures([], () => {}); // the cluster places the replicas
      body.structures(Object.entries(config), ([setting, value]) => body.string(setting).string(String(value)));
    });
    body.int32(ADMIN_TIMEOUT_MS).int8(Number(validateOnly));
  };
  return connection.request(`create the topic "${name}"`, async () =>
    exchange(await connection.controller(), CREATE_TOPICS, write, readOutcome).catch(unless('TOPIC_ALREADY_EXISTS')),
  );
}

export function growTopic(connection: Connection, topic: string, count: number): Promise<void> {
  const write = (body: FieldWriter): void => {
    body.structures([topic], () => body.string(topic).int32(count).int32(CLUSTER_DEFAULT));
    body.int32(ADMIN_TIMEOUT_MS).int8(0);
  };
  return connection.request(`add partitions to "${topic}"`, async () =>
    exchange(await connection.controller(), CREATE_PARTITIONS, write, readOutcome).catch(unless('INVALID_PARTITIONS')),
  );
}

function readOutcome(answer: FieldReader): void {
  answer.throttleTime();
  answer.structures(() => {
    answer.string(); // topic
    failOn(answer.int16(), answer.string());
  });
}

export interface TopicConfig {
  cleanupPolicy: string;
  /** The most bytes that one batch of records may have. */
  maxBytes: number;
  /** The longest that a record can stay in the newest segment, which is never compacted. */
  uncompactedMs: number;
}

export function describeTopic(connection: Connection, topic: string): Promise<TopicConfig> {
  const configNames = ['cleanup.policy', 'max.message.bytes', 'segment.ms', 'max.compaction.lag.ms'];
  return connection.query(`read the settings of "${topic}"`, async () => {
    const { resources } = await (await connection.controller()).describeConfigs({
      resources: [{ type: kafkajs.ConfigResourceTypes.TOPIC, name: topic, configNames }],
    });
    const [policy, maxBytes, segmentMs, lagMs] = configNames.map(
      (name) => resources[0].configEntries.find(({ configName }) => configName === name)?.configValue,
    );
    return {
      cleanupPolicy: policy ?? 'delete',
      maxBytes: Number(maxBytes ?? 2 ** 20),
      uncompactedMs: Math.min(Number(segmentMs ?? 0), Number(lagMs ?? Number.POSITIVE_INFINITY)),
    };
  });
}

const EDGES = {
  start: { timestamp: -2, isolationLevel: READ_UNCOMMITTED },
  /** Just before the first transaction that is still open. */
  committed: { timestamp: -1, isolationLevel: READ_COMMITTED },
  end: { timestamp: -1, isolationLevel: READ_UNCOMMITTED },
};

export type Edge = keyof typeof EDGES;

/** Each partition's offset at one edge, or that of its first record at or after a time (-1 if none), in the order given. */
export function offsetsAt(connection: Connection, edge: Edge | number, places: TopicPartition[]): Promise<number[]> {
  const { timestamp, isolationLevel } =
    typeof edge === 'number' ? { timestamp: Math.ceil(edge), isolationLevel: READ_COMMITTED } : EDGES[edge];
  return connection.query(`list the offsets of "${places[0].topic}"`, async () => {
    const offsets = new Map<string, number>();
    for (const [leader, led] of await connection.byLeader(places)) {
      const topics = byTopic(led, ({ partition }) => ({ partition, timestamp }));
      for (const { topic, partitions } of (await leader.listOffsets({ isolationLevel, topics })).responses) {
        for (const { partition, offset } of partitions) offsets.set(nameOf({ topic, partition }), Number(offset));
      }
    }
    return places.map((place) => offsets.get(nameOf(place)) as number);
  });
}

export async function offsetAt(connection: Connection, edge: Edge, place: TopicPartition): Promise<number> {
  return (await offsetsAt(connection, edge, [place]))[0];
}

function unless(type: string): (error: unknown) => void {
  return (error) => {
    if (errorType(error) !== type) throw error;
  };
}

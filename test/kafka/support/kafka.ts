// Small ways to put records into a broker and get them back.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { Connection } from '../../../connectors/kafka/client/connection.ts';
import { produce } from '../../../connectors/kafka/client/produce.ts';
import { Reader } from '../../../connectors/kafka/client/reader.ts';
import { offsetAt, partitionsOf } from '../../../connectors/kafka/client/topics.ts';
import { STATE_DIR } from '../../../scripts/broker/state-dir.ts';
import { createTopics } from '../../../scripts/broker/topics.ts';

export const uniqueName = (stem = 'test') => `${stem}-${randomUUID().slice(0, 8)}`;

/** Makes the input topics of a new application, and gives the options that name them. */
export async function newApp(brokers, { partitions = 1, labelPartitions = 0 } = {}) {
  const app = uniqueName('app');
  const [events, labels] = [`${app}-events`, labelPartitions > 0 ? `${app}-labels` : undefined];
  // Retention goes by the records' own timestamps, and some tests replay history.
  await createTopics(
    brokers,
    { [events]: partitions, ...(labels && { [labels]: labelPartitions }) },
    { 'retention.ms': '-1' },
  );
  return { brokers, app, events, labels, predictions: `${app}-predictions`, ...(labels && { stateDir: STATE_DIR }) };
}

/** Deals records out over the topic's partitions. */
export function sendRecords(brokers, topic, records) {
  return Connection.with({ brokers }, undefined, async (connection) => {
    const places = await partitionsOf(connection, topic);
    const share = ({ partition }) => records.filter((_, index) => index % places.length === partition);
    await produce(
      connection,
      places.map((place) => ({ ...place, records: share(place) })),
    );
  });
}

export const sendJson = (brokers, topic, values) =>
  sendRecords(
    brokers,
    topic,
    values.map((value) => ({ value: JSON.stringify(value) })),
  );

/** Lends `work` a connected `admin` or `producer` of kafkajs's own. */
export async function withKafkajs(brokers, kind, work) {
  const kafka = new Kafka({ brokers, logLevel: logLevel.NOTHING, connectionTimeout: 10_000 });
  const client = kafka[kind]({ createPartitioner: Partitioners.DefaultPartitioner });
  await client.connect();
  return work(client).finally(() => client.disconnect());
}

/** As `sendJson`, with a timestamp for each value. */
export const sendJsonAt = (brokers, topic, values, timeOf) =>
  withKafkajs(brokers, 'producer', async (producer) => {
    const messages = values.map((value) => ({ value: JSON.stringify(value), timestamp: timeOf(value) }));
    for (let at = 0; at < values.length; at += 1000)
      await producer.send({ topic, messages: messages.slice(at, at + 1000) });
  });

/** Every committed record, partition by partition. */
export function readRecords(brokers, topic) {
  return Connection.with({ brokers }, undefined, async (connection) => {
    const fetches = [];
    for (const place of await partitionsOf(connection, topic)) {
      const reader = new Reader(connection, place, await offsetAt(connection, 'start', place));
      for await (const records of reader.until(await offsetAt(connection, 'committed', place))) fetches.push(records);
    }
    return fetches.flat();
  });
}

export const readJson = async (brokers, topic) =>
  (await readRecords(brokers, topic)).map(({ value }) => JSON.parse(String(value)));

/** Polls until `check` gives something truthy. The limit is generous, since only a failure waits for it. */
export async function until(what, check, { timeout = 90_000, interval = 50 } = {}) {
  for (const deadline = Date.now() + timeout; Date.now() < deadline; await sleep(interval)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

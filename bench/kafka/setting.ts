import { fileURLToPath } from 'node:url';
import { type KafkaMessage, toKafka } from 'hrvfl/kafka';
import { from, lastValueFrom } from 'rxjs';
import { startCluster } from '../../scripts/broker/cluster.ts';
import { createTopics } from '../../scripts/broker/topics.ts';
import { numberRows } from '../peers/generated.ts';

export const PARTITIONS = 6;

const DISTINCT_ROWS = 50_000;
const ROWS_A_SEND = 10_000;

/** Lends `work` a new broker, or those in KAFKA_BROKERS. */
export async function withBrokers(work: (brokers: string[]) => Promise<void>): Promise<void> {
  if (process.env.KAFKA_BROKERS) return work(process.env.KAFKA_BROKERS.split(','));
  const cluster = await startCluster();
  try {
    await work(cluster.brokers);
  } finally {
    await cluster.stop();
  }
}

export function uniqueName(stem: string): string {
  return `bench-${stem}-${crypto.randomUUID().slice(0, 8)}`;
}

export async function newTopic(brokers: string[], stem: string): Promise<string> {
  const topic = uniqueName(stem);
  await createTopics(brokers, { [topic]: PARTITIONS }, { 'retention.ms': '-1' });
  return topic;
}

const rows = [...numberRows(DISTINCT_ROWS)].map(({ features, label }) => ({
  features: JSON.stringify(features),
  label,
}));

/** Records by id, as JSON: 20 numbers and two classes, with a fifth of the labels wrong. */
export const records = {
  labelled: (id: number) =>
    `{"id":${id},"features":${rows[id % DISTINCT_ROWS].features},"label":"${rows[id % DISTINCT_ROWS].label}"}`,
  unlabelled: (id: number) => `{"id":${id},"features":${rows[id % DISTINCT_ROWS].features}}`,
  label: (id: number) => `{"id":${id},"label":"${rows[id % DISTINCT_ROWS].label}"}`,
};

/** Writes `count` records to each topic, taking the topics in turn so that their timestamps interleave. */
export async function fill(
  brokers: string[],
  count: number,
  topics: Record<string, (id: number) => string>,
): Promise<void> {
  const sinks = Object.entries(topics).map(([topic, record]) => ({ record, sink: toKafka({ brokers, topic }) }));
  for (let start = 0; start < count; start += ROWS_A_SEND) {
    for (const { record, sink } of sinks) {
      const length = Math.min(ROWS_A_SEND, count - start);
      const messages = Array.from(
        { length },
        (_, row): KafkaMessage => ({ key: String(start + row), value: record(start + row) }),
      );
      await lastValueFrom(from(messages).pipe(sink));
    }
  }
}

/** The command line of one of the programs in this folder. */
export function runner(name: string, job: object): [command: string, words: string[]] {
  return [process.execPath, [fileURLToPath(new URL(name, import.meta.url)), JSON.stringify(job)]];
}

import { Kafka, logLevel } from 'kafkajs';
import { afterAll, beforeAll, describe, onTestFinished } from 'vitest';
import { startCluster } from '../../../scripts/broker/cluster.ts';
import { hasJavaAndMaven } from '../../../scripts/broker/jars.ts';

export { createTopics } from '../../../scripts/broker/topics.ts';

const isWanted = !process.env.SKIP_KAFKA;
const available = isWanted && hasJavaAndMaven();
if (isWanted && !available && process.env.CI)
  throw new Error('The Kafka tests need Java 17 and Maven, and CI may not skip them.');
if (isWanted && !available) console.warn('Skipping the Kafka tests: they need Java 17 and Maven.');

/** `describe`, skipped by `npm run test:quick` and on a machine that cannot run Kafka. */
export const describeKafka = describe.skipIf(!available);

/** Call inside `describeKafka`. The array holds the brokers' addresses once tests run: KAFKA_BROKERS, or a new broker. */
export function useBrokers() {
  const brokers = process.env.KAFKA_BROKERS?.split(',') ?? [];
  let cluster;
  beforeAll(async () => {
    if (brokers.length > 0) return;
    cluster = await startCluster();
    brokers.push(...cluster.brokers);
  }, 300_000);
  afterAll(() => cluster?.stop());
  return brokers;
}

/** A connected `admin` or `producer` of kafkajs's own, for the length of one test. */
export async function kafkajsClient(brokers, kind, options) {
  const client = new Kafka({ brokers, logLevel: logLevel.NOTHING, connectionTimeout: 10_000 })[kind](options);
  await client.connect();
  onTestFinished(() => client.disconnect());
  return client;
}

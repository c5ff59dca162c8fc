import { Kafka, logLevel } from 'kafkajs';
import { describe, onTestFinished } from 'vitest';
import { hasJavaAndMaven } from '../../../scripts/broker/jars.ts';

export { createTopics } from '../../../scripts/broker/topics.ts';

const isWanted = !process.env.SKIP_KAFKA;
const available = isWanted && hasJavaAndMaven();
if (isWanted && !available && process.env.CI)
  throw new Error('The Kafka tests need Java 17 and Maven, and CI may not skip them.');
if (isWanted && !available) console.warn('Skipping the Kafka tests: they need Java 17 and Maven.');

/** `describe`, skipped by `npm run test:quick` and on a machine that cannot run Kafka. */
export const describeKafka = describe.skipIf(!available);

/** The addresses of the broker that all files share. */
export const useBrokers = () => process.env.KAFKA_BROKERS?.split(',') ?? [];

/** A connected `admin` or `producer` of kafkajs's own, for the length of one test. */
export async function kafkajsClient(brokers, kind, options) {
  const client = new Kafka({ brokers, logLevel: logLevel.NOTHING, connectionTimeout: 10_000 })[kind](options);
  await client.connect();
  onTestFinished(() => client.disconnect());
  return client;
}

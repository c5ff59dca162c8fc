import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka, logLevel } from 'kafkajs';

/** Creates topics, given as name and partition count, and waits until they answer. */
export async function createTopics(
  brokers: string[],
  partitions: Record<string, number>,
  config: Record<string, string> = {},
): Promise<void> {
  const admin = new Kafka({ brokers, logLevel: logLevel.NOTHING, connectionTimeout: 10_000 }).admin();
  const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }));
  const topics = Object.entries(partitions).map(([topic, numPartitions]) => ({ topic, numPartitions, configEntries }));
  await admin.connect();
  try {
    await admin.createTopics({ topics, waitForLeaders: false, timeout: 30_000 });
    for (const { topic } of topics) {
      for (let tries = 1; ; tries++) {
        try {
          await admin.fetchTopicOffsets(topic);
          break;
        } catch (error) {
          if (tries === 100) throw error;
          await sleep(100);
        }
      }
    }
  } finally {
    await admin.disconnect();
  }
}

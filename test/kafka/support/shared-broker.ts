// Vitest's global setup for the tests that need a broker. One serves them all, since starting it costs more than most files.
import { startCluster } from '../../../scripts/broker/cluster.ts';
import { hasJavaAndMaven } from '../../../scripts/broker/jars.ts';
// oxlint-disable-next-line import/no-unassigned-import -- made here, so that it is deleted after the last test
import '../../../scripts/broker/state-dir.ts';

export default async function setup(): Promise<(() => Promise<void>) | undefined> {
  if (process.env.KAFKA_BROKERS || !hasJavaAndMaven()) return undefined;
  const cluster = await startCluster();
  process.env.KAFKA_BROKERS = cluster.brokers.join(',');
  return () => cluster.stop();
}

// Records a small pipeline's own topics for the test that later releases still open them. Run it once for each new format:
// npm run build && npx tsx scripts/kafka-fixture.ts test/kafka/fixtures/state-N.json
import { writeFileSync } from 'node:fs';
import { runPipeline } from '../connectors/kafka/index.ts';
import { readRecords, sendJson, until } from '../test/kafka/support/kafka.ts';
import { startCluster } from './broker/cluster.ts';
import { createTopics } from './broker/topics.ts';

const cluster = await startCluster();
const { brokers } = cluster;
await createTopics(brokers, { events: 1, labels: 1 });
await sendJson(brokers, 'events', [
  { id: 'inline', features: { x: 1 }, label: 'a' },
  { id: 'joined', features: { x: 2 } },
  { id: 'waiting', features: { x: 3 } },
]);
await sendJson(brokers, 'labels', [
  { id: 'joined', label: 'b', trusted: true },
  { id: 'early', label: 'a', weight: 2 },
]);
const topics = { app: 'app', events: 'events', labels: 'labels', predictions: 'predictions' };
const pipeline = await runPipeline({
  brokers,
  ...topics,
  modelOptions: { hidden: 4, heads: 'plain' },
  join: { ttl: Infinity },
});
await until('both examples', () => pipeline.stats().learned === 2);
await pipeline.stop();

const state = {};
for (const name of ['offsets', 'pending', 'join', 'examples', 'model']) {
  const records = await readRecords(brokers, `app.${name}`);
  // What compaction would leave.
  const kept = records.filter(
    ({ key }, index) => !key || !records.slice(index + 1).some((later) => key.equals(later.key)),
  );
  state[name] = kept.map(({ offset, key, value, headers }) => ({
    offset,
    key: key?.toString(),
    snapshot: headers.snapshot?.toString(),
    value: value.toString(headers.snapshot ? 'base64' : 'utf8'),
  }));
}
writeFileSync(process.argv[2], `${JSON.stringify(state, null, 1)}\n`);
await cluster.stop();

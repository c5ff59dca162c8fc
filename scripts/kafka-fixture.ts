// Records an app as this release leaves it, for the test that later releases carry on from there. Run it once for each
// format, when that is released: npm run build && npx tsx scripts/kafka-fixture.ts
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { runPipeline } from '../connectors/kafka/index.ts';
import { FORMAT } from '../connectors/kafka/stored/schema.ts';
import { readRecords, sendJson, until } from '../test/kafka/support/kafka.ts';
import { startCluster } from './broker/cluster.ts';
import { STATE_DIR } from './broker/state-dir.ts';
import { createTopics } from './broker/topics.ts';

const cluster = await startCluster();
const { brokers } = cluster;
const options = { brokers, app: 'app', events: 'events', labels: 'labels', predictions: 'predictions' };
const topics: Record<string, object[]> = {};

const ids = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, index) => from + index);
const labelOf = (id: number): object => ({ id, label: id % 4 < 2 ? 'low' : 'high' });
const eventOf = (id: number): object => ({ id, features: { x: (id % 4) + Math.sin(id) / 4, shop: `s${id % 3}` } });

/** Runs the release until it has dealt with these records, then keeps the named topics as compaction would leave them. */
async function stage(events: object[], labels: object[], learned: number, keep: string[]): Promise<void> {
  await sendJson(brokers, 'events', events);
  await sendJson(brokers, 'labels', labels);
  const pipeline = await runPipeline({ ...options, stateDir: STATE_DIR, modelOptions: { hidden: 16 } });
  const waiting = events.filter((event) => !('label' in event)).length;
  await until('the release to catch up', () => {
    const stats = pipeline.stats();
    return (
      stats.events === events.length &&
      stats.join.events === waiting &&
      stats.join.labels === labels.length &&
      stats.learned === learned
    );
  });
  await pipeline.stop();
  for (const name of keep) {
    const records = await readRecords(brokers, name);
    const slots = records.map(({ partition, key, offset }) => `${partition} ${String(key ?? offset)}`);
    topics[name] = records
      .filter((_, index) => slots.lastIndexOf(slots[index]) === index)
      .map(({ partition, offset, key, value, headers }) => ({
        partition,
        offset,
        key: key?.toString(),
        headers: Object.fromEntries(Object.entries(headers).map(([header, text]) => [header, String(text)])),
        base64: value?.toString('base64'),
      }));
  }
}

await createTopics(brokers, { events: 2, labels: 2 });
// Each topic is kept from another stage, so that every task has work left over, as after a kill.
const carrying = ids(0, 200).map((id) => ({ ...eventOf(id), ...labelOf(id) }));
const own = (...names: string[]): string[] => names.map((name) => `app.${name}`);
await stage([...carrying, ...ids(200, 300).map(eventOf)], ids(200, 220).map(labelOf), 220, own('model', 'history'));
await stage([], [...ids(220, 240), ...ids(320, 330)].map(labelOf), 20, own('join-state', 'examples'));
const rest = ['events', 'labels', ...own('offsets', 'events-by-id', 'label-offsets', 'labels-by-id')];
await stage(ids(300, 320).map(eventOf), ids(240, 250).map(labelOf), 10, rest);
writeFileSync(
  new URL(`../test/kafka/fixtures/app-${FORMAT}.json.gz`, import.meta.url),
  gzipSync(JSON.stringify(topics)),
);
await cluster.stop();

import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it, onTestFinished } from 'vitest';
import { Connection } from '../../connectors/kafka/client/connection.ts';
import { produce } from '../../connectors/kafka/client/produce.ts';
import { exportModel, runPipeline } from '../../connectors/kafka/index.ts';
import { STATE_DIR } from '../../scripts/broker/state-dir.ts';
import { createTopics, describeKafka, useBrokers } from './support/broker.ts';
import { readJson, sendJson, uniqueName, until } from './support/kafka.ts';

const EMPTY_PARCEL = { value: '{"format":1,"topic":"none","joined":false,"progress":{}}\n' };
const ids = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

/** Writes a fixture's topics under the name of a new app, and gives that app's options. */
async function install(brokers, topics) {
  const app = uniqueName('app');
  const rename = (name) => (name.startsWith('app.') ? app + name.slice(3) : `${app}-${name}`);
  for (const [name, records] of Object.entries(topics)) {
    const topic = rename(name);
    const isQueue = ['app.pending', 'app.examples'].includes(name);
    const partitions = 1 + Math.max(...records.map(({ partition }) => partition));
    const policy = name.startsWith('app.') && !isQueue ? 'compact' : 'delete';
    await createTopics(brokers, { [topic]: partitions }, { 'cleanup.policy': policy });
    const writes = ids(0, partitions).map((partition) => ({ topic, partition, records: [] }));
    for (const { partition, offset, key, snapshot, value } of records) {
      const renamed = value.replace(/(?<=opic":")(events|labels)(?=")/g, rename);
      // Checkpoints hold offsets into the queues, so the places of transaction markers are filled.
      while (isQueue && writes[partition].records.length < offset) writes[partition].records.push(EMPTY_PARCEL);
      writes[partition].records.push({ key, headers: { snapshot }, value: Buffer.from(renamed, snapshot && 'base64') });
    }
    if (isQueue) for (const write of writes) write.records.push(EMPTY_PARCEL);
    await Connection.with({ brokers }, undefined, (connection) => produce(connection, writes));
  }
  const [events, labels, predictions] = ['events', 'labels', 'predictions'].map(rename);
  // The fixtures grow older, and what waits in them must not run out of time.
  return { brokers, app, events, labels, predictions, stateDir: STATE_DIR, join: { ttl: Infinity } };
}

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

describeKafka('an app written by 0.1.0', () => {
  const brokers = useBrokers();

  it('carries on with its model, offsets, queues and waiting events, and repeats no prediction', async () => {
    const app = await install(brokers, JSON.parse(gunzipSync(fixture('app-1.json.gz'))));
    const eventOf = (id) => ({ id, features: { x: id % 4, shop: 's0' } });
    const labelOf = (id) => ({ id, label: id % 4 < 2 ? 'low' : 'high' });
    expect((await exportModel(app)).stats().examples).toBe(220);

    // In the fixture 200 to 239 have their labels, 240 to 319 wait for them, and the labels of 320 to 329 came early.
    await sendJson(brokers, app.events, ids(320, 330).map(eventOf));
    await sendJson(brokers, app.labels, ids(235, 280).map(labelOf));
    const first = await runPipeline(app);
    onTestFinished(() => first.stop());
    await until('the queued, waiting and early examples', () => first.stats().learned === 20 + 40 + 10);
    await first.stop();
    expect(first.stats()).toMatchObject({ deadLetters: 0, join: { matched: 50, duplicateLabels: 5 } });

    // By now the topics hold records of both formats.
    await sendJson(brokers, app.labels, ids(280, 320).map(labelOf));
    const second = await runPipeline(app);
    onTestFinished(() => second.stop());
    await until('the rest', () => second.stats().learned === 40);
    expect(second.stats()).toMatchObject({ learned: 40, deadLetters: 0, pending: { events: 0, labels: 0 } });
    const outputs = (await readJson(brokers, app.predictions)).sort((a, b) => a.id - b.id);
    expect(outputs.map(({ id, prediction }) => ({ id, label: prediction.label }))).toEqual(ids(320, 330).map(labelOf));
  });

  it('keeps the trust and weight of the labels in its join', async () => {
    const state = Object.entries(JSON.parse(fixture('state-1.json')));
    const topics = state.map(([name, records]) => [`app.${name}`, records.map((each) => ({ partition: 0, ...each }))]);
    const names = await install(brokers, Object.fromEntries(topics));
    await createTopics(brokers, { [names.events]: 1, [names.labels]: 1 });
    await sendJson(brokers, names.events, ['read', 'read', 'read', { id: 'early', features: { x: 4 } }]);
    await sendJson(brokers, names.labels, [
      'read',
      'read',
      { id: 'waiting', label: 'a' },
      { id: 'joined', label: 'b' },
    ]);

    const pipeline = await runPipeline(names);
    onTestFinished(() => pipeline.stop());
    await until('two more examples', () => pipeline.stats().learned === 2);
    expect(pipeline.stats()).toMatchObject({ deadLetters: 0, join: { matched: 2, duplicateLabels: 1 } });
    expect((await exportModel(names)).stats()).toMatchObject({ examples: 4, trustedExamples: 1 });
    expect(await readJson(brokers, names.predictions)).toMatchObject([
      { id: 'early', prediction: { modelVersion: 2 } },
    ]);
  });
});

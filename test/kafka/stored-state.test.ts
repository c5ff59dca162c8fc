import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { exportModel } from '../../connectors/kafka/index.ts';
import { createTopics, describeKafka, useBrokers } from './support/broker.ts';
import { it } from './support/fixtures.ts';
import { installApp } from './support/install-app.ts';
import { readJson, sendJson, until } from './support/kafka.ts';

const ids = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

describeKafka('an app that a release has written', { concurrent: true }, () => {
  const brokers = useBrokers();

  it.for([
    { format: 1, queuedLabels: 0 },
    { format: 2, queuedLabels: 10 },
  ])(
    'carries on from format $format with its model, offsets, queues and waiting events, and repeats no prediction',
    async ({ format, queuedLabels }, { expect, start }) => {
      const app = await installApp(brokers, JSON.parse(gunzipSync(fixture(`app-${format}.json.gz`))));
      const eventOf = (id) => ({ id, features: { x: id % 4, shop: 's0' } });
      const labelOf = (id) => ({ id, label: id % 4 < 2 ? 'low' : 'high' });
      expect((await exportModel(app)).stats().examples).toBe(220);

      // In the fixture 200 to 239 have their labels, 240 to 319 wait for them, and the labels of 320 to 329 came early.
      await sendJson(brokers, app.events, ids(320, 330).map(eventOf));
      await sendJson(brokers, app.labels, ids(235, 280).map(labelOf));
      const first = await start(app);
      await until('the queued, waiting and early examples', () => first.stats().learned === 20 + 40 + 10);
      await first.stop();
      expect(first.stats()).toMatchObject({ deadLetters: 0, join: { matched: 50, duplicateLabels: 5 + queuedLabels } });

      // By now the topics also hold records of today's format.
      await sendJson(brokers, app.labels, ids(280, 320).map(labelOf));
      const second = await start(app);
      await until('the rest', () => second.stats().served?.version === 330 && second.stats().learned === 40);
      expect(second.stats()).toMatchObject({ learned: 40, deadLetters: 0, pending: { events: 0, labels: 0 } });
      const outputs = (await readJson(brokers, app.predictions)).sort((a, b) => a.id - b.id);
      expect(outputs.map(({ id, prediction }) => ({ id, label: prediction.label }))).toEqual(
        ids(320, 330).map(labelOf),
      );
    },
  );

  it('keeps the trust and weight of the labels in a join of format 1', async ({ expect, start }) => {
    const state = Object.entries(JSON.parse(fixture('state-1.json')));
    const topics = state.map(([name, records]) => [`app.${name}`, records.map((each) => ({ partition: 0, ...each }))]);
    const names = await installApp(brokers, Object.fromEntries(topics));
    await createTopics(brokers, { [names.events]: 1, [names.labels]: 1 });
    await sendJson(brokers, names.events, ['read', 'read', 'read', { id: 'early', features: { x: 4 } }]);
    await sendJson(brokers, names.labels, [
      'read',
      'read',
      { id: 'waiting', label: 'a' },
      { id: 'joined', label: 'b' },
    ]);

    const pipeline = await start(names);
    await until('two more examples', () => pipeline.stats().learned === 2);
    expect(pipeline.stats()).toMatchObject({ deadLetters: 0, join: { matched: 2, duplicateLabels: 1 } });
    expect((await exportModel(names)).stats()).toMatchObject({ examples: 4, trustedExamples: 1 });
    expect(await readJson(brokers, names.predictions)).toMatchObject([
      { id: 'early', prediction: { modelVersion: 2 } },
    ]);
  });
});

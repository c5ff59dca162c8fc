import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { exportModel, runPipeline } from '../../connectors/kafka/index.ts';
import { createTopics, describeKafka, useBrokers } from './support/broker.ts';
import { readJson, sendJson, sendRecords, uniqueName, until } from './support/kafka.ts';

describeKafka('state from an earlier release', () => {
  const brokers = useBrokers();

  it.each(['state-1.json'])('%s opens, and the pipeline goes on from it', async (fixture) => {
    const app = uniqueName('app');
    const names = { events: `${app}-events`, labels: `${app}-labels`, predictions: `${app}-predictions` };
    const text = readFileSync(new URL(`fixtures/${fixture}`, import.meta.url), 'utf8');
    const state = JSON.parse(text.replaceAll(/(opic\\":\\")(events|labels)/g, (_, field, name) => field + names[name]));
    for (const [name, records] of Object.entries(state)) {
      const topic = `${app}.${name}`;
      const isQueue = ['pending', 'examples'].includes(name);
      await createTopics(brokers, { [topic]: 1 }, { 'cleanup.policy': isQueue ? 'delete' : 'compact' });
      const stored = records.map(({ key, snapshot, value }) => ({
        key,
        headers: { snapshot },
        value: Buffer.from(value, snapshot ? 'base64' : 'utf8'),
      }));
      // Checkpoints hold offsets into the queues, so the places of transaction markers are filled with empty parcels.
      const padded = Array.from({ length: records.at(-1).offset + 2 }, (_, offset) => {
        return (
          stored[records.findIndex((record) => record.offset === offset)] ?? { value: '{"format":1,"progress":{}}\n' }
        );
      });
      await sendRecords(brokers, topic, isQueue ? padded : stored);
    }
    await createTopics(brokers, { [names.events]: 1, [names.labels]: 1 });
    await sendJson(brokers, names.events, ['read', 'read', 'read', { id: 'early', features: { x: 4 } }]);
    await sendJson(brokers, names.labels, [
      'read',
      'read',
      { id: 'waiting', label: 'a' },
      { id: 'joined', label: 'b' },
    ]);

    const pipeline = await runPipeline({ brokers, app, ...names, join: { ttl: Infinity } });
    onTestFinished(() => pipeline.stop());
    await until('two more examples', () => pipeline.stats().learned === 2);
    expect(pipeline.stats()).toMatchObject({ deadLetters: 0, join: { matched: 2, duplicateLabels: 1 } });
    expect((await exportModel({ brokers, app })).stats()).toMatchObject({ examples: 4, trustedExamples: 1 });
    expect(await readJson(brokers, names.predictions)).toMatchObject([
      { id: 'early', prediction: { modelVersion: 2 } },
    ]);
  });
});

// A running app that learns in the order of sending, and the same model made in this process.
import { setTimeout as sleep } from 'node:timers/promises';
import { exportModel } from '../../../connectors/kafka/index.ts';
import { OnlineClassifier } from '../../../src/index.ts';
import { syntheticStream } from '../../../src/stream/index.ts';
import { it as withStart } from './fixtures.ts';
import { newApp, sendJson, until } from './kafka.ts';

export const ROWS = [...syntheticStream({ rows: 4000 })].map(({ id, features, label }) => ({ id, features, label }));
export const rows = (from, to, extra = {}) => ROWS.slice(from, to).map((row) => ({ ...row, ...extra }));
export const unlabelled = (from, to) => rows(from, to, { label: undefined });

export const newModel = () => new OnlineClassifier({ hidden: 8 });
export const isSame = (a, b) => Buffer.from(a.snapshot()).equals(b.snapshot());

export function twinOf(examples, twin = newModel()) {
  for (const { features, label, source } of examples) twin.learn(features, label, { source, late: true });
  return twin;
}

/** A time that nothing shares. */
export async function moment() {
  await sleep(3);
  const now = new Date();
  await sleep(3);
  return now;
}

/** `it`, with `ready` to start a worker and wait for it, and `running` for a new app with one partition. */
export const testsOn = (brokers) =>
  withStart.extend({
    ready: ({ start }, use) =>
      use(async (options) => {
        const pipeline = await start(options);
        await until('a ready worker', () => pipeline.health().ready);
        return pipeline;
      }),
    running: ({ ready }, use) =>
      use(async (options = {}, shape = {}) => {
        const app = { ...(await newApp(brokers, shape)), ...options };
        const pipeline = await ready(app);
        async function teach(examples) {
          const { learned } = pipeline.stats();
          await sendJson(brokers, app.events, examples);
          await until('the labels', () => pipeline.stats().learned === learned + examples.length);
          return moment();
        }
        return { app, pipeline, teach, holds: async (twin) => isSame(await exportModel(app), twin) };
      }),
  });

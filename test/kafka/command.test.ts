import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, test } from 'vitest';
import { restoreModel } from '../../src/index.ts';
import { syntheticStream } from '../../src/stream/index.ts';
import { describeKafka, useBrokers } from './support/broker.ts';
import { newApp, readJson, sendJson, until } from './support/kafka.ts';
import { startCommand, startWorker } from './support/worker.ts';

const folder = mkdtempSync(join(tmpdir(), 'hrvfl-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const it = test.extend({
  tidied: ({ onTestFinished }, use) => use((worker) => (onTestFinished(() => worker.end('SIGKILL')), worker)),
});

const rows = [...syntheticStream({ rows: 600, inputs: 2 })];
const csv = file(
  'rows.csv',
  `x0,x1,label\n${rows.map(({ features: { x0, x1 }, label }) => `${x0},${x1},c${label}\n`).join('')}`,
);
const flat = rows.map(({ id, features, label }) => ({ order: id, ...features, outcome: `c${label}` }));

describeKafka('hrvfl kafka', { concurrent: true }, () => {
  const brokers = useBrokers();
  const predictions = (app, count) =>
    until(`${count} predictions`, async () => {
      const outputs = await readJson(brokers, app.predictions);
      return outputs.length >= count && outputs;
    });

  it('starts from a file of `hrvfl learn`, serves metrics, drains on SIGTERM and exports the model', async ({
    expect,
    tidied,
  }) => {
    const [seed, exported] = [join(folder, 'seed.model'), join(folder, 'exported.model')];
    expect(await startCommand(['learn', csv, '--model', seed]).exited).toBe(0);
    const app = await newApp(brokers, { partitions: 2 });
    const shape = ['--flat', '--id-field', 'order', '--label-field', 'outcome'];
    const worker = tidied(startWorker(app, ['--model', seed, '--metrics-port', '0', ...shape]));
    const { url } = await worker.logged('Serving metrics');
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    await until('readiness', async () => (await fetch(`${url}/readyz`)).ok);
    await sendJson(brokers, app.events, flat);
    const outputs = await predictions(app, 600);
    expect(outputs[0]).toEqual({ id: 0, prediction: restoreModel(readFileSync(seed)).predict(rows[0].features) });
    await until('metrics', async () =>
      /^hrvfl_events_total\S* 600$/m.test(await (await fetch(`${url}/metrics`)).text()),
    );

    expect(await worker.end('SIGTERM')).toBe(0);
    const { scored, learned } = await worker.logged('Stopped');
    expect(await startWorker(app, ['--export', exported]).exited).toBe(0);
    const { version, inputNames } = restoreModel(readFileSync(exported));
    expect([scored, version, inputNames]).toEqual([600, 600 + learned, ['x0', 'x1']]);
  });

  it.for(['learn', 'fit'])('serves a model of `hrvfl %s` predict-only', async (command, { expect, tidied }) => {
    const path = join(folder, `${command}.model`);
    expect(await startCommand([command, csv, '--model', path]).exited).toBe(0);
    const app = await newApp(brokers);
    await sendJson(brokers, app.events, rows);
    await tidied(startWorker(app, ['--model', path, '--predict-only'])).logged('Started');
    const model = restoreModel(readFileSync(path));
    expect(await predictions(app, 600)).toEqual(
      rows.map(({ id, features }) => ({ id, prediction: model.predict(features) })),
    );
  });

  it('takes a flag over the environment, and the environment over the file', async ({ expect, tidied }) => {
    const app = await newApp(brokers);
    const settings = {
      brokers,
      app: 'from-file',
      events: 'from-file',
      predictions: app.predictions,
      flat: true,
      hidden: 16,
    };
    const config = file('settings.json', `\ufeff${JSON.stringify(settings)}`);
    const env = {
      HRVFL_CONFIG: config,
      HRVFL_APP: 'from-env',
      HRVFL_EVENTS: app.events,
      HRVFL_FLAT: 'false',
      HRVFL_LABELS: '',
    };
    await sendJson(brokers, app.events, rows.slice(0, 10));
    const worker = tidied(startCommand(['kafka', '--app', app.app], env));
    await worker.logged('Started', { app: app.app, events: app.events });
    await worker.logged('Started a task', { task: 'learn' });
    await predictions(app, 10);
    expect(await worker.end('SIGINT')).toBe(0);
    const path = join(folder, 'configured.model');
    expect(await startCommand(['kafka', '--app', app.app, '--export', path], env).exited).toBe(0);
    expect(restoreModel(readFileSync(path)).options.hidden).toBe(16);
  });

  it('names a missing topic', async ({ expect }) => {
    const worker = startWorker({ ...(await newApp(brokers)), labels: 'lables' });
    expect(await worker.exited).toBe(1);
    expect(worker.logs()).toMatchObject([
      { level: 'error', message: expect.stringContaining('"lables" does not exist') },
    ]);
  });
});

describe('hrvfl kafka without a broker', { concurrent: true }, () => {
  it('names an address where no broker answers, and stops at once if told to', { tags: 'slow' }, async ({
    expect,
    tidied,
    onTestFinished,
  }) => {
    const server = createServer((socket) =>
      socket
        .on('error', () => {})
        .resume()
        .end(),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const app = { brokers: [`127.0.0.1:${server.address().port}`], app: 'a', events: 'e', predictions: 'p' };
    const stopped = tidied(startWorker(app));
    await once(server, 'connection');
    expect(await stopped.end('SIGTERM')).toBe(0);
    const worker = tidied(startWorker(app));
    expect(await worker.exited).toBe(1);
    expect(worker.logs()[0].message).toContain(`Cannot connect to Kafka at ${app.brokers[0]}`);
  });

  it.for([
    [[], {}, '--brokers is needed'],
    [['--label-ttl', '60'], {}, 'must have a unit'],
    [[], { HRVFL_MAX_PENDING: 'lots' }, 'HRVFL_MAX_PENDING is invalid'],
    [['--config', file('typo.json', '{"broker":"x"}')], {}, 'there is no setting "broker"'],
    [['--config', file('broken.json', '{\n"saslPassword": hunter2}')], {}, 'is not valid JSON'],
    [['--brokers', 'x:1', '--app', 'a'], { HRVFL_SASL_PASSWORD: 'hunter2' }, 'SASL needs --sasl-mechanism'],
  ])('explains what is wrong with %j %j', async ([flags, env, message], { expect }) => {
    const worker = startCommand(['kafka', flags].flat(), env);
    expect(await worker.exited).toBe(1);
    expect(worker.output).toContain(message);
    expect(worker.output).not.toContain('hunter2');
  });
});

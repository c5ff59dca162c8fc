import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import avro from 'avsc';
import { expect, it, onTestFinished } from 'vitest';
import { exportModel } from '../../connectors/kafka/index.ts';
import { syntheticStream } from '../../src/stream/index.ts';
import { describeKafka, useBrokers } from './support/broker.ts';
import { newApp, readJson, readRecords, sendRecords, until } from './support/kafka.ts';
import { startWorker } from './support/worker.ts';

const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type })),
});

describeKafka('the Avro example', () => {
  const brokers = useBrokers();

  it('reads and writes Avro, and waits for a registry that is down', async () => {
    const schemas = [
      record('Event', { id: 'long', features: record('Features', { x0: 'double', x1: ['null', 'double'] }) }),
      record('Label', { id: 'long', label: 'int' }),
    ];
    const frame = (id, value) => ({
      value: Buffer.concat([Buffer.from([0, 0, 0, 0, id]), avro.Type.forSchema(schemas[id]).toBuffer(value)]),
    });
    let outages = 3;
    const registry = createServer(async (request, response) => {
      if (outages-- > 0) return void response.writeHead(503).end();
      if (request.method === 'POST') {
        return void response.end(JSON.stringify({ id: schemas.push(JSON.parse((await json(request)).schema)) - 1 }));
      }
      const schema = schemas[request.url.split('/').at(-1)];
      response.writeHead(schema ? 200 : 404).end(JSON.stringify({ schema: JSON.stringify(schema) }));
    });
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void registry.close());

    const app = await newApp(brokers, { labelPartitions: 1 });
    const rows = [...syntheticStream({ rows: 300, inputs: 2 })];
    const unknownSchema = { value: Buffer.from([0, 0, 0, 0, 99, 255]) };
    await sendRecords(brokers, app.events, [...rows.map((row) => frame(0, row)), unknownSchema]);
    await sendRecords(
      brokers,
      app.labels,
      rows.map((row) => frame(1, row)),
    );
    const worker = startWorker(app, ['--codec', 'examples/avro/codec.js'], {
      SCHEMA_REGISTRY_URL: `http://127.0.0.1:${registry.address().port}`,
    });
    onTestFinished(() => worker.end('SIGKILL'));
    await worker.logged('Started a task', { task: 'learn' });
    await until('all labels', async () => (await exportModel(app).catch(() => null))?.version === rows.length);
    expect(await worker.end()).toBe(0);

    const outputs = (await readRecords(brokers, app.predictions)).map(({ value }) =>
      avro.Type.forSchema(schemas[value.readInt32BE(1)]).fromBuffer(value.subarray(5)),
    );
    expect(outputs.map(({ id }) => id)).toEqual(rows.map(({ id }) => String(id)));
    expect((await exportModel(app)).inputNames).toEqual(['x0', 'x1']);
    expect(await readJson(brokers, `${app.app}.dead-letters`)).toMatchObject([
      { cause: 'decodeEvent failed: The registry answered 404', offset: 300, valueBase64: 'AAAAAGP/' },
    ]);
  });
});

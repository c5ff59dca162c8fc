import { create, toBinary } from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';
import avro from 'avsc';
import protobuf from 'protobufjs';
import { describe, expect, it, onTestFinished } from 'vitest';
import { BrokerError, exportModel } from '../../connectors/kafka/index.ts';
import { codecOf } from '../../connectors/kafka/pipeline/codec.ts';
import { RecordDecoder } from '../../connectors/kafka/pipeline/decoder.ts';
import { Hook } from '../../connectors/kafka/pipeline/hooks.ts';
import { resolveOptions } from '../../connectors/kafka/pipeline/settings.ts';
import { featuresOf } from '../../connectors/kafka/stored/event-text.ts';
import { InputError } from '../../src/index.ts';
import { syntheticStream } from '../../src/stream/index.ts';
import { describeKafka, useBrokers } from './support/broker.ts';
import { newApp, readJson, readRecords, sendJson, sendRecords, until } from './support/kafka.ts';
import { framed, startRegistry } from './support/registry.ts';
import { startWorker } from './support/worker.ts';

const APP = { brokers: ['127.0.0.1:1'], app: 'a', events: 'e', predictions: 'p' };
const TIME = new Date('2027-01-02T09:00:00.250Z');
const BIG = 2n ** 62n + 1n;

const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});
const asRead = (value, offset = 0, headers = {}) => ({ topic: 'e', partition: 0, offset, key: null, value, headers });

async function decode(schemaRegistry, read) {
  const decoder = new RecordDecoder({}, await codecOf(resolveOptions({ ...APP, schemaRegistry })), 10_000);
  const event = await decoder.event(read);
  expect(featuresOf(decoder.textOf(event))).toEqual(event.features);
  return { id: event.id, features: event.features, given: decoder.inlineLabel(event) };
}

describe('the Schema Registry codec', () => {
  it("reads Avro's references, unions, decimals, timestamps and large longs", async () => {
    const country = { type: 'enum', name: 'shop.Country', symbols: ['DE', 'FR'] };
    const shop = record('shop.Shop', { country: 'shop.Country' });
    const event = record('Event', {
      id: 'long',
      features: record('Features', {
        amount: ['null', { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 }],
        either: ['int', 'double', 'string'],
        at: ['null', { type: 'long', logicalType: 'timestamp-micros' }],
        day: { type: 'int', logicalType: 'date' },
        shop: ['null', 'shop.Shop'],
        counts: { type: 'array', items: 'long' },
      }),
      label: ['null', 'string'],
    });
    event.fields[0].default = 0;
    const refer = (name) => [{ name, subject: name, version: 1 }];
    const { url } = await startRegistry([
      { subject: 'shop.Country', schema: JSON.stringify(country) },
      { subject: 'shop.Shop', schema: JSON.stringify(shop), references: refer('shop.Country') },
      { schema: JSON.stringify(event), references: refer('shop.Shop') },
    ]);
    const options = { registry: {}, wrapUnions: true };
    const [, , type] = [country, shop, event].map((schema) => avro.Type.forSchema(schema, options));
    const features = {
      amount: { bytes: Buffer.from([0xfb, 0x2e]) },
      either: { double: 0.5 },
      at: { long: TIME.getTime() * 1000 },
      day: 1,
      shop: { 'shop.Shop': { country: 'FR' } },
      counts: [3],
    };
    // The writer cannot hold the id, so its zigzag varint takes the place of a zero.
    const id = protobuf.Writer.create().sint64(String(BIG)).finish();
    const body = Buffer.concat([id, type.toBuffer({ id: 0, features, label: { string: 'fraud' } }).subarray(1)]);
    const expected = {
      id: String(BIG),
      features: {
        amount: -12.34,
        either: 0.5,
        at: TIME,
        day: new Date(86_400_000),
        shop: { country: 'FR' },
        counts: [3],
      },
      given: { label: 'fraud' },
    };
    expect(await decode({ url }, asRead(framed(2, body)))).toEqual(expected);
    expect(await decode({ url }, asRead(body, 0, { __value_schema_id: framed(2) }))).toEqual(expected);
  });

  it("reads Protobuf's nested references, message indexes, oneofs, decimals, timestamps and zeros", async () => {
    const [DOUBLE, INT64, BOOL, STRING, MESSAGE, ENUM] = [1, 3, 8, 9, 11, 14];
    const message = (name, fields, more) => ({
      name,
      field: Object.entries(fields).map(([field, type], index) => ({
        name: field,
        number: index + 1,
        label: 1,
        ...(typeof type === 'object' ? type : typeof type === 'string' ? { type: MESSAGE, typeName: type } : { type }),
      })),
      ...more,
    });
    const file = (name, imports, contents) => {
      const proto = create(FileDescriptorProtoSchema, { name, syntax: 'proto3', dependency: imports, ...contents });
      const references = imports
        .filter((path) => !path.includes('/'))
        .map((path) => ({ name: path, subject: path, version: 1 }));
      const descriptor = Buffer.from(toBinary(FileDescriptorProtoSchema, proto)).toString('base64');
      return { schemaType: 'PROTOBUF', subject: name, schema: 'syntax = "proto3"; // as text', descriptor, references };
    };
    const features = message(
      'Features',
      {
        amount: '.confluent.type.Decimal',
        at: '.google.protobuf.Timestamp',
        the_shop: '.Shop',
        retries: INT64,
        card: { type: BOOL, oneofIndex: 0 },
        bank: { type: BOOL, oneofIndex: 0 },
      },
      { oneofDecl: [{ name: 'means' }] },
    );
    const { url } = await startRegistry([
      file('country.proto', [], {
        enumType: [
          {
            name: 'Country',
            value: [
              { name: 'DE', number: 0 },
              { name: 'FR', number: 1 },
            ],
          },
        ],
      }),
      file('shop.proto', ['country.proto'], {
        messageType: [message('Shop', { country: { type: ENUM, typeName: '.Country' } })],
      }),
      file('event.proto', ['shop.proto', 'confluent/type/decimal.proto', 'google/protobuf/timestamp.proto'], {
        messageType: [features, message('Event', { id: INT64, features: '.Features', label: STRING, weight: DOUBLE })],
      }),
    ]);
    const Event = protobuf
      .parse(`syntax = "proto3";
      message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }
      message Timestamp { int64 seconds = 1; int32 nanos = 2; }
      message Shop { int32 country = 1; }
      message Features { Decimal amount = 1; Timestamp at = 2; Shop shop = 3; oneof means { bool card = 5; bool bank = 6; } }
      message Event { int64 id = 1; Features features = 2; string label = 3; }`)
      .root.lookupType('Event');
    const at = { seconds: Math.floor(TIME.getTime() / 1000), nanos: 250e6 };
    const sent = { amount: { value: Buffer.from([0xfb, 0x2e]), scale: 2 }, at, shop: { country: 1 }, bank: false };
    // The indexes name the file's second message.
    const read = (label) =>
      asRead(
        framed(
          2,
          Buffer.from([2, 2]),
          Event.encode(Event.fromObject({ id: String(BIG), features: sent, label })).finish(),
        ),
      );
    expect(await decode({ url }, read('fraud'))).toEqual({
      id: String(BIG),
      features: { amount: -12.34, at: TIME, the_shop: { country: 'FR' }, retries: 0, card: null, bank: false },
      given: { label: 'fraud' },
    });
    expect((await decode({ url }, read(undefined))).given).toBeNull();
  });

  it('writes predictions in the Protobuf schema that it registers', async () => {
    const { url, schemas } = await startRegistry([], { authorization: 'Bearer a-token' });
    const codec = await codecOf(
      resolveOptions({ ...APP, schemaRegistry: { url, token: 'a-token', predictions: 'protobuf' } }),
    );
    const output = {
      id: 'x',
      prediction: { label: 'a', confidence: 0.75, probabilities: { a: 0.75, b: 0.25 }, modelVersion: 9 },
      reasons: { against: 'b', inputs: [{ input: 'amount', effect: -1.5 }] },
    };
    const bytes = await codec.encodePrediction({ ...output, fields: { amount: 12.5, gone: null } });
    const Output = protobuf.parse(schemas[0].schema).root.lookupType('hrvfl.Output');
    expect([schemas[0].subject, bytes.subarray(0, 6)]).toEqual(['p-value', Buffer.alloc(6)]);
    expect(Output.toObject(Output.decode(bytes.subarray(6)), { longs: Number })).toEqual({
      ...output,
      fields: { amount: '12.5' },
    });
  });

  it.each([
    ['a wrong password', (url) => url.replace('//', '//key:hunter2@'), /answered 401/],
    ['TLS where there is none', (url) => url.replace('http://', 'https://key:hunter2@'), /Cannot reach.*EPROTO/],
    ['a schema that is not valid', (url) => url.replace('//', '//key:right@'), /Cannot use the schema 0/],
  ])('takes %s for an outage, and repeats no secret', async (_name, address, cause) => {
    const { url } = await startRegistry([{ schema: '"Unknown"' }], { authorization: `Basic ${btoa('key:right')}` });
    const error = await decode({ url: address(url) }, asRead(framed(0))).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(BrokerError);
    expect(error.message).toMatch(cause);
    expect(error.message).not.toMatch(/hunter2|right|Basic/);
  });

  it('refuses a bad address without repeating it', () => {
    expect(() => resolveOptions({ ...APP, schemaRegistry: { url: 'key:hunter2@host' } })).toThrow(
      /^[^@]+must be like[^@]+$/,
    );
  });
});

describe("a user's hook", () => {
  const failure = (hook, offset, error) =>
    hook.call(asRead(null, offset), () => Promise.reject(error)).catch((thrown) => thrown);

  it.each([
    Object.assign(new Error('Service Unavailable'), { status: 503 }),
    new Error('Failed', { cause: { code: 'DEPTH_ZERO_SELF_SIGNED_CERT' } }),
    new TypeError('Request cannot be constructed from a URL that includes credentials: http://key:hunter2@host/ids/1'),
  ])('is out of order after %s', async (error) => {
    const thrown = await failure(new Hook('decodeEvent'), 0, error);
    expect(thrown).toBeInstanceOf(BrokerError);
    expect(thrown.message).not.toContain('hunter2');
  });

  it('is out of order while many records in a row fail, unless it blames them', async () => {
    const hook = new Hook('decodeEvent', 3);
    const kindsOf = async (offsets, error) => {
      const kinds = [];
      for (const offset of offsets) kinds.push((await failure(hook, offset, error)).constructor);
      return kinds;
    };
    expect(await kindsOf([0, 1, 2, 3], new InputError('Bad'))).toEqual(Array(4).fill(InputError));
    expect(await kindsOf([4, 5, 5, 6, 4], new Error('Odd'))).toEqual([
      InputError,
      InputError,
      InputError,
      BrokerError,
      BrokerError,
    ]);
    await hook.call(asRead(null), () => 'fine');
    const letter = await failure(
      hook,
      7,
      new Error('GET key:hunter2@host and https://host/?key=hunter2, Bearer hunter2hunter2'),
    );
    expect(letter).toBeInstanceOf(InputError);
    expect(letter.message).not.toContain('hunter2');
  });
});

describeKafka('hrvfl kafka --schema-registry', () => {
  const brokers = useBrokers();

  it('reads and writes Avro beside JSON labels, and pauses unready while the registry is down', async () => {
    const schema = record('Event', {
      id: 'long',
      features: record('Features', { x0: 'double', x1: ['null', 'double'] }),
    });
    const registry = await startRegistry([{ schema: JSON.stringify(schema) }], {
      authorization: `Basic ${btoa('key:hunter2')}`,
    });
    registry.status = 503;
    const app = await newApp(brokers, { labelPartitions: 1 });
    const [rows, type] = [[...syntheticStream({ rows: 300, inputs: 2 })], avro.Type.forSchema(schema)];
    const values = [...rows.map((row) => framed(0, type.toBuffer(row))), framed(99, Buffer.from([255]))];
    await sendRecords(
      brokers,
      app.events,
      values.map((value) => ({ value })),
    );
    await sendJson(
      brokers,
      app.labels,
      rows.map(({ id, label }) => ({ id, label })),
    );
    const flags = [
      '--schema-registry',
      registry.url,
      '--schema-registry-username',
      'key',
      '--predictions-format',
      'avro',
    ];
    const worker = startWorker(app, [...flags, '--metrics-port', '0'], { HRVFL_SCHEMA_REGISTRY_PASSWORD: 'hunter2' });
    onTestFinished(() => worker.end('SIGKILL'));
    await worker.logged('Retrying after a fault', { cause: 'decodeEvent failed: The Schema Registry answered 503' });
    const readiness = `${(await worker.logged('Serving metrics')).url}/readyz`;
    expect((await fetch(readiness)).status).toBe(503);

    registry.status = 200;
    await until('all labels', async () => (await exportModel(app)).version === rows.length, { interval: 300 });
    await until('readiness', async () => (await fetch(readiness)).ok);
    expect(await worker.end()).toBe(0);
    const Output = avro.Type.forSchema(JSON.parse(registry.schemas[1].schema));
    const outputs = (await readRecords(brokers, app.predictions)).map(({ value }) =>
      Output.fromBuffer(value.subarray(5)),
    );
    expect(outputs.map(({ id }) => id)).toEqual(rows.map(({ id }) => String(id)));
    expect(await readJson(brokers, `${app.app}.dead-letters`)).toMatchObject([
      { cause: 'decodeEvent failed: The Schema Registry has no schema 99', offset: 300, valueBase64: 'AAAAAGP/' },
    ]);
    expect(worker.output).not.toContain('hunter2');
  });
});

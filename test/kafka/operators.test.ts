import { setTimeout as sleep } from 'node:timers/promises';
import { Partitioners } from 'kafkajs';
import {
  bufferCount,
  concatMap,
  filter,
  from,
  identity,
  lastValueFrom,
  map,
  mergeAll,
  mergeMap,
  pipe,
  take,
  tap,
  toArray,
} from 'rxjs';
import { expect, it, onTestFinished } from 'vitest';
import { fromKafka, toKafka } from '../../connectors/kafka/index.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { learnOnline } from '../../src/operators/index.ts';
import { syntheticStream } from '../../src/stream/index.ts';
import { createTopics, describeKafka, kafkajsClient, useBrokers } from './support/broker.ts';
import { javaProduce } from './support/java.ts';
import { readJson, readRecords, sendJson, uniqueName, until } from './support/kafka.ts';

const range = (length) => Array.from({ length }, (_, index) => index);
const sorted = (numbers) => numbers.toSorted((a, b) => a - b);
const parse = () => map(({ value }) => JSON.parse(value));

describeKafka('fromKafka and toKafka', () => {
  const brokers = useBrokers();

  async function topicWith(values, partitions = 1, config = {}) {
    const topic = uniqueName();
    await createTopics(brokers, { [topic]: partitions }, config);
    await sendJson(brokers, topic, values);
    return topic;
  }

  const client = (kind, options) => kafkajsClient(brokers, kind, options);

  async function committed(groupId, topic) {
    const [{ partitions }] = await (await client('admin')).fetchOffsets({ groupId, topics: [topic] });
    return partitions.reduce((sum, { offset }) => sum + Math.max(0, Number(offset)), 0);
  }

  function consume(topic, process, options = {}) {
    const stopping = new AbortController();
    const seen = [];
    const source = fromKafka(
      { brokers, groupId: topic, topics: [topic], signal: stopping.signal, ...options },
      process,
    );
    const done = lastValueFrom(source.pipe(tap((value) => seen.push(value))), { defaultValue: null });
    onTestFinished(() => stopping.abort());
    return { seen, done, stop: () => (stopping.abort(), done) };
  }

  it('learns, filters and writes, and commits the records that were filtered out too', async () => {
    const rows = [...syntheticStream({ rows: 3000 })];
    const [input, output] = [await topicWith(rows, 3), await topicWith([], 2)];
    const model = new OnlineClassifier();
    const run = consume(
      input,
      pipe(
        parse(),
        learnOnline(model),
        filter(({ id }) => id < 1000),
        map(({ id, prediction }) => ({ key: String(id), value: { id, prediction } })),
        toKafka({ brokers, topic: output }),
      ),
      { batchSize: 200 },
    );
    await until('every record', () => model.version === rows.length);
    await run.stop();
    expect(sorted((await readJson(brokers, output)).map(({ id }) => id))).toEqual(range(1000));
    expect(await committed(input, input)).toBe(rows.length);
  });

  it('holds the source back and stays in the group while a sink stalls past the session timeout', async () => {
    const topic = await topicWith(range(1000), 2);
    const [entered, logs] = [[], []];
    let release;
    const stall = new Promise((resolve) => (release = resolve));
    const sink = pipe(
      parse(),
      tap((value) => entered.push(value)),
      mergeMap(async (value) => (await stall, value)),
    );
    const run = consume(topic, sink, { batchSize: 100, sessionTimeout: 4000, log: (entry) => logs.push(entry) });
    await until('the first batch', () => entered.length > 0);
    await sleep(6000);
    expect([entered.length, await committed(topic, topic)]).toEqual([100, 0]);
    release();
    await until('the rest', () => run.seen.length >= 1000);
    await run.stop();
    expect(sorted(entered)).toEqual(range(1000));
    expect(logs.filter(({ message }) => message === 'Joined the group')).toHaveLength(1);
  });

  it('delivers again a batch that failed behind a buffer, and none before it', async () => {
    const topic = await topicWith(range(300));
    const write = async (values) => {
      if (values.includes(150)) throw new Error('the database is down');
      return values;
    };
    const failing = consume(topic, pipe(parse(), bufferCount(30), concatMap(write), mergeAll()), { batchSize: 100 });
    await expect(failing.done).rejects.toThrow('the database is down');
    const next = consume(topic, parse());
    await until('the rest', () => next.seen.includes(299));
    await next.stop();
    expect(next.seen).toEqual(range(300).slice(100));
  });

  it('leaves a batch uncommitted when it is unsubscribed from', async () => {
    const topic = await topicWith(range(300));
    await lastValueFrom(
      fromKafka({ brokers, groupId: topic, topics: [topic], batchSize: 100 }, parse()).pipe(take(150)),
    );
    const next = consume(topic, parse());
    await until('the rest', () => next.seen.includes(299));
    expect(next.seen[0]).toBeLessThanOrEqual(100);
  });

  it('shares partitions between members, and loses nothing when one leaves', async () => {
    const topic = await topicWith([], 4);
    const logs = [];
    const members = range(2).map(() => consume(topic, parse(), { log: (entry) => logs.push(entry) }));
    await until('two shares', () => logs.filter(({ partitions }) => partitions?.length === 2).length >= 2);
    await sendJson(brokers, topic, range(400));
    await until('both halves', () => members.every(({ seen }) => seen.length >= 200));
    await members[0].stop();
    await sendJson(brokers, topic, range(800).slice(400));
    await until('the rest', () => members[1].seen.length >= 600);
    expect(sorted(members.flatMap(({ seen }) => seen))).toEqual(range(800));
  });

  it('skips aborted transactions, even those that overlap', async () => {
    const topic = await topicWith([]);
    const begin = async () =>
      (
        await client('producer', { transactionalId: uniqueName(), createPartitioner: Partitioners.DefaultPartitioner })
      ).transaction();
    const transactions = [await begin(), await begin(), await begin()];
    for (const value of range(9)) {
      await transactions[value % 3].send({ topic, messages: [{ key: Buffer.alloc(4), value: String(value) }] });
    }
    await transactions[1].abort();
    await transactions[0].abort();
    await transactions[2].commit();
    const run = consume(topic, parse());
    await until('the last record', () => run.seen.includes(8));
    expect(run.seen).toEqual([2, 5, 8]);
  });

  it("reads what Java's producer compressed with gzip, snappy, lz4 and zstd", async () => {
    const topic = await topicWith([]);
    const codecs = ['gzip', 'snappy', 'lz4', 'zstd'];
    const lines = (codec) => range(5000).map((index) => `${codec} ${index} ${'padding '.repeat(index % 20)}.`);
    const flags = (codec) => ['--compression-codec', codec, '--batch-size', '500000'];
    await Promise.all(codecs.map((codec) => javaProduce(brokers, topic, lines(codec), flags(codec))));
    const run = consume(
      topic,
      map(({ value }) => String(value)),
    );
    await until('every line', () => run.seen.length >= 20_000);
    expect(run.seen.map(String).sort()).toEqual(codecs.flatMap(lines).map(String).sort());
  });

  it('fails on records that were deleted unread, unless told to skip them', async () => {
    const topic = await topicWith(range(10));
    const first = consume(topic, parse());
    await until('the first records', () => first.seen.length === 10);
    await first.stop();
    await sendJson(brokers, topic, range(30).slice(10));
    const admin = await client('admin');
    await admin.fetchTopicOffsets(topic);
    await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '20' }] });
    await expect(consume(topic, identity).done).rejects.toThrow(/Offsets 10 to 19 of .* were deleted/);
    const skipping = consume(topic, parse(), { skipLost: true });
    await until('the rest', () => skipping.seen.length === 10);
    expect(skipping.seen[0]).toBe(20);
  });

  it("writes more than one request holds, in order for each key, to the partitions that Java's producer picks", async () => {
    const topic = await topicWith([], 5);
    const keys = range(20).map((key) => `key-${key}`);
    await javaProduce(
      brokers,
      topic,
      keys.map((key) => `${key}\t{"index":-1}`),
      ['--property', 'parse.key=true'],
    );
    const messages = range(12_000).map((index) => ({ key: keys[index % 20], value: { index, pad: 'x'.repeat(500) } }));
    expect(await lastValueFrom(from(messages).pipe(toKafka({ brokers, topic }), toArray()))).toEqual(messages);
    const records = await readRecords(brokers, topic);
    for (const [place, key] of keys.entries()) {
      const own = records.filter((record) => String(record.key) === key);
      expect(new Set(own.map(({ partition }) => partition)).size).toBe(1);
      expect(own.map(({ value }) => JSON.parse(value).index)).toEqual([-1, ...range(600).map((n) => 20 * n + place)]);
    }
  });

  it('names a missing topic, and a message that it cannot send', async () => {
    const send = (topic, message) => lastValueFrom(from([message]).pipe(toKafka({ brokers, topic })));
    const topic = await topicWith([]);
    await Promise.all([
      expect(send('no-such-topic', { value: 1 })).rejects.toThrow('The topic "no-such-topic" does not exist'),
      expect(consume('no-such-topic', identity).done).rejects.toThrow('The topic "no-such-topic" does not exist'),
      expect(send(topic, { id: 1 })).rejects.toThrow('{ key?, value, headers? }'),
      expect(send(topic, { value: 'x'.repeat(2e6) })).rejects.toThrow(/MESSAGE_TOO_LARGE/),
    ]);
    expect(() => fromKafka({ brokers, groupId: 'g', topics: [topic] })).toThrow('fromKafka(options, pipe(...))');
  });
});

import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { assignSticky } from '../../connectors/kafka/assign.ts';
import { DECOMPRESSORS, narrowZstdWindow } from '../../connectors/kafka/client/compression.ts';
import { readBatches } from '../../connectors/kafka/client/read-batches.ts';
import { BATCH_HEADER_BYTES, encodeBatch, recordBytes } from '../../connectors/kafka/client/record-batch.ts';
import { BrokerError, runPipeline } from '../../connectors/kafka/index.ts';
import { RecordDecoder } from '../../connectors/kafka/pipeline/decoder.ts';
import { LeadLimit } from '../../connectors/kafka/pipeline/lead-limit.ts';
import { emptyTotals, Meter } from '../../connectors/kafka/pipeline/meter.ts';
import { TaskStatus } from '../../connectors/kafka/pipeline/task-status.ts';
import { Throttling } from '../../connectors/kafka/pipeline/throttling.ts';
import { featuresOf } from '../../connectors/kafka/stored/event-text.ts';
import { ParcelPacker, unpackParcel, withProbabilities } from '../../connectors/kafka/stored/parcels.ts';
import { decodeStored, encodeStored } from '../../connectors/kafka/stored/records.ts';
import { InputError, OnlineClassifier } from '../../src/index.ts';

const seed = 1;
const asRead = ({ key = null, value, headers = {} }) => ({
  topic: 't',
  partition: 0,
  offset: 0,
  timestamp: 0,
  key: key === null ? null : Buffer.from(key),
  value: value === null ? null : Buffer.from(value),
  headers,
});

describe('assignSticky', () => {
  const places = (count) => Array.from({ length: count }, (_, partition) => ({ topic: 't', partition }));

  it('gives each partition to one member, evenly, whatever they claim to hold', () => {
    const claims = fc.array(fc.uniqueArray(fc.nat(25)), { minLength: 1, maxLength: 8 });
    const property = fc.property(fc.nat(20), claims, (count, lists) => {
      const held = new Map(lists.map((list, id) => [`m${id}`, list.map((partition) => ({ topic: 't', partition }))]));
      const shares = [...assignSticky(places(count), held).values()];
      expect(shares.flat().sort((a, b) => a.partition - b.partition)).toEqual(places(count));
      const sizes = shares.map(({ length }) => length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    });
    fc.assert(property, { seed });
  });

  it('moves only what a newcomer needs, and never the first task', () => {
    const all = places(7);
    const shares = assignSticky(
      all,
      new Map([
        ['new', []],
        ['old', all],
      ]),
    );
    expect(shares.get('old')).toEqual(all.slice(0, 4));
  });

  it('spreads each topic, and then moves nothing', () => {
    const all = ['join', 'score'].flatMap((topic) => places(6).map((place) => ({ ...place, topic })));
    const shares = assignSticky(all, new Map(Object.entries({ old: all, second: [], third: [] })));
    for (const share of shares.values()) expect(share.filter(({ topic }) => topic === 'join')).toHaveLength(2);
    expect(assignSticky(all, shares)).toEqual(shares);
  });
});

describe('record batches', () => {
  const from = { topic: 't', partition: 0, offset: 0 };
  const encode = (records) =>
    encodeBatch(
      records,
      records.reduce((sum, record) => sum + recordBytes(record), BATCH_HEADER_BYTES),
    );
  const read = (batches, offset = 0) => readBatches({ batches, aborted: [] }, { ...from, offset });

  it('come back as they were written, from any offset, and a batch that was cut short waits', async () => {
    const bytes = fc.uint8Array({ maxLength: 300, size: 'max' }).map((array) => Buffer.from(array));
    const headers = fc.dictionary(fc.string(), fc.oneof(bytes, fc.tuple(bytes, bytes)), { maxKeys: 2 });
    const records = fc.array(fc.record({ key: fc.option(bytes), value: fc.option(bytes), headers }), { minLength: 1 });
    const property = fc.asyncProperty(records, fc.nat(), async (written, pick) => {
      const [batch, offset] = [encode(written), pick % written.length];
      const { records, next } = await read(Buffer.concat([batch, batch.subarray(0, pick % batch.length)]), offset);
      expect(records.map(({ key, value, headers }) => ({ key, value, headers }))).toEqual(written.slice(offset));
      expect([records[0].offset, next]).toEqual([offset, written.length]);
    });
    await fc.assert(property, { seed, numRuns: 50 });
  });

  it('are refused when damaged', async () => {
    const batch = encode([{ value: 'hello' }]);
    batch[batch.length - 2]++;
    await expect(read(batch)).rejects.toThrow(/checksum/);
  });
});

describe('zstd frames of unknown length', () => {
  // From the zstd command, reading a pipe.
  it.each([
    ['KLUv/QBYKQAAaGVsbG8=', 'hello', 2 ** 10],
    ['KLUv/QBYfQAAQHsiYSI6MX0gAQA1UwsX', '{"a":1} '.repeat(40), 2 ** 17],
    ['KLUv/QBYhAAAQGFiY2RlZmdoAQD1/8sLF0wAAAhhAQD8/zkQAk0AAAhhAQD8YR0IAQ==', 'abcdefgh'.repeat(40_000), 2 ** 19],
  ])('%s unpacks with a window no larger than its blocks need', async (base64, text, window) => {
    const frame = Buffer.from(base64, 'base64');
    expect(2 ** (10 + narrowZstdWindow(frame)[5] / 8)).toBe(window);
    expect(Buffer.from(text).equals(await DECOMPRESSORS[4](frame))).toBe(true);
    expect(frame.toString('base64')).toBe(base64);
  });
});

describe('Throttling', () => {
  it('shrinks commits while a quota makes them slow, and only then', () => {
    const throttling = new Throttling();
    throttling.heard(20);
    throttling.commitTook(9000);
    expect(throttling.limit(5000)).toBe(5000);
    throttling.heard(3000);
    for (let commits = 0; commits < 20; commits++) throttling.commitTook(9000);
    expect(throttling.limit(5000)).toBe(20);
    for (let commits = 0; commits < 30; commits++) throttling.commitTook(50);
    expect(throttling.limit(5000)).toBe(5000);
  });
});

describe('TaskStatus', () => {
  it('waits five minutes for a hook, then has the batch tried again', async () => {
    vi.useFakeTimers({ toFake: ['performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const status = new TaskStatus('score-0');
    const slow = status.waitForHook(Promise.resolve('late'));
    vi.advanceTimersByTime(299_000);
    status.abandonLateHook(false);
    expect([await slow, status.trouble]).toEqual(['late', undefined]);
    const never = status.waitForHook(new Promise(() => {}));
    vi.advanceTimersByTime(300_000);
    status.abandonLateHook(false);
    await expect(never).rejects.toThrow(new BrokerError('A hook did not answer within 300 s'));
    vi.advanceTimersByTime(61_000);
    expect(status.trouble).toBe('No progress for over a minute');
  });
});

describe('parcels', () => {
  it('carry any ids, labels and events, with the progress after the last of them', () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }));
    const event = fc.oneof(fc.json(), fc.constant(JSON.stringify('é'.repeat(70_000))), fc.constant('{\t"a": 1}'));
    const given = fc.option(
      fc.record({ label: text, trusted: fc.boolean() }, { noNullPrototype: true, requiredKeys: ['label'] }),
    );
    const item = fc.record({
      partition: fc.nat(),
      offset: fc.maxSafeNat(),
      time: fc.nat(),
      id: text,
      predicted: text,
      probabilities: fc.constantFrom(undefined, { constructor: 1e-9, 1: 0.5 }),
      given,
      event,
    });
    const property = fc.property(fc.array(item), (items) => {
      const packer = new ParcelPacker();
      for (const each of items) {
        const { event, probabilities } = each;
        packer.add({ ...each, event: probabilities ? withProbabilities(event, JSON.stringify(probabilities)) : event });
      }
      const parcels = packer
        .pack({ topic: 't', joined: true, progress: { 3: 9 } })
        .map(asRead)
        .map(unpackParcel);
      expect(parcels.flatMap((parcel) => parcel.items)).toEqual(items);
      expect(parcels.map(({ progress }) => progress)).toEqual([...parcels.slice(1).map(() => ({})), { 3: 9 }]);
    });
    fc.assert(property, { seed, numRuns: 40 });
  });

  it('of a later format, or of another program, are refused by name', () => {
    expect(() => unpackParcel(asRead({ value: '{"format":99}\n' }))).toThrow(/t\[0\] has format 99.*Upgrade/);
    expect(() => unpackParcel(asRead({ value: 'hello' }))).toThrow(/not written by hrvfl/);
  });
});

describe('stored records', () => {
  const at = { topic: 't', partition: 0, offset: 7 };
  const snapshot = { id: 's', chunks: 1, version: 2, publishedAt: 3 };
  const whole = { ...snapshot, hasTrainer: true };

  it("of format 1 come back in today's shape", () => {
    const seen = { 0: { first: 1, next: 2 } };
    const manifest = JSON.stringify({ format: 1, snapshot, position: 4, spans: seen });
    expect(decodeStored('manifest', manifest, at)).toEqual({ snapshot: whole, position: 4, seen, topicIds: {} });
    const entry = { state: 'expired', since: 1, sequence: 2 };
    expect(decodeStored('soleJoinEntry', JSON.stringify(['a', entry]), at)).toEqual({ id: 'a', ...entry });
  });

  it.each([
    ['scorerCheckpoint', { topic: 'e' }, 'next'],
    ['scorerCheckpoint', { topic: 'e', next: '5' }, 'next'],
    ['scorerCheckpoint', { topic: 'e', next: 5, topicIds: {}, more: 1 }, 'more'],
    ['manifest', { snapshot: whole, position: 0, seen: { 0: { first: 0, next: -1 } } }, 'seen.0.next'],
    ['soleJoinEntry', { id: 'a', state: 'waiting', since: 1, sequence: 2 }, 'event'],
  ])('are refused by position and field when a %s is %j', (kind, fields, path) => {
    expect(() => decodeStored(kind, encodeStored(kind, fields), at)).toThrow(
      `offset 7 of t[0] is damaged at "${path}"`,
    );
  });

  it.each(['[0,0,0,null,null]\t{}\n', '[0,0,0,null,null,{}]\t{}\n', '[0,0,0,null,null,null]\t{'])(
    'are refused when a parcel has the row %j',
    (row) => {
      const header = encodeStored('parcelHeader', { topic: 'e', joined: false, progress: {} });
      expect(() => unpackParcel(asRead({ value: `${header}\n${row}` }))).toThrow('is damaged in row 1');
    },
  );
});

describe('LeadLimit', () => {
  it('grows with what the model has seen, up to the limit', () => {
    const allowed = (next) => new LeadLimit(0, 1000, 0).allowed(next, { first: 0, next }, 0);
    expect([0, 400, 2000, 1e6].map(allowed)).toEqual([64, 100, 500, 1000]);
  });

  it('lets more through for each second that the learner is silent, but not for idle time', () => {
    const limit = new LeadLimit(0, 1000, 0);
    const range = { first: 0, next: 2000 };
    expect(limit.allowed(2000, range, 0)).toBe(500);
    expect(limit.allowed(2000, range, 60_000)).toBe(500);
    expect(limit.allowed(2500, range, 60_500)).toBe(0);
    expect(limit.allowed(2500, range, 63_000)).toBe(1500);
  });
});

describe('Meter', () => {
  it('counts only what was settled, once, under any label', () => {
    const totals = emptyTotals();
    for (const meter of [new Meter(totals), new Meter(totals)]) {
      meter.counts.events += 2;
      for (const label of ['__proto__', 'constructor']) meter.counts.predicted[label] = 1;
      meter.settle();
      meter.settle();
      meter.counts.events += 100;
    }
    expect([totals.events, Object.entries(totals.predicted)]).toEqual([
      4,
      [
        ['__proto__', 2],
        ['constructor', 2],
      ],
    ]);
    expect(totals.latency.bounds).toEqual(emptyTotals().latency.bounds);
  });
});

describe('RecordDecoder', () => {
  async function decode(fields, value, { key, codec = {} } = {}) {
    const decoder = new RecordDecoder(fields, codec, 1000);
    const event = await decoder.event(
      asRead({ key, value: typeof value === 'string' ? value : JSON.stringify(value) }),
    );
    expect(decoder.textOf(event)).not.toContain('\n');
    return {
      id: event.id,
      features: event.features,
      given: decoder.inlineLabel(event),
      learned: featuresOf(decoder.textOf(event)),
    };
  }

  it.each([
    [
      'pretty JSON after a byte-order mark',
      {},
      '\ufeff{\r\n\t"id": 0,\n"features": {"a": 1}, "label": false}',
      0,
      { a: 1 },
      { label: false },
    ],
    [
      'a weight and trust',
      {},
      { features: [1], label: 0, weight: 2, trusted: true },
      null,
      [1],
      { label: 0, weight: 2, trusted: true },
    ],
    [
      'a flat record, whose weight is a feature',
      { flat: true },
      { id: 'x', weight: 70, label: 'y' },
      'x',
      { weight: 70 },
      { label: 'y' },
    ],
    [
      'a label inside the features',
      { features: 'after', id: 'after.k', label: 'after.m.y' },
      { after: { k: 1, a: 2, m: { y: 3, b: 4 } } },
      1,
      { a: 2, m: { b: 4 } },
      { label: 3 },
    ],
    ['an id in the key', { idFromKey: true }, { id: 5, features: {}, label: null }, 'key', {}, null],
  ])('reads %s', async (_name, fields, value, id, features, given) => {
    expect(await decode(fields, value, { key: 'key' })).toEqual({ id, features, given, learned: features });
  });

  it("gives the learner a hook's dates and typed arrays as the scorer saw them", async () => {
    const features = { at: new Date(1.7e12), row: Float32Array.of(0.1, 2), gap: Number.NaN, name: 'x' };
    const { learned } = await decode({}, 'bytes', { codec: { decodeEvent: async () => ({ features }) } });
    const snapshots = [features, learned].map((row) => {
      const model = new OnlineClassifier();
      for (const label of [0, 1]) model.learn(row, label);
      return Buffer.from(model.snapshot());
    });
    expect(snapshots[0].equals(snapshots[1])).toBe(true);
  });

  it.each([
    ['{"a":', /not JSON/],
    ['7', /must be an object/],
    ['{"a":1}', /no "features" object.*--flat/],
    ['{"id":12345678901234567890,"features":{}}', /send it as a string/],
    ['{"features":{},"label":{}}', /label/],
    ['{"features":{},"label":1,"trusted":"no"}', /true or false/],
    [JSON.stringify({ features: { a: 'x'.repeat(1000) } }), /the limit is 1000/],
  ])('refuses %s', async (text, message) => {
    await expect(decode({}, text)).rejects.toSatisfy(
      (error) => error instanceof InputError && message.test(error.message),
    );
  });
});

describe('runPipeline', () => {
  const options = { brokers: ['127.0.0.1:1'], app: 'a', events: 'e', predictions: 'p' };

  it.each([
    [{ brokers: ['kafka://user:secret@host'] }, /^Broker 1 must be given as host:port$/],
    [{ app: 'my app' }, /app must be/],
    [{ predictions: 'e' }, /"e" cannot serve both events and predictions/],
    [{ events: 'a.model' }, /own state/],
    [{ predictOnly: true, labels: 'l' }, /no use for labels/],
    [{ join: { defaultLabel: 0 } }, /needs a labels topic/],
    [{ follow: 'b' }, /predict-only/],
    [{ model: { predict() {} } }, /batch model/],
    [{ maxLead: 0 }, /maxLead must be at least 1/],
    [{ modelOptions: { hidden: -1 } }, /hidden/],
  ])('refuses %j before it connects', async (change, message) => {
    await expect(runPipeline({ ...options, ...change })).rejects.toThrow(message);
  });
});

import { runInNewContext } from 'node:vm';
import avro from 'avsc';
import { Decimal128, Double, deserialize, EJSON, Long, ObjectId, serialize, UUID } from 'bson';
import { Decimal } from 'decimal.js';
import protobuf from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { RecordWalker } from '../../src/features/record-walker.ts';
import { plainRecord } from '../../src/features/values/plain.ts';

/** All that a model is given of a record. */
function reading(record: unknown, roles = {}) {
  const given: string[] = [];
  const note = (as: string) => (field, value) => void given.push(`${field.key.replace('\0', '~')} ${as} ${value}`);
  new RecordWalker(roles, { number: note('='), category: note('is'), text: note('says') }).walk(record);
  return given.sort();
}

function expectAlike(record: unknown, plain: object) {
  expect(reading(plain)).not.toEqual([]);
  expect(reading(record)).toEqual(reading(plain));
  expect(reading(plainRecord(record))).toEqual(reading(plain));
}

const AT = new Date('2024-01-31T10:00:00Z');
const BIG = '9007199254740993';

describe('a string', () => {
  it.each<[string, unknown]>([
    ['512.40', 512.4],
    [' -1e3 ', -1000],
    ['007', 7],
    ['$1,234.50', 1234.5],
    ['1.234,5', 1234.5],
    ['１２', 12],
    ['True', true],
    ['2024-01-31T11:00:00+01:00', AT],
    ['2024-01-31 10:00:00.000000+00', AT],
    ['2024-01-31 10:00:00 +0000 UTC', AT],
    ['2024-01-31T11:00+01:00[Europe/Paris]', AT],
    ['Wed, 31 Jan 2024 10:00:00 GMT', AT],
    ['Wed Jan 31 2024 11:00:00 GMT+0100 (Central European Standard Time)', AT],
    ['de\u0301c\u0327u\u00a0\ufb01n', 'déçu fin'],
    ['fr\u200bee ', 'free'],
  ])('%j is read as %j, at any depth', (text, value) => {
    const record = (x) => ({ x, deep: { x, list: [x, { x }] } });
    if (typeof value === 'boolean') expectAlike({ x: text }, { x: value });
    else expectAlike(record(text), record(value));
  });

  it.each<[string, string[]]>([
    ['NaN', []],
    ['  ', []],
    ['Never-married', ['x is Never-married']],
    ['2024-02-30', ['x is 2024-02-30']],
    ['12e999', ['x is 12e999']],
    ['10.0.0.1', ['x is 10.0.0.1']],
    ['Ab/cd3E=', ['x is Ab/cd3E=']],
    [BIG, ['x = 9007199254740992', `x.~code is ${BIG}`]],
    ...['很好', 'ដីល្អ', '🔥', 'jo@mail.com', '/buy/7'].map((text): [string, string[]] => [
      text,
      [`x is ${text}`, `x says ${text}`],
    ]),
  ])('%j gives %j', (text, expected) => {
    expect(reading({ x: text })).toEqual(expected);
  });

  it('gives both dates where the day or the month may come first', () => {
    const times = reading({ x: '01/02/2024' }).filter((line) => /^x.~\w+ =/.test(line));
    expect(times).toEqual([`x.~dmy = ${Date.UTC(2024, 1, 1)}`, `x.~mdy = ${Date.UTC(2024, 0, 2)}`]);
  });

  it('stays as it is spelled in an input that is named as a category', () => {
    expect(reading({ x: '1.10', tags: ['007', 8] }, { categorical: ['x', 'tags'] })).toEqual([
      'tags is 007',
      'tags is 8',
      'x is 1.10',
    ]);
  });
});

describe('a record is read as its plain twin when it comes from', () => {
  it('protobufjs', () => {
    const root = protobuf.Root.fromJSON(protobuf.common.get('google/protobuf/timestamp.proto')!);
    root.addJSON(protobuf.common.get('google/protobuf/wrappers.proto')!.nested!);
    const source = `syntax = "proto3";
      message Item { string sku = 1; }
      message Order {
        int64 cents = 1; uint64 card = 2; double zero = 3; optional int32 unset = 4;
        oneof payer { string user = 5; int32 guest = 6; }
        google.protobuf.Timestamp at = 7; google.protobuf.DoubleValue tip = 8;
        repeated Item items = 9; map<string, sint64> counts = 10; Item none = 11;
      }`;
    const Order = protobuf.parse(source, root).root.lookupType('Order');
    const shared = { cents: -250, card: BIG, user: 'ann', items: [{ sku: 'a' }], counts: { b: 2 } };
    const message = Order.fromObject({ ...shared, at: { seconds: AT.getTime() / 1000 }, tip: { value: 1.5 } });
    const decoded = Order.decode(Order.encode(message).finish());
    expectAlike(decoded, { ...shared, zero: 0, at: AT, tip: 1.5 });
    expectAlike(Object.fromEntries(Object.entries(decoded)), { ...shared, at: AT, tip: 1.5 });
    expectAlike(JSON.parse(JSON.stringify({ cents: decoded['cents'] })), { cents: -250 });
  });

  it.each([true, false])('avsc, with wrapped unions %s', (wrapUnions) => {
    const fields = [
      { name: 'amount', type: { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 } },
      { name: 'city', type: ['null', 'string'] },
      { name: 'age', type: ['null', 'long'] },
    ];
    const type = avro.Type.forSchema({ type: 'record', name: 'Order', fields } as never, { wrapUnions });
    const json = JSON.stringify({ amount: '\u00ff\u0006', city: { string: 'Lyon' }, age: { long: 40 } });
    const decoded = type.fromBuffer(type.toBuffer(type.fromString(json)));
    // A decimal's scale is in the schema alone, and makes no difference to a model.
    expectAlike(decoded, { amount: -250, city: 'Lyon', age: 40 });
    expectAlike(JSON.parse(JSON.stringify(decoded)), { amount: -250, city: 'Lyon', age: 40 });
  });

  it('MongoDB, as BSON and as Extended JSON', () => {
    const [shop, token] = [new ObjectId('65a1b2c3d4e5f60718293a4b'), new UUID('4dc54615-2dc8-4604-afa1-b0246edb12de')];
    const document = {
      shop,
      token,
      amount: Decimal128.fromString('12.50'),
      card: Long.fromString(BIG),
      tip: new Double(2),
      at: AT,
    };
    const plain = { shop: String(shop), token: String(token), amount: 12.5, card: BigInt(BIG), tip: 2, at: AT };
    expectAlike(deserialize(serialize(document), { promoteValues: false }), plain);
    expectAlike(EJSON.serialize(document, { relaxed: false }), plain);
    expectAlike(EJSON.serialize({ ...document, card: BIG }), plain);
  });

  it('Debezium', () => {
    const decimal = { type: 'bytes', name: 'org.apache.kafka.connect.data.Decimal', parameters: { scale: '2' } };
    const fields = [
      { ...decimal, field: 'amount' },
      { type: 'int32', name: 'io.debezium.time.Date', field: 'day' },
    ];
    const schema = { type: 'struct', fields: ['before', 'after'].map((field) => ({ type: 'struct', field, fields })) };
    const after = { amount: 'AIAA', day: 19_753, rate: { scale: 3, value: '/wY=' } };
    const plain = { amount: 327.68, day: new Date('2024-01-31'), rate: -0.25 };
    expectAlike({ schema, payload: { before: null, after } }, { payload: { after: plain } });
  });

  it('a class with getters, a toJSON or another realm', () => {
    class Payment {
      readonly #cents = 250;
      get amount() {
        return new Decimal(this.#cents).div(100);
      }
      describe() {}
    }
    class Refund extends Payment {
      reason = Object('late');
    }
    class Row {
      connection = new Map();
      toJSON = () => ({ age: 40 });
    }
    expectAlike(new Refund(), { amount: 2.5, reason: 'late' });
    expectAlike({ user: new Row(), site: new URL('https://a.org/b') }, { user: { age: 40 }, site: 'https://a.org/b' });
    expectAlike(runInNewContext(`({ at: new Date(${AT.getTime()}), empty: {} })`), { at: AT });
  });
});

it('leaves records alone that only resemble wrappers', () => {
  const record = {
    range: { low: 1, high: 2 },
    net: { bytes: 5 },
    lap: { seconds: 3 },
    mark: { scale: 5, value: 'good' },
  };
  expect(reading(record)).toEqual([
    'lap.seconds = 3',
    'mark.scale = 5',
    'mark.value is good',
    'net.bytes = 5',
    'range.high = 2',
    'range.low = 1',
  ]);
});

it('refuses what cannot be read with its cause, unless it is ignored', () => {
  class Sealed {
    readonly #secret = 1;
    reveal() {
      return this.#secret;
    }
  }
  class Lazy {
    x = 1;
    get owner() {
      throw new Error('not loaded');
    }
  }
  expect(() => reading(new Sealed())).toThrow('the record is an instance of Sealed with no public fields or getters');
  expect(() => reading({ a: [new Sealed()] })).toThrow('the input "a.0" is an instance of Sealed');
  expect(() => reading({ a: new Error('x') })).toThrow('the input "a" is an instance of Error');
  expect(() => reading({ a: Promise.resolve(1) })).toThrow('the input "a" is a Promise');
  expect(() => reading(new Lazy())).toThrow('the input "owner" threw when it was read: not loaded');
  expect(reading(new Lazy(), { ignore: ['owner'] })).toEqual(['x = 1']);
});

it('reads any JSON in the shape of a wrapper without a fault', () => {
  const odd = { toString: 1, valueOf: 1 };
  const name = 'org.apache.kafka.connect.data.Decimal';
  const fields = [null, { field: odd }, { field: 'a', name, parameters: { scale: odd } }];
  expect(reading({ schema: { type: 'struct', fields }, payload: { a: 'AQ==' } })).toEqual(['payload.a = 1']);
  for (const x of [{ $date: odd }, { type: 'Buffer', data: [odd] }, { seconds: odd, nanos: 1 }, { $binary: odd }]) {
    expect(reading({ x }).join()).toContain('valueOf = 1');
  }
});

it('bounds what normalising can make of a text', () => {
  expect(reading({ x: `x${'\u0316'.repeat(500_000)}` })).toEqual([`x is x${'\u0316'.repeat(30)}`]);
  expect(() => reading({ x: 'ﷺ'.repeat(100_000) })).toThrow('characters of text, at "x"');
});

it('ignores a part of a date in each reading of it', () => {
  const keys = reading({ at: '01/02/2024' }, { ignore: ['at.weekday'] }).map((entry) => entry.split(' ')[0]);
  expect(keys).toEqual(['at.~dmy', 'at.~dmy.timeOfDay', 'at.~mdy', 'at.~mdy.timeOfDay']);
});

it('reads an ISO time alike on every day of a month', () => {
  for (const day of ['2024-02-28', '2024-02-29', '0001-01-01']) {
    for (const time of ['T23:59:59Z', ' 23:59:59', 'T23:59:59.000', ' 23:59:59.000Z']) {
      expect(reading({ at: day + time })).toEqual(reading({ at: new Date(`${day}T23:59:59Z`) }));
    }
  }
  expect(reading({ at: '2023-02-29T10:00:00Z' }).join()).toContain('at is 2023');
});

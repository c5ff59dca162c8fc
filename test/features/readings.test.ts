import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { fit } from '../../src/batch/index.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { seededRandom } from '../../src/random.ts';
import { decodeSnapshot } from '../../src/snapshot/snapshot.ts';
import { fingerprint, heldOut, learnAll, prequential, trained } from '../learner/support.ts';

type Make = (truth: boolean, random: () => number, row: number) => object;

function stream(make: Make, rows = 2400) {
  const random = seededRandom(1);
  return Array.from({ length: rows }, (_, row) => {
    const truth = random() < 0.5;
    return { features: make(truth, random, row), label: truth, truth };
  });
}

/** One of 120 numbers, whose class cannot be told from its size. */
const code = (truth: boolean, random: () => number) =>
  ((n) => 4 * n + (n % 3 ? +truth : 2 - +truth))(Math.floor(60 * random()));
const seconds = (truth: boolean, random: () => number, row: number) =>
  86_400 * (19_000 + row) + Math.floor(40_000 * (random() + 1.1 * +truth));
const filler = (random: () => number, letters: string, length: number) =>
  Array.from({ length }, () => letters[Math.floor(random() * letters.length)]).join('');

const CLUES: [string, Make][] = [
  ['a whole number that is a code', (truth, random) => ({ shop: code(truth, random) })],
  ['a code in a string', (truth, random) => ({ shop: `0${code(truth, random)}` })],
  ['a code too long for a double', (truth, random) => ({ card: 2n ** 62n + BigInt(code(truth, random)) })],
  ['codes among words', (truth, random) => ({ illness: `${random() < 0.3 ? 'V' : ''}${code(truth, random)}.5` })],
  [
    'a code anywhere in a list',
    (truth, random) => ({ seen: [999, 998].toSpliced(3 * random(), 0, code(truth, random)) }),
  ],
  ['a code in a list of records', (truth, random) => ({ items: [{ sku: code(truth, random) }] })],
  ['the hour of a time in seconds', (...given) => ({ at: seconds(...given) })],
  ['the hour of a time in nanoseconds', (...given) => ({ at: BigInt(seconds(...given)) * 10n ** 9n })],
  ['the hour of a time in a string', (...given) => ({ at: new Date(1000 * seconds(...given)).toJSON() })],
  [
    'the weekday of a date with its day first',
    (truth, _, row) => ({
      on: new Date(86_400_000 * (7 * (row % 900) + +truth)).toLocaleDateString('en-GB', { timeZone: 'UTC' }),
    }),
  ],
  ['Thai', (truth, random) => ({ text: `${filler(random, 'กขคงจอยรว', 9)}${truth ? 'ดีมาก' : 'แย่มาก'}` })],
  ['emoji', (truth, random) => ({ text: `${filler(random, 'abcdefgh', 6)}${truth ? '👍🏽' : '👎'}` })],
  ['an emoticon', (truth, random) => ({ text: `well ${filler(random, 'abcdefgh', 6)} ${truth ? ':)' : ':('}` })],
  ['an address', (truth, random) => ({ mail: `${filler(random, 'abcdefgh', 8)}@${truth ? 'spam' : 'work'}.com` })],
];

describe.each(CLUES)('%s', (_, make) => {
  const rows = stream(make);

  it('is learned online, by a model that can be saved at any point', () => {
    const model = trained(rows.slice(0, 30));
    const restored = OnlineClassifier.restore(model.snapshot());
    expect(prequential(model, rows.slice(30), 1600)).toBeGreaterThan(0.93);
    learnAll(restored, rows.slice(30));
    expect(fingerprint(restored)).toBe(fingerprint(model));
  });

  it('is learned in a batch', () => {
    const training = rows.slice(0, 1600);
    const model = fit(
      training.map(({ features }) => features),
      training.map(({ label }) => label),
      { hidden: 16, C: 10 },
    );
    expect(heldOut(model, rows.slice(1600))).toBeGreaterThan(0.9);
  });
});

it('reads a code in bulk as it does one by one, and names it by its input', () => {
  const rows = stream((truth, random) => ({ shop: code(truth, random), x: random() }), 1000);
  const [bulk, single] = [new OnlineClassifier(), trained(rows)];
  const values = Float64Array.from(rows.flatMap(({ features }) => Object.values(features)));
  bulk.learnMany(
    values,
    rows.map(({ label }) => label),
    { columns: ['shop', 'x'] },
  );
  expect(fingerprint(bulk)).toBe(fingerprint(single));
  expect(single.inputNames).toEqual(['shop', 'x']);
  expect(single.explain(rows[0].features).inputs.map(({ input }) => input)).toEqual(['shop', 'x']);
});

it('takes no quantity for a code, whether the classes change along it smoothly, in a step or in a band', () => {
  const random = seededRandom(2);
  const rows = Array.from({ length: 4200 }, () => {
    const [a, b, c] = [0, 0, 0].map(() => Math.floor(60 * random()));
    return { features: { a, b, c }, label: a / 60 + +(b > 20) + +(c > 25 && c < 35) > 1.5 * random() + 0.5 };
  });
  const { model } = decodeSnapshot(trained(rows, { heads: 'plain', hidden: 0 }).snapshot()) as { model: { encoder } };
  expect(model.encoder.schema.names).toEqual(['a', 'b', 'c']);
});

it('knows a word alone that it has only met in sentences', () => {
  const model = trained(
    stream((truth, random) => ({ text: `it was ${truth ? 'great' : 'awful'} for ${filler(random, 'abc', 5)}` }), 300),
  );
  expect(['Great', 'AWFUL'].map((text) => model.predict({ text }).label)).toEqual([true, false]);
});

it('learns an id that first recurs after thousands of others, and keeps no weights for one that never does', () => {
  const users = stream((truth, _, row) => ({ user: `u${row}` }), 1500);
  expect(prequential(new OnlineClassifier(), [...users, ...users, ...users], 3000)).toBeGreaterThan(0.95);
  const keysAfter = (rows: number) => {
    const { model } = decodeSnapshot(trained(stream((_, __, row) => ({ order: `o${row}` }), rows)).snapshot()) as {
      model: { heads };
    };
    return model.heads.crosses.keys.hashes.length;
  };
  expect(keysAfter(4000)).toBe(keysAfter(2000));
});

it('gives the answers that release 0.1.0 gave for strings and wrappers that it read as they were spelled', () => {
  const fixture = (name: string) => readFileSync(new URL(`fixtures/spellings-v1.${name}`, import.meta.url));
  const opened = OnlineClassifier.restore(gunzipSync(fixture('hrvfl.gz')));
  for (const model of [opened, OnlineClassifier.restore(opened.snapshot())]) {
    for (const [features, chance] of JSON.parse(String(fixture('json')))) {
      expect(model.predict(features).probabilities.a, JSON.stringify(features)).toBeCloseTo(chance, 2);
    }
  }
});

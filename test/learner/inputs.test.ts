import fc from 'fast-check';
import { Matrix } from 'ml-matrix';
import { describe, expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { decodeSnapshot } from '../../src/snapshot/snapshot.ts';
import { seededRandom } from '../../src/random.ts';
import {
  examples,
  fingerprint,
  heldOut,
  learnAll,
  mapFeatures,
  mixedExamples,
  prequential,
  trained,
} from './support.ts';

/** Accuracy over the last third, when `make` gives the only clue to a fair coin. */
function learnable(make, options = {}, rows = 1500) {
  const random = seededRandom(1);
  const stream = Array.from({ length: rows }, (_, i) => {
    const truth = random() < 0.5;
    return { features: make(truth, random, i), label: truth, truth };
  });
  return prequential(new OnlineClassifier(options), stream, (2 * rows) / 3);
}

const DAY = 86_400_000;

describe('kinds of input', () => {
  it.each<[string, (truth: boolean, random: () => number, row: number) => object, object?]>([
    ['a plain array', (truth, random) => [random(), random() + 2 * +truth]],
    ['a typed array', (truth, random) => Float32Array.of(random(), random() + 2 * +truth)],
    ['a boolean', (truth) => ({ flag: truth })],
    ['a bigint', (truth) => ({ amount: truth ? 5n : 900n })],
    ['a nested number', (truth, random) => ({ order: { lines: [{ price: random() + 2 * +truth }] } })],
    [
      'two categories together',
      (truth, random) => ((a) => ({ a: a ? 'x' : 'y', b: a === truth ? 'x' : 'y' }))(random() < 0.5),
    ],
    ['a rare category value', (truth, random) => ({ shop: `s${2 * Math.floor(random() * 70) + +truth}` })],
    [
      'tags in any order',
      (truth, random) => ({ tags: random() < 0.5 ? ['a', truth ? 'b' : 'c'] : [truth ? 'b' : 'c', 'a'] }),
    ],
    ['a word in free text', (truth, random) => ({ text: `Call ${random()} for ${truth ? 'FREE' : 'Mum'}!` })],
    ['a word in named text', (truth, random) => ({ url: `/${random()}/${truth ? 'buy' : 'faq'}` }), { text: ['url'] }],
    [
      'Chinese text',
      (truth, random) => ({ text: `${String.fromCharCode(0x4e00 + random() * 5000)}${truth ? '免费' : '你好'}` }),
      { text: ['text'] },
    ],
    ['a numeric code', (truth, random) => ({ zip: 2 * Math.floor(random() * 40) + +truth }), { categorical: ['zip'] }],
    ['the time of day', (truth, random, row) => ({ at: new Date(row * DAY + (random() * 0.4 + 0.5 * +truth) * DAY) })],
    ['which keys are there', (truth, random) => ({ [`w${2 * Math.floor(random() * 20) + +truth}`]: 1 })],
    [
      'the last of 500 numbers',
      (truth, random) => Array.from({ length: 500 }, (_, i) => random() + (i >= 490 ? 2 * +truth : 0)),
    ],
    [
      'an input that comes late',
      (truth, random, row) => ({ a: random(), ...(row > 500 && { b: 1e5 + random() + 2 * +truth }) }),
    ],
    [
      'names that differ only in case',
      (truth, random) => ((a) => ({ x: a ? 'p' : 'q', X: truth ? 'p' : 'q' }))(random() < 0.5),
    ],
    ['huge numbers', (truth, random) => ({ x: (random() + 2 * +truth - 1.5) * 1e290 })],
    ['tiny numbers', (truth, random) => ({ x: (random() + 2 * +truth) * 1e-290 })],
    [
      'a number beside an id, a constant and a counter',
      (truth, random, row) => ({ id: `e${row}`, one: 1, row, x: random() + 2 * +truth }),
    ],
  ])('learns from %s', (_, make, options) => {
    expect(learnable(make, options)).toBeGreaterThan(0.93);
  });

  it('learns nothing from an ignored input, nor from what is inside it', () => {
    const rows = examples(300);
    const leaky = mapFeatures(rows, (features, _, { truth }) => ({ ...features, secret: { truth, callback() {} } }));
    expect(fingerprint(trained(leaky, { ignore: ['secret'] }))).toBe(
      fingerprint(trained(rows, { ignore: ['secret'] })),
    );
  });

  it('takes NaN, null, undefined, Infinity, an empty string and an invalid date for gaps', () => {
    const rows = examples(300);
    const withGap = (gap) =>
      fingerprint(trained(mapFeatures(rows, (features, i) => (i % 3 ? features : { ...features, x0: gap }))));
    const gaps = [NaN, null, undefined, Infinity, -Infinity, '', new Date(NaN)];
    expect(new Set(gaps.map(withGap)).size).toBe(1);
  });

  it('predicts the same with an input that it has never learned', () => {
    const model = trained(mixedExamples(300));
    const [{ features }] = mixedExamples(1);
    expect(model.predict({ ...features, y: 3, kind: 'new words', deep: { z: [1] } })).toEqual(model.predict(features));
  });

  it('gives the same model whatever the letter case of the names', () => {
    const rows = mixedExamples(500);
    const shouting = mapFeatures(rows, (features) =>
      Object.fromEntries(
        Object.entries(features).map(([key, value]) => [key === 'x1' ? key : key.toUpperCase(), value]),
      ),
    );
    expect(learnAll(new OnlineClassifier(), shouting)).toEqual(learnAll(new OnlineClassifier(), rows));
  });

  it("skips the methods that decoders leave on a record's prototype", () => {
    const record = Object.assign(Object.create({ clone() {} }), { x: 1 });
    expect(trained([{ features: record, label: 'a' }]).inputNames).toEqual(['x']);
  });

  it('reads a Matrix and a Float32Array as plain arrays', () => {
    const rows = examples(300).map(({ features, label }) => ({
      features: Object.values<number>(features).map(Math.fround),
      label,
    }));
    const values = rows.map(({ features }) => features);
    for (const bulk of [new Matrix(values), Float32Array.from(values.flat())]) {
      const model = new OnlineClassifier();
      model.learnMany(
        bulk,
        Int32Array.from(rows, ({ label }) => label),
      );
      expect(fingerprint(model)).toBe(fingerprint(trained(rows)));
    }
  });
});

describe('hostile values', () => {
  const rows = examples(7000, { inputs: 3 });
  const [training, test] = [rows.slice(0, 5000), rows.slice(5000)];
  const clean = heldOut(trained(training), test);

  it.each([0, 1, 5, 2500])('do no lasting harm when one comes at row %i', (at) => {
    for (const wild of [1e12, -Number.MAX_VALUE]) {
      const spoiled = mapFeatures(training, (features, i) => (i === at ? { x0: wild, x1: wild, x2: -wild } : features));
      expect(heldOut(trained(spoiled), test)).toBeGreaterThan(clean - 0.02);
    }
  });

  it('do no lasting harm as weights', () => {
    const weighted = training.map((row, i) => (i === 1000 ? { ...row, label: 1 - row.label, weight: 1e6 } : row));
    expect(heldOut(trained(weighted), test)).toBeGreaterThan(clean - 0.03);
  });

  it('give finite probabilities at ±1e12 after inputs near 1e5', () => {
    const model = trained(mapFeatures(training, ({ x0 }) => ({ x: 1e5 + x0 })));
    for (const x of [1e12, -1e12]) {
      const { probabilities } = model.predict({ x });
      expect(probabilities[0] + probabilities[1]).toBeCloseTo(1, 12);
    }
  });

  it('never break a model, whatever JSON they are', () => {
    const record = fc.dictionary(
      fc.oneof(fc.constantFrom('a', 'A', 'b', '__proto__', 'constructor', ''), fc.string()),
      fc.oneof(fc.double(), fc.jsonValue({ maxDepth: 3 })),
      { maxKeys: 6 },
    );
    const label = fc.constantFrom<string | number | boolean>(
      '__proto__',
      'toString',
      '',
      '\ud800',
      0,
      -0,
      false,
      1,
      '1',
    );
    const weight = fc.constantFrom(1, 1, 0, 1e-30, 1e-9, 1e6);
    const stream = fc.array(fc.record({ features: record, label, weight, trusted: fc.boolean() }), {
      minLength: 30,
      maxLength: 120,
    });
    const property = fc.property(stream, fc.nat(29), (all, cut) => {
      const model = trained(all.slice(0, cut));
      const restored = OnlineClassifier.restore(model.snapshot());
      const results = learnAll(model, all.slice(cut));
      expect(learnAll(restored, all.slice(cut))).toEqual(results);
      for (const { prediction, suspicion } of results.filter((result) => result.prediction.modelVersion > 0)) {
        expect(Object.values<number>(prediction.probabilities).reduce((a, b) => a + b)).toBeCloseTo(1, 9);
        expect(suspicion >= 0 && suspicion <= 1).toBe(true);
      }
      expect(Number.isFinite(model.stats().noiseRate)).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });
});

describe('memory', { tags: 'slow' }, () => {
  it.each<[string, (row: number) => object]>([
    ['values of one category', (row) => ({ id: `v${row}` })],
    ['keys', (row) => ({ [`k${row}`]: row })],
  ])('levels off over a million distinct %s, and the model goes on learning', (_, junk) => {
    const model = new OnlineClassifier();
    const sizeAfter = (from, to) => {
      for (let row = from; row < to; row++)
        model.learn(Object.assign(junk(row), { x: (row * 7919) % 10 }), (row * 7919) % 10 < 5);
      return model.snapshot().length;
    };
    // A full key table of two classes takes 11.2 MB, and a full vocabulary most of the rest.
    expect(sizeAfter(0, 1_000_000)).toBeLessThan(13e6);
    const { crosses } = (decodeSnapshot(model.snapshot()) as { model: { heads } }).model.heads;
    expect(crosses.keys.hashes.length).toBeLessThan(2 ** 18);
    expect([model.predict({ x: 1 }).label, model.predict({ x: 8 }).label]).toEqual([true, false]);
  });

  it('needs no freeing: 15,000 models are made and dropped in turn, and 1,000 are held', () => {
    const make = (label) => trained([{ features: { x: 1 }, label }]);
    let made = 0;
    for (let i = 0; i < 15_000; i++) made += make(i).version;
    expect(made).toBe(15_000);
    const held = Array.from({ length: 1000 }, (_, i) => make(i));
    expect(held.map((model) => model.predict({}).label)).toEqual([...held.keys()]);
  }, 600_000);
});

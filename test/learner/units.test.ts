import { describe, expect, it } from 'vitest';
import { OnlineClassifier, withOptions } from '../../src/index.ts';
import { normal, seededRandom } from '../../src/random.ts';
import { decodeSnapshot } from '../../src/snapshot/snapshot.ts';
import { examples, fingerprint, heldOut, learnAll, mapFeatures, prequential, trained } from './support.ts';

/** Rows whose label is `rule` of their features. */
function stream(rows, make, rule, seed = 3) {
  const random = seededRandom(seed);
  return Array.from({ length: rows }, (_, row) => {
    const features = make(random, row);
    return { features, label: rule(features), truth: rule(features) };
  });
}

const numbers = (random) => Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'f'].map((name) => [name, normal(random)]));
const twenty = (random) => ({ x: Array.from({ length: 20 }, () => normal(random)) });
const inBands = ({ a, b }) => Math.floor(2 * a) % 2 === 0 && b > -0.5;
const stored = (model) => decodeSnapshot(model.snapshot()) as Record<string, { heads: Record<string, never> }>;
const treesOf = (model): { asleep; forest } => stored(model).model.heads.trees;
const growthOf = (model): { window; pieces } => stored(model).trainer.heads.trees;

describe('grown trees', () => {
  const rows = stream(9000, numbers, inBands);
  const model = trained(rows.slice(0, 8000));

  it('learn thresholds and conjunctions that the random map misses', () => {
    expect(heldOut(model, rows.slice(8000))).toBeGreaterThan(0.97);
    expect(heldOut(trained(rows.slice(0, 8000), { grow: false }), rows.slice(8000))).toBeLessThan(0.9);
  });

  it('are bounded in number', () => {
    expect(treesOf(model).forest.sizes.length).toBeLessThanOrEqual(64);
  });

  it('owe their effects to the inputs of the rule', () => {
    for (const { features } of rows.filter(({ label }) => label).slice(0, 20)) {
      const [first] = model.explain(features).inputs;
      expect([first.input, Math.sign(first.effect)]).toEqual([expect.stringMatching(/^[ab]$/), 1]);
    }
  });

  it('resume bit for bit from the middle of a round', () => {
    const straight = OnlineClassifier.restore(model.snapshot());
    const more = stream(3000, numbers, inBands, 4);
    let row = 0;
    while (growthOf(straight).pieces < 2) learnAll(straight, more.slice(row, (row += 5)));
    const resumed = OnlineClassifier.restore(straight.snapshot());
    expect(learnAll(resumed, more.slice(row))).toEqual(learnAll(straight, more.slice(row)));
    expect(fingerprint(resumed)).toBe(fingerprint(straight));
  });

  it('renew after a drift', () => {
    const drifted = OnlineClassifier.restore(model.snapshot());
    const after = stream(6000, numbers, ({ c, d }) => !inBands({ a: c, b: d }), 5);
    expect(prequential(drifted, after, 5000)).toBeGreaterThan(0.95);
  });

  it('take in a class and an input that come late', () => {
    const later = OnlineClassifier.restore(model.snapshot());
    const make = (random) => ({ ...numbers(random), late: random() });
    const after = stream(9000, make, (features) => (features.late > 0.8 ? 'third' : inBands(features)), 6);
    expect(prequential(later, after, 8000)).toBeGreaterThan(0.95);
  });

  it('are grown again without an input that comes to be ignored', () => {
    const leaking = rows.map((row) => ({ ...row, features: { ...row.features, leak: Number(row.label) } }));
    const changed = OnlineClassifier.restore(withOptions(trained(leaking).snapshot(), { ignore: ['leak'] }));
    expect(fingerprint(OnlineClassifier.restore(changed.snapshot()))).toBe(fingerprint(changed));
    expect(prequential(changed, leaking.slice(0, 1500).toReversed(), 500)).toBeGreaterThan(0.95);
  });

  it('keep a bounded window, which holds a rare class for longer than the common one', () => {
    const rare = stream(45_000, numbers, ({ a, b }) => a > 1.2 && b > 1.2);
    const { labels } = growthOf(trained(rare)).window;
    expect(labels.length).toBe(20_480);
    expect(labels.filter((label) => label === 1).length).toBeGreaterThan(1.2 * 0.0132 * labels.length);
  });

  it('leave no tree and no row in a snapshot with `grow: false`', () => {
    const plain = trained(rows.slice(0, 1000), { grow: false });
    expect([treesOf(plain).forest.sizes.length, growthOf(plain).window.labels.length]).toEqual([0, 0]);
  });

  it('sleep where the random map does as well, and wake at a drift', () => {
    const smooth = stream(12_000, twenty, ({ x }) => x.reduce((a, b) => a + b) > 0);
    const resting = trained(smooth.map((row, i) => (i % 5 === 0 ? { ...row, label: !row.label } : row)));
    expect([treesOf(resting).asleep, treesOf(model).asleep]).toEqual([true, false]);
    learnAll(
      resting,
      smooth.slice(0, 1000).map((row) => ({ ...row, label: !row.label })),
    );
    expect([resting.stats().drifts, treesOf(resting).asleep]).toEqual([1, false]);
  });
});

describe.each([true, false])('with grow: %s', (grow) => {
  it('a gap is a signal', () => {
    const make = (random) => ({ income: random() < 0.5 ? null : 50 + 10 * normal(random), x: normal(random) });
    const rows = stream(3000, make, ({ income }) => income === null);
    expect(prequential(new OnlineClassifier({ grow }), rows, 2000)).toBeGreaterThan(0.98);
  });

  it('crossed ids are learned, though neither tells alone', () => {
    const id = (random) => Math.floor(30 * random());
    const make = (random) => ({ user: `u${id(random)}`, shop: `s${id(random)}`, x: normal(random) });
    const rows = stream(
      8000,
      make,
      ({ user, shop }) => seededRandom(31 * user.slice(1) + 1009 * shop.slice(1))() < 0.5,
    );
    expect(prequential(new OnlineClassifier({ grow }), rows, 7000)).toBeGreaterThan(0.95);
  });
});

it('crosses that tell nothing are dropped from a long stream, and those that tell are kept', () => {
  const make = (random) =>
    Object.fromEntries(['a', 'b', 'c', 'd', 'e'].map((name) => [name, `v${Math.floor(12 * random())}`]));
  const rows = stream(58_000, make, ({ a, b }) => seededRandom(31 * a.slice(1) + 1009 * b.slice(1))() < 0.5);
  const options = { grow: false, hidden: 0 };
  const model = trained(rows.slice(0, 36_000), options);
  const resumed = OnlineClassifier.restore(model.snapshot());
  for (const each of [model, resumed]) expect(prequential(each, rows.slice(36_000), 21_000)).toBeGreaterThan(0.99);
  expect(fingerprint(resumed)).toBe(fingerprint(model));
  expect((stored(model).model.heads.crosses as { crosses: [] }).crosses.length).toBeLessThan(24);
});

describe('records in a list', () => {
  const cart = (random) => ({
    items: Array.from({ length: 1 + Math.floor(8 * random()) }, () => ({
      sku: random() < 0.12 ? `gift${Math.floor(20 * random())}` : `sku${Math.floor(100 * random())}`,
      price: 100 * random(),
    })),
  });
  const hasGift = ({ items }) => items.some(({ sku }) => sku.startsWith('gift'));

  it.each([
    ['a value', hasGift],
    ['a large number', ({ items }) => items.some(({ price }) => price > 85)],
    ['a total', ({ items }) => items.reduce((sum, { price }) => sum + price, 0) > 220],
  ])('teach %s wherever it stands', (_, rule) => {
    expect(prequential(new OnlineClassifier(), stream(3000, cart, rule), 2000)).toBeGreaterThan(0.97);
  });

  it('are ignored at every position by a name with a star', () => {
    const model = trained(stream(300, cart, hasGift), { ignore: ['items.*.sku'] });
    expect(model.inputNames.filter((name) => name.includes('sku'))).toEqual([]);
    expect(model.inputNames).toContain('items.*.price.max');
  });
});

it('a rising id and a timestamp cost nothing further on', () => {
  const rows = examples(20_000, { inputs: 6, noise: 0.1 });
  const stamped = mapFeatures(rows, (features, row) => ({ ...features, id: row, at: 1.7e12 + 60_000 * row }));
  const [plain, withIds] = [rows, stamped].map((all) => heldOut(trained(all.slice(0, 3000)), all.slice(17_000)));
  expect(withIds).toBeGreaterThan(plain - 0.01);
});

it.each([1000, 2500])('the time of day is learned from events in their order, %i a day', (aDay) => {
  const random = seededRandom(2);
  const rows = Array.from({ length: 5 * aDay }, (_, row) => {
    const [x, hour] = [random(), ((row % aDay) * 24) / aDay];
    const label = x > (hour > 6 && hour < 18 ? 0.8 : 0.2);
    return { features: { x, at: new Date((row * 86_400_000) / aDay) }, label, truth: label, late: true };
  });
  expect(heldOut(trained(rows.slice(0, 4 * aDay)), rows.slice(4 * aDay))).toBeGreaterThan(0.9);
});

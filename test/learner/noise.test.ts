import { describe, expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { seededRandom } from '../../src/random.ts';
import { abrupt, evenNoise, oneWayNoise } from '../../src/stream/index.ts';
import { examples, heldOut, learnAll, prequential, share, trained } from './support.ts';

const all = examples(18_000);
const [clean, test] = [all.slice(0, 15_000), all.slice(15_000)];
const trusting = (rows, test) =>
  rows.map((row, i) => (test(row, i) ? { ...row, label: row.truth, trusted: true } : row));

describe('even noise', () => {
  it.each(
    [0, 0.2, 0.4].flatMap((noise) => [
      [noise, 2],
      [noise, 5],
    ]),
  )('of %f among %i classes is measured', (noise, classes) => {
    const model = new OnlineClassifier();
    const accuracy = prequential(model, examples(15_000, { noise, classes }), 14_000);
    const stats = model.stats();
    expect(Math.abs(stats.noiseRate - noise)).toBeLessThan(0.05);
    // Labels that look clean may be wrong in ways that the model has learned, so they support no correction.
    if (noise === 0) expect(stats.accuracy!.corrected).toBeNull();
    else expect(Math.abs(stats.accuracy!.corrected! - accuracy)).toBeLessThan(noise > 0.3 ? 0.15 : 0.06);
    expect(accuracy).toBeGreaterThan(0.75);
    expect(stats.drifts).toBe(0);
  });

  it('is followed up and down', () => {
    const model = trained(clean);
    learnAll(model, [...evenNoise(test.slice(0, 1500), { rate: 0.3 })]);
    expect(model.stats().noiseRate).toBeCloseTo(0.3, 1);
    learnAll(model, test.slice(1500));
    expect(model.stats().noiseRate).toBeLessThan(0.08);
  });

  it('makes wrong labels suspect, but never trusted ones', () => {
    const rows = examples(8000, { noise: 0.2 });
    const model = new OnlineClassifier();
    const results = learnAll(model, rows).map(({ suspicion }, i) => ({
      suspicion,
      wrong: rows[i].label !== rows[i].truth,
    }));
    expect(share(results.slice(4000), ({ suspicion, wrong }) => suspicion > 0.5 === wrong)).toBeGreaterThan(0.92);
    expect(
      test.slice(0, 20).map(({ features, truth }) => model.learn(features, 1 - truth, { trusted: true }).suspicion),
    ).toEqual(Array.from({ length: 20 }, () => 0));
  });

  it('leaves confidence modest, and close to the accuracy against the true labels once some are trusted', () => {
    const rows = examples(15_000, { noise: 0.2 });
    const modesty = (model) =>
      heldOut(model, test) -
      test.reduce((sum, { features }) => sum + model.predict(features).confidence, 0) / test.length;
    expect(modesty(trained(rows))).toSatisfy((gap) => gap > -0.02 && gap < 0.1);
    expect(Math.abs(modesty(trained(trusting(rows, (_, i) => i % 50 === 0))))).toBeLessThan(0.04);
  });

  it('is not read into labels that the inputs say little about', () => {
    const random = seededRandom(1);
    const rows = examples(600).map(({ features }) => ({ features, label: random() < 0.7 }));
    const { confidence } = trained(rows).predict(test[0].features);
    expect(confidence).toBeLessThan(0.87);
  });

  it('that rises from 0 to 40% is no drift, and the model is kept', () => {
    const model = trained([...evenNoise(clean, { rate: 0.4, when: abrupt(10_000) })]);
    expect(model.stats().drifts).toBe(0);
    expect(heldOut(model, test)).toBeGreaterThan(0.88);
  });
});

describe('one-way noise', () => {
  const flipped = [...oneWayNoise(clean, { rate: 0.4, from: 1, to: 0 })];
  const uncorrected = trained(flipped);

  it('is reported for its class', () => {
    const rates = Object.fromEntries(uncorrected.stats().classes.map(({ label, noiseRate }) => [label, noiseRate]));
    expect(Math.abs(rates[1] - 0.4)).toBeLessThan(0.08);
    expect(rates[0]).toBeLessThan(0.03);
  });

  it.each([
    ['stated rates', flipped, { flipRates: { 1: { 0: 0.4 } } }],
    ['estimated rates', flipped, { flipRates: 'estimate' }],
    ['2% trusted labels', trusting(flipped, (_, i) => i % 50 === 0), {}],
  ])('is corrected by %s', (_, rows, options) => {
    expect(heldOut(trained(rows, options), test)).toBeGreaterThan(Math.max(0.9, heldOut(uncorrected, test) + 0.05));
  });

  it('among many classes is corrected by stated rates', () => {
    const rows = examples(18_000, { classes: 4 });
    const noisy = [...oneWayNoise(rows.slice(0, 15_000), { rate: 0.45, from: 1, to: 0 })];
    const recall = (options) =>
      heldOut(
        trained(noisy, options),
        rows.slice(15_000).filter(({ truth }) => truth === 1),
      );
    expect(recall({ flipRates: { 1: { 0: 0.45 } } })).toBeGreaterThan(Math.max(0.75, recall({}) + 0.3));
  });
});

it('trusted labels of one class alone do not tilt the model', () => {
  const model = trained(trusting(clean, ({ truth }, i) => truth === 1 && i % 10 === 0));
  expect(heldOut(model, test)).toBeGreaterThan(heldOut(trained(clean), test) - 0.01);
});

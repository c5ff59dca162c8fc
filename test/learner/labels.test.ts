import { describe, expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { normal, seededRandom } from '../../src/random.ts';
import { examples, heldOut, learnAll, share, trained } from './support.ts';

describe('labels', () => {
  it('are null before the first one, with no phantom class', () => {
    const model = new OnlineClassifier();
    expect(model.predict({ x: 1 })).toEqual({ label: null, confidence: 0, probabilities: {}, modelVersion: 0 });
    expect([...model.predictMany(Float64Array.of(1, 2), { columns: 1 }).predicted]).toEqual([-1, -1]);
    expect(model.explain({ x: 1 }).inputs).toEqual([]);
    expect(model.stats()).toMatchObject({ examples: 0, inputs: 0, classes: [], noiseRate: 0, accuracy: null });
    expect(model.totals()).toMatchObject({ scored: 0, classes: [] });
  });

  it('are one class when their text is the same, and include 0 and false, before and after a snapshot', () => {
    const model = trained([0, false, 1, '1', 'false', '__proto__'].map((label) => ({ features: {}, label })));
    for (const twin of [model, OnlineClassifier.restore(model.snapshot())]) {
      twin.learn({}, '0');
      expect(twin.stats().classes.map(({ label, examples: count }) => [label, count])).toEqual([
        [0, 2],
        [false, 2],
        [1, 2],
        ['__proto__', 1],
      ]);
      const { probabilities } = twin.predict({});
      expect(Object.keys(probabilities)).toEqual(['0', '1', 'false', '__proto__']);
      expect(Object.getPrototypeOf(probabilities)).toBe(Object.prototype);
    }
  });

  it.each([1, 3, 30])('may bring a third class after 5,000 rows, as one row in %i', (every) => {
    const random = seededRandom(2);
    const row = (label) => ({
      features: { x: normal(random) + [-2, 2, 0][label], y: normal(random) + [0, 0, 6][label] },
      label,
      truth: label,
    });
    const stream = (length, third) => Array.from({ length }, (_, i) => row(third(i) ? 2 : Number(random() < 0.5)));
    const model = trained([...stream(5000, () => false), ...stream(200 * every, (i) => i % every === 0)]);
    expect(
      heldOut(
        model,
        stream(500, () => true),
      ),
    ).toBeGreaterThan(0.9);
    expect(
      heldOut(
        model,
        stream(500, () => false),
      ),
    ).toBeGreaterThan(0.9);
  });

  it('count as their weight says', () => {
    const rows = examples(4000).flatMap(({ features, label }) => [
      { features, label: 1 - label, weight: 0.2 },
      { features, label },
    ]);
    expect(heldOut(trained(rows), examples(1000))).toBeGreaterThan(0.88);
    const weightless = rows.map((row) => (row.weight ? { ...row, weight: 0 } : row));
    expect(heldOut(trained(weightless), examples(1000))).toBeGreaterThan(0.92);
  });
});

describe('decisions', () => {
  const random = seededRandom(3);
  const rows = Array.from({ length: 12_000 }, () => {
    const truth = random() < 0.03 ? 'fraud' : 'fine';
    return { features: { x: normal(random) + (truth === 'fraud' ? 2.4 : 0), y: normal(random) }, label: truth, truth };
  });
  const [training, test] = [rows.slice(0, 8000), rows.slice(8000)];
  const recalls = (options) => {
    const model = trained(training, options);
    return ['fraud', 'fine'].map((label) =>
      heldOut(
        model,
        test.filter(({ truth }) => truth === label),
      ),
    );
  };

  it('find a rare class when balanced', () => {
    expect(recalls({})[0]).toBeLessThan(0.6);
    expect(Math.min(...recalls({ balance: true }))).toBeGreaterThan(0.8);
  });

  it('follow a threshold exactly, and costs that say the same', () => {
    const model = trained(training, { threshold: { label: 'fraud', probability: 0.1 } });
    const costly = trained(training, { costs: { fraud: 9 } });
    for (const { features } of test) {
      const { label, probabilities } = model.predict(features);
      expect(label).toBe(probabilities.fraud >= 0.1 ? 'fraud' : 'fine');
      expect(costly.predict(features).label).toBe(label);
    }
  });

  it('abstain below a confidence', () => {
    const predictions = learnAll(new OnlineClassifier({ abstainBelow: 0.9 }), rows).map(({ prediction }) => prediction);
    expect(predictions.every(({ label, confidence }) => (label === null) === confidence < 0.9)).toBe(true);
    expect(share(predictions, ({ label }) => label === null)).toBeGreaterThan(0.01);
  });

  it('do not take a clear rare class for noise', () => {
    const clear = training.map((row) => ({
      ...row,
      features: { x: row.features.x + (row.truth === 'fraud' ? 4 : 0) },
    }));
    const results = learnAll(new OnlineClassifier(), clear).filter((_, i) => i > 4000 && clear[i].truth === 'fraud');
    expect(
      share(results, ({ suspicion, prediction }) => suspicion < 0.5 && prediction.label === 'fraud'),
    ).toBeGreaterThan(0.95);
  });
});

it('explain names the inputs that matter, with the sign of their effect', () => {
  const random = seededRandom(5);
  const rows = Array.from({ length: 4000 }, () => {
    const features = { amount: normal(random), idle: normal(random), user: { country: random() < 0.5 ? 'DE' : 'FR' } };
    return {
      features,
      label: features.amount + (features.user.country === 'DE' ? 0.7 : -0.7) + normal(random) / 2 > 0,
    };
  });
  for (const options of [{}, { layers: 2 }, { layers: 2, depth: 'stacked' }, { heads: 'plain' }]) {
    // Trusted labels leave the odds unflattened.
    const model = trained(
      rows.map((row) => ({ ...row, trusted: true })),
      options,
    );
    const features = { amount: 2, idle: 1, user: { country: 'FR' } };
    const { prediction, against, baseline, inputs } = model.explain(features);
    expect([prediction.label, against]).toEqual([true, false]);
    expect(inputs.map(({ input }) => input)).toEqual(['amount', 'user.country', 'idle']);
    expect([inputs[0].effect > 0, inputs[1].effect < 0]).toEqual([true, true]);
    // The effects account for all that differs between two records, so both leave the same baseline.
    expect(model.explain({ amount: 1, idle: -1, user: { country: 'DE' } }).baseline).toBeCloseTo(baseline, 3);
  }
});

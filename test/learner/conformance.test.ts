import { Matrix } from 'ml-matrix';
import { beforeAll, describe, expect, it } from 'vitest';
import { type FrozenClassifier, OnlineClassifier, restoreModel } from '../../src/index.ts';
import { normal, seededRandom } from '../../src/random.ts';
import { abrupt } from '../../src/stream/index.ts';
import { examples, fingerprint, learnAll, mapFeatures, mixedExamples, prequential, trained } from './support.ts';

const VARIANTS = {
  default: {},
  plain: { heads: 'plain' },
  squared: { loss: 'squared', epsilon: 0.1, momentum: 0 },
  huber: { loss: 'huber', batchSize: 7, activation: 'tansig', hidden: 37 },
  linear: { hidden: 0, grow: false },
  ensemble: { layers: 3, hidden: 64 },
  stacked: { layers: 3, depth: 'stacked' },
  deciding: { balance: true, abstainBelow: 0.4, flipRates: 'estimate', ignore: ['x1'], categorical: ['colour'] },
  stated: { flipRates: { 0: { 1: 0.1 } }, abstainBelow: 0.5 },
};

const reversed = (value) =>
  value && typeof value === 'object' && !Array.isArray(value)
    ? Object.fromEntries(
        Object.entries(value)
          .map(([key, inner]) => [key, reversed(inner)])
          .reverse(),
      )
    : value;

for (const [name, options] of Object.entries(VARIANTS)) {
  describe(`the ${name} model`, { tags: name === 'default' ? [] : ['slow'] }, () => conforms(options));
}

function conforms(options) {
  const rows = mixedExamples(2000).map((row, i) => ({ ...row, trusted: i % 20 === 0, weight: i % 7 === 0 ? 2.5 : 1 }));
  const straight = new OnlineClassifier(options);
  let results;
  beforeAll(() => void (results = learnAll(straight, rows)));

  it('learns', () => {
    expect(prequential(new OnlineClassifier(options), mixedExamples(3000), 2000)).toBeGreaterThan(0.72);
  });

  it('gives probabilities that sum to 1, and a suspicion between 0 and 1', () => {
    for (const { prediction, suspicion } of results.slice(1)) {
      expect(Object.values<number>(prediction.probabilities).reduce((a, b) => a + b)).toBeCloseTo(1, 12);
      expect(suspicion >= 0 && suspicion <= 1).toBe(true);
    }
  });

  it('returns from learn what predict would have, and is not changed by predicting or explaining', () => {
    const model = new OnlineClassifier(options);
    for (const [i, row] of rows.entries()) {
      expect(model.predict(row.features)).toEqual(results[i].prediction);
      model.predict({ x0: 1e12, colour: `wild${i}`, [`new${i}`]: i });
      learnAll(model, [row]);
      if (i % 100 === 99) model.explain({ x0: -1e12, note: 'of kind' });
    }
    expect(fingerprint(model)).toBe(fingerprint(straight));
  });

  it("ignores the order of a record's keys", () => {
    const model = new OnlineClassifier(options);
    expect(learnAll(model, mapFeatures(rows, reversed))).toEqual(results);
    expect(fingerprint(model)).toBe(fingerprint(straight));
  });

  it('resumes from snapshots bit for bit, with part-filled batches and half-made factors', () => {
    let model = new OnlineClassifier(options);
    for (const [i, row] of rows.entries()) {
      if ([0, 1, 2, 3, 9, 29, 97, 1013].includes(i) || i % 485 === 0)
        model = OnlineClassifier.restore(model.snapshot());
      expect(learnAll(model, [row])[0]).toEqual(results[i]);
    }
    expect(fingerprint(model)).toBe(fingerprint(straight));
    expect(model.stats()).toEqual(straight.stats());
  });

  it('answers the same from its model layer alone', () => {
    const frozen = restoreModel(straight.snapshot({ trainer: false })) as FrozenClassifier;
    for (const { features } of rows.slice(-50)) expect(frozen.explain(features)).toEqual(straight.explain(features));
    expect(Buffer.compare(frozen.snapshot(), straight.snapshot({ trainer: false }))).toBe(0);
  });

  it('explains a prediction by the terms of the rule that it learned', () => {
    const random = seededRandom(7);
    const drawn = Array.from({ length: 4200 }, () => {
      const [up, down, idle] = [normal(random), normal(random), normal(random)];
      const [isRed, isUrgent] = [random() < 0.5, random() < 0.5];
      const features = {
        up,
        down,
        idle,
        colour: isRed ? 'red' : 'blue',
        note: `${isUrgent ? 'urgent' : 'calm'} order`,
      };
      const terms = { up: 2 * up, down: -down, colour: isRed ? 1 : -1, note: isUrgent ? 1 : -1 };
      const logOdds = Object.values(terms).reduce((sum, term) => sum + term);
      return { features, terms, label: random() < 1 / (1 + Math.exp(-logOdds)) ? 'yes' : 'no' };
    });
    const model = trained(drawn.slice(200), options);
    const probes = drawn.slice(0, 200);
    const explanations = probes.map(({ features }) => model.explain(features));
    const effectsOf = (name) =>
      explanations.map(({ against, inputs }) => {
        return (against === 'no' ? 1 : -1) * (inputs.find(({ input }) => input === name)?.effect ?? 0);
      });
    const sizeOf = (values) => Math.hypot(...values);
    for (const name of ['up', 'down', 'colour', 'note']) {
      const [effects, terms] = [effectsOf(name), probes.map((row) => row.terms[name])];
      const cosine = effects.reduce((sum, effect, i) => sum + effect * terms[i], 0) / sizeOf(effects) / sizeOf(terms);
      expect(cosine, name).toBeGreaterThan(0.8);
      expect(Math.abs(Math.log(sizeOf(effects) / sizeOf(terms))), name).toBeLessThan(Math.log(2));
    }
    expect(sizeOf(effectsOf('idle'))).toBeLessThan(sizeOf(effectsOf('down')) / 3);
  });

  it.each([2, 4])('gives in bulk what it gives one by one, with %i classes, gaps and a drift', (classes) => {
    const stream = examples(4000, { inputs: 5, classes, drift: abrupt(2500) });
    const columns = Object.keys(stream[0].features);
    const values = stream.map(({ features }, i) =>
      columns.map((name, j) => ((i + j) % 11 === 0 || (j === 4 && i < 50) ? NaN : features[name])),
    );
    const labels = stream.map(({ label }, i) => (i % 13 === 5 ? null : label));
    const weights = stream.map((_, i) => i % 4);
    const trusted = stream.map((_, i) => i % 9 === 0);
    const single = new OnlineClassifier(options);
    const expected = values.map((row, i) => {
      const features = Object.fromEntries(columns.map((name, j) => [name, row[j]]));
      if (labels[i] === null) return { prediction: single.predict(features), suspicion: 0 };
      return single.learn(features, labels[i], { weight: weights[i], trusted: trusted[i] });
    });

    const bulk = new OnlineClassifier(options);
    const result = bulk.learnMany(Float64Array.from(values.flat()), labels, { columns, weights, trusted });
    expect(Array.from(result.predicted, (index) => result.classes[index] ?? null)).toEqual(
      expected.map(({ prediction }) => prediction.label),
    );
    expect([...result.confidence]).toEqual(expected.map(({ prediction }) => prediction.confidence));
    expect([...result.suspicion]).toEqual(expected.map(({ suspicion }) => suspicion));
    expect([...result.probabilities]).toEqual(
      expected.flatMap(({ prediction }) => result.classes.map((label) => prediction.probabilities[String(label)] ?? 0)),
    );
    expect(bulk.totals()).toEqual(single.totals());
    bulk.predictMany(new Matrix(values), { columns });
    expect(fingerprint(bulk)).toBe(fingerprint(single));
  });

  it('differs by seed', () => {
    const { probabilities } = trained(rows, { ...options, seed: 1 }).predict(rows[0].features);
    expect(probabilities[0]).not.toBe(straight.predict(rows[0].features).probabilities[0]);
  });
}

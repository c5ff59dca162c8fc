import { describe, expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { normal, seededRandom } from '../../src/random.ts';
import { abrupt, gradual, recurring, scaleInputs, swapClasses } from '../../src/stream/index.ts';
import { examples, fingerprint, heldOut, learnAll, prequential, trained } from './support.ts';

describe('drift', () => {
  it.each([0, 0.2])(
    'is one event when the classes swap at %f noise, and costs little more than a new start',
    (noise) => {
      const rows = [...swapClasses(examples(12_000, { noise }), { classes: [0, 1], when: abrupt(10_000) })];
      const model = new OnlineClassifier();
      const [events, stopped] = [[], []] as object[][];
      model.onDrift((event) => events.push(event));
      model.onDrift((event) => stopped.push(event))();
      const accuracy = prequential(model, rows, 11_000);
      expect(events).toEqual([{ examples: expect.toSatisfy((at) => at > 10_000 && at < 10_600), drifts: 1 }]);
      expect(stopped).toEqual([]);
      expect(model.stats().drifts).toBe(1);
      expect(accuracy).toBeGreaterThan(prequential(new OnlineClassifier(), rows.slice(10_000), 1000) - 0.025);
      expect(Math.abs(model.stats().noiseRate - noise)).toBeLessThan(0.07);
    },
  );

  it.each([
    ['gradual', gradual(5000, 15_000)],
    ['recurring', recurring(5000)],
  ])('is followed when %s', (_, drift) => {
    const model = new OnlineClassifier();
    expect(prequential(model, examples(20_000, { drift }), 18_000)).toBeGreaterThan(0.9);
    expect(model.stats().drifts).toBeGreaterThan(0);
  });

  it.each([1000, 5, 0.001])('of the inputs to %f times their scale is absorbed', (factor) => {
    const rows = [...scaleInputs(examples(14_000), { factor, when: abrupt(10_000) })];
    expect(prequential(new OnlineClassifier(), rows, 12_000)).toBeGreaterThan(0.91);
  });
});

describe('a stream whose labels come in runs', () => {
  const random = seededRandom(1);
  let [label, place] = [0, 0];
  const rows = Array.from({ length: 9000 }, (_, i) => {
    if (i % 30 === 0) [label, place] = [Math.floor(3 * random()), normal(random)];
    return { features: { x: label + normal(random) / 2, y: place + normal(random) / 10 }, label, truth: label };
  });
  const [training, test] = [rows.slice(0, 6000), rows.slice(6000)];

  it('is predicted better than its inputs alone allow', () => {
    expect(prequential(new OnlineClassifier(), rows)).toBeGreaterThan(0.93);
  });

  it('resumes bit for bit', () => {
    const resumed = OnlineClassifier.restore(trained(training).snapshot());
    learnAll(resumed, test);
    expect(fingerprint(resumed)).toBe(fingerprint(trained(rows)));
  });

  it('gives a model that does not lean on the last label, if its labels came late', () => {
    const model = new OnlineClassifier();
    for (const { features, label: given } of training) model.learn(features, given, { late: true });
    expect(heldOut(model, test)).toBeGreaterThan(0.7);
    expect(model.totals().predictions).toBe(test.length);
  });

  it('gives a model that still predicts far ahead of its last label', () => {
    expect(heldOut(trained(training), test)).toBeGreaterThan(0.7);
  });
});

it('a model that is still learning its first rule takes that for no drift', () => {
  expect(trained(examples(4000, { classes: 5, inputs: 10, seed: 5 }), { seed: 5 }).stats().drifts).toBe(0);
});

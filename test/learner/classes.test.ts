import { describe, expect, it } from 'vitest';
import { InputError, OnlineClassifier, withOptions } from '../../src/index.ts';
import { examples, fingerprint, heldOut, learnAll, mixedExamples, trained } from './support.ts';

describe.each([2, 30])('a flood of one-off labels among %i classes', (classes) => {
  const rows = examples(4500, { inputs: 5, classes });
  const [training, pool, test] = [rows.slice(0, 3000), rows.slice(3000, 4000), rows.slice(4000)];

  it('makes few classes, leaves none, and keeps no real new class out', () => {
    const model = trained(training);
    const [known, before] = [[...model.classes], heldOut(model, test)];
    let most = 0;
    for (const [row, { features }] of pool.entries()) {
      model.learn(features, `order-${row}`);
      most = Math.max(most, model.classes.length);
    }
    expect(most).toBeLessThan(known.length + 12);
    expect(model.classes).toEqual(known);
    expect(heldOut(model, test)).toBeGreaterThan(before - 0.02);
    for (const { features } of pool.slice(0, 2)) model.learn(features, 'refund');
    expect(model.classes).toContain('refund');
  });
});

it('a trained model takes in a new class at its first label', () => {
  const model = trained(examples(2000));
  model.learn(examples(1)[0].features, 'refund');
  expect(model.classes).toContain('refund');
});

it('stated classes are the only ones, and another label is refused and changes nothing', () => {
  const rows = examples(200);
  const model = trained(rows, { classes: [0, 1] });
  const before = fingerprint(model);
  expect(() => model.learn(rows[0].features, 'unknown')).toThrow(InputError);
  expect(fingerprint(model)).toBe(before);
});

describe.each([3, 4])('a class retired from %i', (classes) => {
  const rows = mixedExamples(3500, classes);
  const snapshot = trained(rows.slice(0, 2500)).snapshot();
  const others = rows.slice(2500).filter(({ truth, label }) => truth !== 1 && label !== 1);

  it('is never answered again, while the others are as well known as before', () => {
    const model = OnlineClassifier.restore(snapshot);
    const before = heldOut(model, others);
    model.retire(1);
    expect(Object.keys(model.predict(others[0].features).probabilities)).not.toContain('1');
    expect(heldOut(model, others)).toBeGreaterThanOrEqual(before);
    expect(() => model.retire(1)).toThrow(InputError);
    const restored = OnlineClassifier.restore(model.snapshot());
    expect(learnAll(restored, others)).toEqual(learnAll(model, others));
  });

  it('is retired too by stating the other classes', () => {
    const kept = [0, 2, 3].slice(0, classes - 1);
    const model = OnlineClassifier.restore(withOptions(snapshot, { classes: kept }));
    expect(new Set(model.classes)).toEqual(new Set(kept));
  });
});

import { describe, expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { decodeSnapshot } from '../../src/snapshot/snapshot.ts';
import { examples, fingerprint, heldOut, learnAll, prequential, trained } from './support.ts';

describe.each([2, 5])('among %i classes', (classes) => {
  const rows = examples(9000, { inputs: 5, classes });
  const [training, pool, test] = [rows.slice(0, 3000), rows.slice(3000, 8000), rows.slice(8000)];
  const first = trained(training.map((row) => ({ ...row, late: true })));
  const [snapshot, before] = [first.snapshot(), heldOut(first, test)];
  const late = (batch) => batch.map((row) => ({ ...row, late: true }));
  const mistakes = pool.filter(({ features, truth }) => first.predict(features).label !== truth).slice(0, 200);
  const batches = {
    'its mistakes': mistakes,
    'a few mistakes, over and over': Array.from({ length: 200 }, (_, i) => mistakes[i % 16]),
    'its mistakes, trusted': mistakes.map((row) => ({ ...row, trusted: true })),
    'one class': pool.filter(({ truth }) => truth === 1).slice(0, 400),
    'rows sorted by class': pool.slice(0, 1500).sort((a, b) => a.label - b.label),
    'the label "unknown"': pool.slice(0, 200).map((row) => ({ ...row, label: 'unknown' })),
  };

  it.each(Object.keys(batches))('a batch of %s costs at most two points, and is no drift', (name) => {
    const model = OnlineClassifier.restore(snapshot);
    learnAll(model, late(batches[name]));
    expect(heldOut(model, test)).toBeGreaterThan(before - 0.02);
    expect(model.stats().drifts).toBe(0);
  });

  it('a swap of the classes is learned, and the first concept is recalled when it returns', () => {
    const next = (label) => (label + 1) % classes;
    const swapped = late(
      pool.slice(0, 2000).map((row) => ({ ...row, label: next(row.label), truth: next(row.truth) })),
    );
    const model = OnlineClassifier.restore(snapshot);
    expect(prequential(model, swapped, 1000)).toBeGreaterThan(prequential(trained([]), swapped, 1000) - 0.02);
    const restored = OnlineClassifier.restore(model.snapshot());
    for (const own of [model, restored]) learnAll(own, late(pool.slice(2000, 2300)));
    expect(heldOut(model, test)).toBeGreaterThan(before - 0.02);
    expect(fingerprint(restored)).toBe(fingerprint(model));
  });

  it('a model saved in the middle of a sorted batch carries on bit for bit', () => {
    const sorted = late(batches['rows sorted by class']);
    const model = OnlineClassifier.restore(snapshot);
    learnAll(model, sorted.slice(0, 250));
    expect(model.stats().setAside.batched).toBeGreaterThan(0);
    const restored = OnlineClassifier.restore(model.snapshot());
    expect(learnAll(restored, sorted.slice(250, 900))).toEqual(learnAll(model, sorted.slice(250, 900)));
  });
});

it('daily batches of a rare class give the probabilities that the interleaved labels do', () => {
  const rows = examples(40_000, { inputs: 4 }).filter(({ truth }, row) => truth === 0 || row % 20 === 0);
  const [training, test] = [rows.slice(0, 12_000).map((row) => ({ ...row, late: true })), rows.slice(12_000, 15_000)];
  const days = Array.from({ length: 6 }, (_, day) =>
    training.slice(2000 * day, 2000 * (day + 1)).sort((a, b) => a.label - b.label),
  );
  const models = [training, days.flat()].map((order) => trained(order));
  const [interleaved, batched] = models.map((model) =>
    test.reduce((sum, { features }) => sum + model.predict(features).probabilities[1], 0),
  );
  expect(Math.abs(batched / interleaved - 1)).toBeLessThan(0.2);
  expect(heldOut(models[1], test)).toBeGreaterThan(heldOut(models[0], test) - 0.005);
  expect(models[1].stats().drifts).toBe(0);
});

it('a number is not found to be a code in the middle of a batch, where that would mark its class', () => {
  const rows = examples(2000, { inputs: 3 }).map((row, i) => ({ ...row, features: { ...row.features, n: i } }));
  const readings = (model) => decodeSnapshot(model.snapshot()).model['encoder'].schema.readings;
  const model = trained(rows.slice(0, 500));
  const before = readings(model);
  // Each value comes twice with one label, as a code's do.
  const twice = [...rows.slice(500), ...rows.slice(500)];
  learnAll(
    model,
    twice.toSorted((a, b) => a.label - b.label),
  );
  expect(readings(model)).toEqual(before);
});

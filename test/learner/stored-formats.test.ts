import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { FittedModel } from '../../src/batch/index.ts';
import { OnlineClassifier, restoreModel } from '../../src/index.ts';
import { CASES, CONTINUATION, rowsOf } from './fixtures/v1/streams.ts';
import { heldOut, mixedExamples, prequential, share } from './support.ts';

// Users hold snapshots like these, so every later release must open them. Never remake a fixture: add one.
const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

describe.each(Object.keys(CASES))('the %s snapshot of release 0.1.0', (name) => {
  const expected = JSON.parse(String(fixture('v1/expected.json')))[name];
  const { probes, continuation } = rowsOf(name);
  const open = () => restoreModel(gunzipSync(fixture(`v1/${name}.hrvfl.gz`))) as OnlineClassifier | FittedModel;

  it('keeps its options and counts', () => {
    const model = open();
    const { options, version, classes, inputs } = expected;
    expect(model).toMatchObject({ options, version, classes, inputNames: { length: inputs } });
    if (model instanceof FittedModel) return;
    const { trustedExamples, drifts, classes: stats } = model.stats();
    expect({ trustedExamples, drifts, classExamples: stats.map(({ examples }) => examples) }).toEqual(expected.counts);
  });

  it('gives the labels that it gave, also once it is saved again', () => {
    for (const model of [open(), restoreModel(open().snapshot())]) {
      const agreement = share(probes, ({ features }, i) => model.predict(features).label === expected.labels[i]);
      expect(agreement).toBeGreaterThanOrEqual(0.99);
    }
  });

  it('goes on learning as well as it did', () => {
    const model = open();
    const accuracy = prequential(model instanceof FittedModel ? model.toOnline() : model, continuation);
    // Two equally good learners differ by about this much on so few rows.
    expect(accuracy).toBeGreaterThan(expected.correct / CONTINUATION - 0.01);
  });
});

it.each(['blend', 'plain'])('a %s model of every kind of input opens from format 1 and goes on learning', (name) => {
  const { stats, predictions } = JSON.parse(String(fixture('online-v1.json')))[name];
  const model = OnlineClassifier.restore(gunzipSync(fixture(`online-v1-${name}.hrvfl.gz`)));
  const { examples, trustedExamples, inputs, drifts } = stats;
  expect(model.stats()).toMatchObject({ examples, trustedExamples, inputs, drifts });
  for (const { features, probabilities } of predictions) {
    const [[likeliest]] = Object.entries<number>(probabilities).sort(([, a], [, b]) => b - a);
    expect(String(model.predict(features).label)).toBe(likeliest);
  }
  expect(prequential(model, mixedExamples(2000).slice(650))).toBeGreaterThan(0.7);
});

describe.each(Object.entries<Record<string, never>>(JSON.parse(String(fixture('v2/expected.json')))))(
  'the %s snapshot of release 0.2.0',
  (name, { stream, classes, inputNames, labels, stats }) => {
    const { probes, continuation } = rowsOf(stream);
    const open = () => restoreModel(gunzipSync(fixture(`v2/${name}.hrvfl.gz`)));

    it('opens whole, and gives the labels that it gave', () => {
      const model = open();
      expect(model).toMatchObject({ classes, inputNames });
      if (model instanceof OnlineClassifier) expect(model.stats()).toMatchObject(stats);
      expect(Array.from(labels, (_, i) => model.predict(probes[i].features).label)).toEqual(labels);
    });

    if (name === 'model-layer') return;
    it('goes on learning', () => {
      const model = open();
      const before = heldOut(model, continuation);
      const learner = model instanceof FittedModel ? model.toOnline() : model;
      expect(prequential(learner, continuation)).toBeGreaterThan(before - 0.02);
    });
  },
);

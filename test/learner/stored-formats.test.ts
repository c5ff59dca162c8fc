import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { mixedExamples, prequential } from './support.ts';

// Users hold snapshots like these, so every later release must open them. Never remake a fixture: add one.
const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
const expected = JSON.parse(fixture('online-v1.json').toString());

it.each(['blend', 'plain'])('a %s model in format 1 opens whole, predicts as it did and goes on learning', (name) => {
  const model = OnlineClassifier.restore(gunzipSync(fixture(`online-v1-${name}.hrvfl.gz`)));
  expect(model.stats()).toEqual(expected[name].stats);
  for (const { features, probabilities } of expected[name].predictions) {
    const close = Object.entries<number>(probabilities).map(([label, value]) => [label, expect.closeTo(value, 5)]);
    expect(model.predict(features).probabilities).toEqual(Object.fromEntries(close));
  }
  expect(prequential(model, mixedExamples(2000).slice(650))).toBeGreaterThan(0.7);
});

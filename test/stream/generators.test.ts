import { describe, expect, it } from 'vitest';
import {
  abrupt,
  boundaryNoise,
  bursts,
  demoPhases,
  demoStream,
  during,
  evenNoise,
  gradual,
  oneWayNoise,
  recurring,
  scaleInputs,
  swapClasses,
  syntheticStream,
} from '../../src/stream/index.ts';

const clean = [...syntheticStream({ rows: 12_000, inputs: 5, classes: 3 })];
const share = (rows, test) => rows.filter(test).length / rows.length;
const wrong = (rows) => share(rows, ({ label, truth }) => label !== truth);
const margin = (example) => example.margin;
const near = (value, expected) => expect(Math.abs(value - expected)).toBeLessThan(0.025);

describe('schedules', () => {
  it.each([
    ['abrupt', abrupt(2), [0, 0, 1, 1, 1, 1]],
    ['gradual', gradual(1, 5), [0, 0, 0.25, 0.5, 0.75, 1]],
    ['recurring', recurring(2), [0, 0, 1, 1, 0, 0]],
    ['bursts', bursts({ every: 3, length: 1 }), [0, 0, 1, 0, 0, 1]],
    ['during', during(1, 3), [0, 1, 1, 0, 0, 0]],
  ])('%s', (_, schedule, expected) => expect([0, 1, 2, 3, 4, 5].map(schedule)).toEqual(expected));
});

describe('syntheticStream', () => {
  it('repeats for one seed and differs for another', () => {
    const rows = (seed) => [...evenNoise(syntheticStream({ rows: 50, seed }), { rate: 0.3, seed })];
    expect(rows(1)).toEqual(rows(1));
    expect(rows(1)).not.toEqual(rows(2));
  });

  it('gives clean labels of every class', () => {
    expect(wrong(clean)).toBe(0);
    for (const label of [0, 1, 2]) expect(share(clean, ({ truth }) => truth === label)).toBeGreaterThan(0.15);
  });

  it('changes only the rule when it drifts, and as far as the schedule says', () => {
    const drifted = [...syntheticStream({ rows: 12_000, inputs: 5, classes: 3, drift: gradual(4000, 8000) })];
    const changed = (from) => share(drifted.slice(from, from + 4000), ({ id, truth }) => truth !== clean[id].truth);
    expect(drifted.at(-1).features).toEqual(clean.at(-1).features);
    expect(changed(0)).toBe(0);
    expect(changed(8000)).toBeGreaterThan(0.3);
    near(changed(4000), changed(8000) / 2);
  });

  it('moves every seed far enough to be a drift', () => {
    for (let seed = 0; seed < 40; seed++) {
      const before = [...syntheticStream({ rows: 500, inputs: 2 + (seed % 4), seed })];
      const after = [...syntheticStream({ rows: 500, inputs: 2 + (seed % 4), seed, drift: abrupt(0) })];
      expect(share(after, ({ id, truth }) => truth !== before[id].truth)).toBeGreaterThan(0.3);
    }
  });
});

describe('noise', () => {
  it('spreads evenly over the other classes', () => {
    const noisy = [...evenNoise(clean, { rate: 0.4 })];
    near(wrong(noisy), 0.4);
    const zeros = noisy.filter(({ truth }) => truth === 0);
    for (const other of [1, 2])
      near(
        share(zeros, ({ label }) => label === other),
        0.2,
      );
  });

  it('goes one way only', () => {
    const noisy = [...oneWayNoise(clean, { from: '1', to: 0, rate: 0.4 })];
    near(wrong(noisy.filter(({ truth }) => truth === 1)), 0.4);
    expect(noisy.every(({ label, truth }) => label === truth || (truth === 1 && label === 0))).toBe(true);
  });

  it('comes in bursts', () => {
    const noisy = [...evenNoise(clean, { rate: 0.5, when: bursts({ every: 100, length: 40 }) })];
    expect(wrong(noisy.filter(({ id }) => id % 100 < 60))).toBe(0);
    near(wrong(noisy.filter(({ id }) => id % 100 >= 60)), 0.5);
  });

  it('gathers near the boundary, at the stated rate overall', () => {
    const noisy = [...boundaryNoise(clean, { rate: 0.15, margin })].sort((a, b) => a.margin - b.margin);
    near(wrong(noisy), 0.15);
    expect(wrong(noisy.slice(0, 1200))).toBeGreaterThan(0.4);
    expect(wrong(noisy.slice(-2400))).toBeLessThan(0.01);
    near(wrong([...boundaryNoise(clean, { rate: 0.15, margin: () => 1 })]), 0.15);
  });

  it('applies to any examples, keeps their other fields and leaves them untouched', () => {
    const rows = [Object.freeze({ text: 'hello', label: 'ham' })];
    const noisy = [...evenNoise(rows, { rate: 1, classes: ['ham', 'spam'] })];
    expect(noisy).toEqual([{ text: 'hello', label: 'spam', truth: 'ham' }]);
  });

  it('composes: the truth survives, and parts with one seed draw independently', () => {
    const noisy = [...oneWayNoise(evenNoise(clean, { rate: 0.3 }), { from: 1, to: 0, rate: 0.3 })];
    expect(noisy.map(({ truth }) => truth)).toEqual(clean.map(({ truth }) => truth));
    near(wrong(noisy.filter(({ truth }) => truth === 1)), 1 - 0.7 ** 2);
  });
});

describe('drift on any examples', () => {
  it('swaps the named classes in truth and label alike, so wrong labels stay wrong', () => {
    const noisy = [...evenNoise(clean, { rate: 0.2 })];
    const swapped = [...swapClasses(noisy, { classes: [0, 1], when: abrupt(100) })];
    expect(swapped.slice(0, 100)).toEqual(noisy.slice(0, 100));
    expect(swapped.slice(100).every(({ id, truth }) => truth === [1, 0, 2][clean[id].truth])).toBe(true);
    expect(wrong(swapped)).toBe(wrong(noisy));
  });

  it('scales numbers, in records and arrays, and nothing else', () => {
    const scaled = (features, inputs?) =>
      [...scaleInputs([{ features }, { features }, { features }], { factor: 100, when: gradual(0, 2), inputs })].map(
        (example) => example.features,
      );
    expect(scaled({ x: 2, text: 'a' })).toEqual([2, 20, 200].map((x) => ({ x, text: 'a' })));
    expect(scaled(Float32Array.of(1, 2), [1])[2]).toEqual([1, 200]);
  });
});

describe('demoStream', () => {
  it('goes through its stated phases', () => {
    const rows = [...demoStream({ rows: 20_000 })];
    const phases = demoPhases(20_000);
    expect(phases.map(({ name }) => name)).toEqual(['clean', 'noise', 'calm', 'drift']);
    expect(phases.flatMap(({ from, to }) => rows.slice(from, to))).toHaveLength(20_000);
    for (const { name, from, to, noiseRate } of phases) {
      const phase = rows.slice(from, to);
      near(wrong(phase), noiseRate);
      const large = phase.filter(({ features }) => features.amount > 120);
      expect(share(large, ({ truth }) => truth === 'fraud') > 0.5).toBe(name !== 'drift');
    }
  });
});

it.each([
  ['rate', () => evenNoise(clean, { rate: 20 })],
  ['rate', () => boundaryNoise(clean, { rate: 0.6, margin })],
  ['margin', () => boundaryNoise(clean, { rate: 0.1 })],
  ['from', () => oneWayNoise(clean, { rate: 0.1 })],
  ['classes', () => swapClasses(clean, { classes: [1, '1'], when: abrupt(0) })],
  ['classes', () => syntheticStream({ classes: 1 })],
  ['seed', () => demoStream({ seed: 0.5 })],
  ['to', () => gradual(5, 5)],
])('names a bad %s at once, before any row is drawn', (name, make) => expect(make).toThrow(name));

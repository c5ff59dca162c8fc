import { describe, expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { seededRandom } from '../../src/random.ts';
import { examples, fingerprint, heldOut, learnAll, share, trained } from './support.ts';

const all = examples(7000, { inputs: 5, classes: 3 });
const [training, test] = [all.slice(0, 6000), all.slice(6000)];

describe('ten sources', () => {
  const BAD = ['0', '1', '2', '3'];
  const random = seededRandom(3);
  const named = training.map((row) => ({ ...row, source: String(Math.floor(10 * random())) }));
  const badOnes = (model) => model.stats().sources.filter(({ isBad }) => isBad);
  const onlyGood = heldOut(trained(training.filter((_, row) => !BAD.includes(named[row].source))), test);
  const habits = {
    'answer at random': () => Math.floor(3 * random()),
    'take one class for another': (label) => (label === 1 ? 2 : label),
  };

  it.each(Object.keys(habits))('of which four %s: those are named, and do no harm', (habit) => {
    const model = trained(
      named.map((row) => (BAD.includes(row.source) ? { ...row, label: habits[habit](row.label) } : row)),
    );
    const bad = badOnes(model);
    expect(bad.map(({ source }) => source).sort()).toEqual(BAD);
    expect(heldOut(model, test)).toBeGreaterThan(onlyGood - 0.02);
    if (habit.startsWith('take'))
      for (const { confusion } of bad) expect(confusion).toMatchObject({ truth: 1, given: 2 });
  });

  it('that are all good cost nothing, and none is named', () => {
    const model = trained(named);
    expect(badOnes(model)).toEqual([]);
    expect(heldOut(model, test)).toBeGreaterThan(heldOut(trained(training), test) - 0.005);
  });
});

it.each([
  [1, 'all classes', (label) => (label + 1) % 3],
  [3, 'all classes', (label) => (label + 1) % 3],
  [3, 'two classes', (label) => [0, 2, 1][label]],
])('%i sources are not blamed for a drift of %s', (sources, _, moved) => {
  const drifted = (row) => ({ ...row, label: moved(row.label), truth: moved(row.truth) });
  const rows = training.map((row, i) => ({ ...(i < 4000 ? row : drifted(row)), source: `s${i % sources}` }));
  const model = trained(rows);
  expect(heldOut(model, test.map(drifted))).toBeGreaterThan(0.88);
  expect(model.stats().sources.filter(({ isBad }) => isBad)).toEqual([]);
});

it('a batch from one bad source is no drift, but two sources that agree make one', () => {
  const moved = (row, source) => ({ ...row, label: (row.label + 1) % 3, source });
  const model = trained(training.slice(0, 4000).map((row, i) => ({ ...row, source: `s${i % 5}` })));
  const before = heldOut(model, test);
  learnAll(
    model,
    training.slice(4000, 5000).map((row) => moved(row, 'vendor')),
  );
  expect(heldOut(model, test)).toBeGreaterThan(before - 0.02);
  expect(model.stats().sources.filter(({ isBad }) => isBad)).toMatchObject([{ source: 'vendor' }]);
  expect(model.stats().drifts).toBe(0);
  learnAll(
    model,
    training.slice(5000).map((row) => moved(row, 's0')),
  );
  expect(model.stats().drifts).toBe(1);
});

it('sources that never come again take bounded room', () => {
  const model = trained(training.slice(0, 3000).map((row, i) => ({ ...row, source: `worker ${i}` })));
  expect(model.stats().sources.length).toBeLessThanOrEqual(256);
  expect(heldOut(model, test)).toBeGreaterThan(heldOut(trained(training.slice(0, 3000)), test) - 0.01);
});

describe('a rule that is wrong wherever one input is high', () => {
  const ruled = training.map((row) => (row.features.x0 > 0.5 ? { ...row, label: 0 } : row));
  const wrong = share(ruled, ({ label, truth }) => label !== truth);
  const audited = ruled.map((row, i) => (i % 10 === 0 ? { ...row, label: row.truth, auditOf: row.label } : row));
  const unaudited = trained(ruled);

  it('gets no corrected accuracy without audits', () => {
    expect(unaudited.stats()).toMatchObject({ audit: null, accuracy: { corrected: null } });
  });

  it('is measured and unlearned by audits', () => {
    const model = trained(audited);
    const { audit, noiseRate } = model.stats();
    const accuracy = heldOut(model, test);
    expect([audit.noiseRate.low < wrong, audit.noiseRate.high > wrong]).toEqual([true, true]);
    expect(noiseRate).toBe(audit.noiseRate.estimate);
    expect(audit.accuracy.low).toBeLessThan(accuracy);
    expect(accuracy).toBeGreaterThan(heldOut(unaudited, test) + wrong / 3);
  });

  it('gives no worse probabilities when its flip rates are stated', () => {
    const flipOf = (truth) =>
      share(
        ruled.filter((row) => row.truth === truth),
        ({ label }) => label === 0,
      );
    const stated = trained(ruled, { flipRates: { 1: { 0: flipOf(1) }, 2: { 0: flipOf(2) } } });
    const logLoss = (model) =>
      test.reduce((sum, { features, truth }) => sum - Math.log(model.predict(features).probabilities[truth]), 0);
    expect(logLoss(stated)).toBeLessThan(logLoss(unaudited));
  });

  it('is learned alike row by row, in bulk, and across a snapshot', () => {
    const rows = audited.slice(0, 1500).map((row, i) => ({ ...row, source: `rule ${i % 3}` }));
    const columns = Object.keys(rows[0].features);
    const bulk = new OnlineClassifier();
    const column = (name) => rows.map((row) => row[name]);
    const values = Float64Array.from(rows.flatMap(({ features }) => Object.values<number>(features)));
    bulk.learnMany(values, column('label'), { columns, sources: column('source'), auditOf: column('auditOf') });
    const resumed = OnlineClassifier.restore(trained(rows.slice(0, 1000)).snapshot());
    learnAll(resumed, rows.slice(1000));
    expect([bulk, resumed].map(fingerprint)).toEqual(Array(2).fill(fingerprint(trained(rows))));
  });
});

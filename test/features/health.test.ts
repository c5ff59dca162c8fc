import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { fit } from '../../src/batch/index.ts';
import { OnlineClassifier, restoreModel } from '../../src/index.ts';
import { normal, seededRandom } from '../../src/random.ts';
import { fingerprint, mixedExamples, trained } from '../learner/support.ts';

const START = Date.UTC(2025, 0);

function payments(count: number, from = 0) {
  const random = seededRandom(from);
  return Array.from({ length: count }, (_, i) => {
    const time = START + 60_000 * (from + i);
    const features = {
      amount: Math.exp(3 + normal(random)),
      change: normal(random),
      refund: random() < 0.2 ? 5 + 20 * random() : 0,
      country: ['DE', 'FR', 'IT', 'ES'][Math.floor(4 * random() ** 2)],
      user: { id: `u${Math.floor(2000 * random() ** 2)}`, age: random() < 0.4 ? null : 18 + Math.floor(60 * random()) },
      note: `order ${from + i} was sent today`,
      at: new Date(time),
      seconds: time / 1000,
      counter: from + i,
    };
    return { features, label: features.amount > 40 };
  });
}

const problems = (model) =>
  Object.fromEntries(model.inputHealth().flatMap(({ input, status }) => (status === 'ok' ? [] : [[input, status]])));

const history = payments(4000);
const later = payments(1000, 4000);
const snapshot = trained(history).snapshot();
const batch = fit(
  history.map(({ features }) => features),
  history.map(({ label }) => label),
  // Fitting takes no note of the rows' order, so to a batch model a counter does shift.
  { hidden: 8, C: 1, ignore: ['counter'] },
);

describe.each<[string, () => object, boolean]>([
  ['a model that predicts', () => OnlineClassifier.restore(snapshot), false],
  ['a model that learns', () => OnlineClassifier.restore(snapshot), true],
  ['a frozen model', () => restoreModel(OnlineClassifier.restore(snapshot).snapshot({ trainer: false })), false],
  ['a batch model', () => restoreModel(batch.snapshot()), false],
])('%s names within 1,000 events', (_, open, learns) => {
  it.each<[string, (features) => object, object]>([
    ['nothing, as clocks and counters move on', () => ({}), {}],
    ['nothing, when numbers and dates come as strings', (f) => ({ amount: `${f.amount}`, at: f.at.toJSON() }), {}],
    ['a null', () => ({ country: null, at: null }), { country: 'missing', at: 'missing' }],
    ['a null among gaps', (f) => ({ user: { id: f.user.id } }), { 'user.age': 'missing' }],
    ['a new name', (f) => ({ amount: undefined, total: f.amount }), { amount: 'missing', total: 'new' }],
    ['a number turned to words', (f) => ({ amount: f.amount > 20 ? 'high' : 'low' }), { amount: 'changed-type' }],
    ['a date turned to a number', (f) => ({ at: f.at.getTime() }), { at: 'changed-type' }],
    ['a change of unit', (f) => ({ amount: 60 * f.amount }), { amount: 'shifted' }],
    ['a change of unit about zero', (f) => ({ change: f.change / 100 }), { change: 'shifted' }],
    ['a change of unit among zeros', (f) => ({ refund: 100 * f.refund }), { refund: 'shifted' }],
    ['a change in the unit of time', (f) => ({ seconds: 1000 * f.seconds }), { seconds: 'shifted' }],
    ['a default in place of a value', () => ({ amount: 0, country: 'ES' }), { amount: 'shifted', country: 'shifted' }],
    ['categories spelled anew', (f) => ({ country: f.country.toLowerCase() }), { country: 'shifted' }],
  ])('%s', (_, change, expected) => {
    const model = open() as OnlineClassifier;
    for (const { features, label } of later) {
      const broken = { ...features, ...change(features) };
      if (learns) model.learn(broken, label);
      else model.predict(broken);
    }
    expect(problems(model)).toEqual(expected);
  });
});

it('lists each input once, and none that is ignored or made by the model', () => {
  const model = trained(history.slice(0, 300), { ignore: ['user'] });
  const inputs = ['amount', 'at', 'change', 'counter', 'country', 'note', 'refund', 'seconds'];
  expect(model.inputHealth()).toEqual(inputs.map((input) => ({ input, status: 'ok', detail: '' })));
});

it('names an input whose values never recur, and clears a fault that is mended', () => {
  const model = trained(
    history.slice(0, 1000).map(({ features, label }, row) => ({ features: { ...features, key: `k${row}` }, label })),
  );
  expect(problems(model)).toEqual({ key: 'one-off' });
  for (const { features } of later) model.predict(features);
  expect(problems(model)).toEqual({ key: 'missing' });
  later.forEach(({ features }, row) => model.predict({ ...features, key: `k${row}` }));
  expect(problems(model)).toEqual({});
});

it('sees rows in bulk as it sees records', () => {
  const columns = ['amount', 'change'];
  const [bulk, single] = [new OnlineClassifier(), new OnlineClassifier()];
  const flat = (rows, unit) =>
    Float64Array.from(rows.flatMap(({ features }) => [unit * features.amount, features.change]));
  bulk.learnMany(
    flat(history, 1),
    history.map(({ label }) => label),
    { columns },
  );
  bulk.predictMany(flat(later, 60), { columns });
  for (const {
    features: { amount, change },
    label,
  } of history)
    single.learn({ amount, change }, label);
  for (const {
    features: { amount, change },
  } of later)
    single.predict({ amount: 60 * amount, change });
  expect(problems(bulk)).toEqual({ amount: 'shifted' });
  expect([bulk.inputHealth(), fingerprint(bulk)]).toEqual([single.inputHealth(), fingerprint(single)]);
});

it('changes no snapshot, and stays small under ever new names', () => {
  const [watched, twin] = [OnlineClassifier.restore(snapshot), OnlineClassifier.restore(snapshot)];
  const wide = Object.fromEntries(Array.from({ length: 3000 }, (_, key) => [`w${key}`, key]));
  later.forEach(({ features, label }, row) => {
    watched.predict({ [`k${row}`]: row, ...(row > 950 && wide) });
    if (row % 100 === 99) expect(watched.inputHealth().length).toBeLessThan(300);
    expect(watched.learn(features, label)).toEqual(twin.learn(features, label));
  });
  expect(fingerprint(watched)).toBe(fingerprint(twin));
});

it('carries on in the model that replaces another', () => {
  const [old, next] = [restoreModel(snapshot), restoreModel(batch.snapshot())];
  for (const { features } of later) old.predict({ ...features, amount: null });
  next.inheritRecentInputs(old);
  expect(problems(next)).toEqual({ amount: 'missing' });
  expect(() => next.inheritRecentInputs({} as never)).toThrow(TypeError);
});

it('works on a model of format 1, from its running statistics', () => {
  const bytes = gunzipSync(readFileSync(new URL('../learner/fixtures/online-v1-blend.hrvfl.gz', import.meta.url)));
  const after = (change) => {
    const model = restoreModel(restoreModel(bytes).snapshot());
    for (const { features } of mixedExamples(1700).slice(700)) model.predict({ ...features, ...change(features) });
    return problems(model);
  };
  expect(after(() => ({}))).toEqual({});
  expect(after(({ x3 }) => ({ x0: null, x1: 'high', x3: x3 && 60 * x3, colour: null, y: 1 }))).toEqual({
    x0: 'missing',
    x1: 'changed-type',
    x3: 'shifted',
    colour: 'missing',
    y: 'new',
  });
});

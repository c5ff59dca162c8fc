import { expect, test } from 'vitest';
import { fit, MODELS } from '../../src/batch/index.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { accuracyOn, messages, sectors } from './data.ts';

const SETS = {
  'three classes': (count: number, seed: number) => sectors(count, { classes: 3, seed }),
  'hundreds of inputs': (count: number, seed: number) => sectors(count, { inputs: 301, seed }),
  'a few words': (count: number, seed: number) => messages(count / 4, 8, seed),
  'many words': (count: number, seed: number) => messages(count, 100, seed),
};

test.each(MODELS.flatMap((model) => Object.entries(SETS).map(([name, make]) => ({ model, name, make }))))(
  '$model on $name first predicts online as it did',
  ({ model, make }) => {
    const { rows, labels } = make(200, 1);
    const fitted = fit(rows, labels, { model, hidden: 22 });
    const online = OnlineClassifier.restore(fitted.toOnline().snapshot());
    expect(online.version).toBe(rows.length);
    for (const row of make(20, 2).rows) {
      const [before, after] = [fitted.predict(row), online.predict(row)];
      expect(after.label).toBe(before.label);
      expect(after.confidence).toBeCloseTo(before.confidence, 4);
    }
  },
);

test('it starts ahead of a new model, takes in a new class, and leaves the fitted model alone', () => {
  const history = sectors(1500);
  const fitted = fit(history.rows, history.labels, { hidden: 128 });
  const snapshot = fitted.snapshot();
  const [warm, cold] = [fitted.toOnline(), new OnlineClassifier()];
  const { rows, labels } = sectors(150, { seed: 2 });
  const hits = (model: OnlineClassifier) =>
    rows.filter((row, i) => model.learn(row, labels[i]).prediction.label === labels[i]).length;
  expect(hits(warm)).toBeGreaterThan(hits(cold) + 10);

  const withThird = (seed: number) => {
    const set = sectors(2000, { seed });
    return { rows: set.rows, truths: set.rows.map((row, i) => (row[2] > 0.5 ? 'new' : set.truths[i])) };
  };
  const later = withThird(3);
  later.rows.forEach((row, i) => warm.learn(row, later.truths[i]));
  expect(accuracyOn(warm, withThird(4))).toBeGreaterThan(0.88);
  expect(Buffer.compare(fitted.snapshot(), snapshot)).toBe(0);
});

test('it keeps the features and the decision rule, and takes other options', () => {
  const fitted = fit([[1], [2]], ['a', 'b'], { hidden: 8, seed: 5, abstainBelow: 0.6 });
  expect(fitted.toOnline({ loss: 'huber', hidden: 8 }).options).toMatchObject({
    loss: 'huber',
    seed: 5,
    abstainBelow: 0.6,
  });
  expect(() => fitted.toOnline({ hidden: 9 })).toThrow('fitted with hidden 8');
});

test('a model that cannot carry on says why', () => {
  expect(() => fit([[1]], ['a'], { preset: 'paper' }).toOnline()).toThrow(/cannot carry on online: .*fixed range/);
  expect(() => fit([[1]], ['a'], { hidden: 3000 }).toOnline()).toThrow(/cannot carry on online: hidden/);
});

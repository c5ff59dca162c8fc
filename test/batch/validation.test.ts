import fc from 'fast-check';
import { Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { Examples } from '../../src/batch/examples.ts';
import { stratifiedFolds } from '../../src/batch/folds.ts';
import { crossValidate, fit, gridSearch } from '../../src/batch/index.ts';
import { sectors } from './data.ts';

const { rows, labels } = sectors(240, { classes: 3 });
const quick = { model: 'rvfl', hidden: 24 } as const;
const grid = { C: [1e-5, 10], hidden: [1, 40] };

test('folds cover every row once, and are even in size and in each class', () => {
  const classLists = fc.array(fc.integer({ min: 0, max: 3 }), { minLength: 6, maxLength: 80 });
  const property = fc.property(classLists, fc.integer({ min: 2, max: 6 }), fc.integer(), (classes, count, seed) => {
    const folds = stratifiedFolds(
      Examples.of(
        classes.map(() => ({})),
        classes,
      ),
      count,
      seed,
    );
    expect(folds.flatMap((fold) => fold.test).sort((a, b) => a - b)).toEqual(classes.map((_, row) => row));
    for (const fold of folds)
      expect(new Set([...fold.train, ...fold.test]).size).toBe(fold.train.length + fold.test.length);
    for (const wanted of [0, 1, 2, 3, undefined]) {
      const sizes = folds.map((fold) => fold.test.filter((row) => classes[row] === (wanted ?? classes[row])).length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('each answer is that of a search and a fit on the other folds alone', () => {
  const result = crossValidate(rows, labels, { ...quick, grid, folds: 3, seed: 4 });
  stratifiedFolds(Examples.of(rows, labels), 3, 4).forEach((fold, i) => {
    const [ownRows, ownLabels] = [fold.train.map((row) => rows[row]), fold.train.map((row) => labels[row])];
    const { best } = gridSearch(ownRows, ownLabels, { ...quick, grid, seed: 4 });
    const model = fit(ownRows, ownLabels, { ...quick, ...best, seed: 4 });
    expect(result.folds[i].settings).toEqual(best);
    expect(fold.test.map((row) => result.predicted[row])).toEqual(
      fold.test.map((row) => model.predict(rows[row]).label),
    );
  });
  expect(result.accuracy).toBe(labels.filter((label, row) => label === result.predicted[row]).length / 240);
});

test('the search finds the settings that work, and scores each as it would alone', () => {
  const { best, candidates } = gridSearch(rows, labels, { ...quick, grid });
  expect(best).toEqual({ C: 10, hidden: 40 });
  for (const { settings, score } of candidates) {
    expect(score).toBeCloseTo(crossValidate(rows, labels, { ...quick, ...settings, folds: 3 }).accuracy, 2);
  }
});

test('labels that say nothing score as chance, however well the model can memorise them', () => {
  const noise = sectors(240, { noise: 0.5, inputs: 30 });
  const { accuracy } = crossValidate(noise.rows, noise.labels, { model: 'rvfl', hidden: 200, grid: { C: [1, 1000] } });
  expect(accuracy).toBeLessThan(0.6);
});

test('the seed decides the result, whatever holds the rows', () => {
  const first = crossValidate(rows, labels, quick);
  expect(crossValidate(new Matrix(rows), labels, quick)).toEqual(first);
  expect(crossValidate(rows, labels, { ...quick, seed: 1 }).predicted).not.toEqual(first.predicted);
});

test('progress counts every fit', () => {
  const seen: number[][] = [];
  crossValidate(rows, labels, {
    ...quick,
    grid,
    folds: 2,
    searchFolds: 2,
    onProgress: (...counts) => seen.push(counts),
  });
  expect(seen).toEqual(Array.from({ length: 19 }, (_, done) => [done, 18]));
});

test('bad folds and grids are refused before any fit', () => {
  expect(() => crossValidate(rows, labels, { folds: 1 })).toThrow('folds must be');
  expect(() => crossValidate([[1], [2]], [1, 2])).toThrow('5 folds need at least 5 rows');
  expect(() => gridSearch(rows, labels, { grid: { C: [] } })).toThrow('grid.C must list');
  expect(() => gridSearch(rows, labels, { grid: { hidden: [8, -1] } })).toThrow('hidden must be');
});

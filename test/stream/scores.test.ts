import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MAX_SCORED_CLASSES, Scores } from '../../src/stream/index.ts';

function scored(rows) {
  const scores = new Scores();
  for (const row of rows) scores.add(...row);
  return scores.summary();
}

describe('Scores', () => {
  it('gives the figures worked out by hand', () => {
    const summary = scored([
      ['a', null],
      ['a', 'a'],
      ['b', 'a'],
      ['b', 'b'],
      ['a', 'a'],
      ['a', 'a'],
    ]);
    expect(summary).toMatchObject({ rows: 6, correct: 4, abstentions: 1, accuracy: 4 / 6, answeredAccuracy: 4 / 5 });
    expect(summary.balancedAccuracy).toBe((3 / 4 + 1 / 2) / 2);
    expect(summary.baselines).toEqual({ majority: 3 / 6, lastLabel: 3 / 6 });
    expect(summary.classes).toMatchObject([
      { label: 'a', rows: 4, predicted: 4, recall: 3 / 4, precision: 3 / 4 },
      { label: 'b', rows: 2, predicted: 1, recall: 1 / 2, precision: 1 },
    ]);
    expect(summary.confusion).toEqual([
      [3, 0],
      [1, 1],
    ]);
  });

  it('has no score before the first row', () => {
    expect(scored([])).toMatchObject({ rows: 0, accuracy: null, balancedAccuracy: null, classes: [], confusion: [] });
  });

  it('makes no class of a null prediction, and does not take it for the label "null"', () => {
    expect(scored([['null', null]])).toMatchObject({ correct: 0, classes: [{ label: 'null' }], confusion: [[0]] });
  });

  it('leaves a class that was only predicted out of balanced accuracy', () => {
    const summary = scored([
      ['a', 'a'],
      ['a', 'b'],
    ]);
    expect(summary.classes[1].recall).toBeNull();
    expect(summary.balancedAccuracy).toBe(0.5);
  });

  it('takes labels with the same text as one class, and any text as a label', () => {
    const labels = [1, 0, false, '__proto__', 'constructor', ''];
    const summary = scored(labels.map((label) => [label, String(label)]));
    expect(summary.accuracy).toBe(1);
    expect(summary.classes.map(({ label }) => label)).toEqual(labels);
  });

  it('shows the baselines the given labels, never the true ones', () => {
    const summary = scored(Array.from({ length: 5 }, () => ['a', 'a', 'b']));
    expect(summary.baselines).toEqual({ majority: 0, lastLabel: 0 });
    expect(summary.classes).toHaveLength(1);
  });

  it('lists a bounded number of classes, and still counts every row', () => {
    const summary = scored(Array.from({ length: 10_000 }, (_, row) => [row >> 1, row % 2 ? String(row >> 1) : 0.5]));
    expect(summary.classes.length).toBeGreaterThan(MAX_SCORED_CLASSES - 5);
    expect(summary.classes.length).toBeLessThanOrEqual(MAX_SCORED_CLASSES);
    expect(summary).toMatchObject({ rows: 10_000, accuracy: 0.5, abstentions: 0 });
  });

  it.each(['one by one', 'in batches'])(
    'lists and ranks the real classes, old and new, amid one-off labels, %s',
    (way) => {
      const scores = new Scores();
      const classes = ['old', 'other', 'new'];
      const labels = Array.from({ length: 20_000 }, (_, row) =>
        row % 2 ? `id${row}` : classes[(row / 2) % (row < 10_000 ? 2 : 3)],
      );
      for (let start = 0; start < labels.length; start += 500) {
        const [actual, known] = [labels.slice(start, start + 500), classes.slice(0, start < 10_000 ? 2 : 3)];
        const answers = actual.map((label) => (known.includes(label) ? label : 'old'));
        const shares = answers.map((answer) => known.map((label) => Number(label === answer)));
        const predicted = Int32Array.from(answers, (answer) => known.indexOf(answer));
        if (way === 'in batches') {
          scores.addMany(actual, { classes: known, predicted, probabilities: Float64Array.from(shares.flat()) });
        } else {
          for (const [row, label] of answers.entries())
            scores.add(actual[row], { label, probabilities: { [label]: 1 } });
        }
      }
      const summary = scores.summary();
      expect(summary).toMatchObject({ rows: 20_000, accuracy: 0.5, balancedAccuracy: 1, oneOffLabels: 10_000 });
      expect(summary.classes.map(({ label }) => label)).toEqual(classes);
      expect(summary.confusion).toEqual([
        [4167, 0, 0],
        [0, 4166, 0],
        [0, 0, 1667],
      ]);
      expect(summary.classes[2].auc).toBe(1);
    },
  );

  it('scores a batch as it scores the rows one by one', () => {
    const classes = ['a', 1, false, 'never'];
    const label = fc.constantFrom('a', 1, '1', false, 'other', null);
    const row = fc.tuple(label, fc.integer({ min: -1, max: 2 }), label);
    fc.assert(
      fc.property(fc.array(row), (rows) => {
        const labelled = rows.map(([actual, index, given]) => [actual, index, actual === null ? null : given]);
        const column = (at) => labelled.map((cells) => cells[at]);
        const batch = new Scores();
        batch.addMany(column(0), { classes, predicted: Int32Array.from(column(1)) }, column(2));
        const single = labelled.filter(([actual]) => actual !== null).map(([a, i, g]) => [a, classes[i] ?? null, g]);
        expect(batch.summary()).toEqual(scored(single));
      }),
      { seed: 1 },
    );
  });

  it('refuses a batch whose lengths differ', () => {
    const predictions = { classes: [], predicted: new Int32Array(3) };
    expect(() => new Scores().addMany(['a'], predictions)).toThrow(/1 actual .* 3 predictions/);
  });
});

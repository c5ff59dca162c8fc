import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { exactAveragePrecision } from '../../bench/retraining/scoring.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { normal, seededRandom } from '../../src/random.ts';
import { LabelJoin, MAX_RANKED_CLASSES, Scores, syntheticStream } from '../../src/stream/index.ts';
import { BINS, binOf, edgeOf } from '../../src/stream/probability-bins.ts';
import { ProbabilityScores } from '../../src/stream/probability-scores.ts';

const answer = (yes: number) => ({ label: yes < 0.5 ? 'no' : 'yes', probabilities: { yes, no: 1 - yes } });
const sigmoid = (logit: number) => 1 / (1 + Math.exp(-logit));

function scoresOf(rows) {
  const scores = new Scores();
  for (const { score, positive } of rows) scores.add(positive ? 'yes' : 'no', answer(score));
  return scores;
}

/** 2% positives, whose signal is higher by 1.5 deviations. */
function rareRows(probabilityOf: (signal: number) => number, length = 20_000) {
  const random = seededRandom(1);
  return Array.from({ length }, () => {
    const positive = random() < 0.02;
    return { positive, score: probabilityOf(normal(random) + 1.5 * Number(positive)) };
  });
}

function exactAuc(rows) {
  const [members, others] = [true, false].map((side) => rows.filter(({ positive }) => positive === side));
  let wins = 0;
  for (const member of members) for (const other of others) wins += (1 + Math.sign(member.score - other.score)) / 2;
  return wins / (members.length * others.length);
}

describe('the scores of probabilities', () => {
  it('are those worked out by hand, with a tie', () => {
    const rows = [0.875, 0.5, 0.5, 0.25, 0.125].map((score, row) => ({ score, positive: row === 0 || row === 2 }));
    const scores = scoresOf(rows);
    expect(scores.summary()).toMatchObject({
      positiveClass: 'yes',
      auc: expect.closeTo(5.5 / 6, 12),
      averagePrecision: expect.closeTo((1 + 2 / 3) / 2, 12),
      logLoss: expect.closeTo(-Math.log(0.875 * 0.5 * 0.5 * 0.75 * 0.875) / 5, 12),
      constantLogLoss: expect.closeTo(-0.4 * Math.log(0.4) - 0.6 * Math.log(0.6), 12),
    });
    expect(scores.curve('yes').slice(0, 2)).toEqual([
      { threshold: 0.875, precision: 1, recall: 0.5, flagRate: 0.2 },
      { threshold: 0.5, precision: 2 / 3, recall: 1, flagRate: 0.6 },
    ]);
  });

  it.each([
    ['calibrated', (signal) => sigmoid(1.5 * signal - 5)],
    ['all near 1e-9', (signal) => 1e-9 * Math.exp(signal)],
    ['all near 1e-30', (signal) => 1e-30 * Math.exp(signal)],
    ['all near 1', (signal) => 1 - 1e-9 * Math.exp(-signal)],
    ['timid', (signal) => 0.02 * Math.exp(signal / 10)],
    ['overconfident', (signal) => sigmoid(12 * signal - 25)],
    ['rounded to one decimal', (signal) => Math.round(10 * sigmoid(1.5 * signal - 4)) / 10],
  ])('match the exact values when the probabilities are %s', (_, probabilityOf) => {
    const rows = rareRows(probabilityOf);
    const { auc, averagePrecision } = scoresOf(rows).summary();
    expect(Math.abs(auc - exactAuc(rows))).toBeLessThan(0.0002);
    expect(Math.abs(averagePrecision - exactAveragePrecision(rows))).toBeLessThan(0.003);
  });

  it('give a curve whose every point is what its threshold flags', () => {
    const rows = rareRows((signal) => sigmoid(6 * signal - 6), 2000);
    const members = rows.filter(({ positive }) => positive).length;
    const curve = scoresOf(rows).curve('yes');
    expect(curve.length).toBeGreaterThan(1000);
    for (const { threshold, ...shares } of curve) {
      const flagged = rows.filter(({ score }) => score >= threshold);
      const found = flagged.filter(({ positive }) => positive).length;
      expect(shares).toEqual({
        precision: found / flagged.length,
        recall: found / members,
        flagRate: flagged.length / 2000,
      });
    }
  });

  it('put every probability in a bin that starts at or below it, and ends above it', () => {
    const probability = fc.double({ min: 0, max: 1, noNaN: true });
    fc.assert(
      fc.property(
        fc.oneof(
          probability,
          probability.map((p) => 1 - p),
          fc.nat(1024).map((n) => n / 1024),
        ),
        (p) => {
          expect(edgeOf(binOf(p))).toBeLessThanOrEqual(p);
          // Closer to 1 there are more bins than floats.
          if (p < 1 - 2 ** -44) expect(edgeOf(binOf(p) + 1)).toBeGreaterThan(p);
        },
      ),
      { seed: 1, numRuns: 3000 },
    );
    expect([NaN, -1, 1, 2].map(binOf)).toEqual([0, 0, BINS - 1, BINS - 1]);
  });

  it('are null when only labels are added', () => {
    const scores = new Scores();
    for (const label of 'abab') scores.add(label, 'a');
    expect(scores.summary()).toMatchObject({ logLoss: null, auc: null, averagePrecision: null, positiveClass: null });
  });

  it('skip a row that had no answer, and take a class that the model has not met as given no probability', () => {
    const scores = new Scores();
    scores.add('a', { label: null, probabilities: {} });
    scores.add('a', { label: 'a', probabilities: { a: 1 } });
    scores.add('constructor', { label: 'a', probabilities: { a: 1 } });
    expect(scores.summary()).toMatchObject({ rows: 3, logLoss: expect.closeTo(Math.log(1e6) / 2, 9), auc: 0.5 });
  });

  it.each([
    [{ a: 300, b: 100 }, 'b'],
    [{ a: 300, b: 200, typo: 2 }, 'b'],
    [{ a: 300, b: 200, c: 100 }, null],
    [{ a: 300, b: 20, c: 200 }, 'b'],
    [{ a: 300, b: 3 }, 'b'],
    [{ a: 300 }, null],
  ])('of the classes %o lead with %s', (sizes, expected) => {
    const scores = new Scores();
    for (const [label, rows] of Object.entries(sizes)) {
      for (let row = 0; row < rows; row++) scores.add(label, { label, probabilities: { [label]: 1 } });
    }
    expect(scores.summary().positiveClass).toBe(expected);
  });

  it('rank a bounded number of classes, and take the log loss of them all', () => {
    const scores = new Scores();
    for (let row = 0, label = 0; row < 400; label = ++row % 200)
      scores.add(label, { label, probabilities: { [label]: 0.5 } });
    const { classes, logLoss } = scores.summary();
    expect(classes.filter(({ auc }) => auc !== null)).toHaveLength(MAX_RANKED_CLASSES);
    expect(logLoss).toBeCloseTo(Math.LN2, 12);
  });

  it('are the same row by row, in batches and through a join, while classes appear', () => {
    const rows = [...syntheticStream({ rows: 600, classes: 4 })].filter(({ label }, row) => row > 250 || label !== 3);
    const [single, batched, join] = [new Scores(), new Scores(), new LabelJoin()];
    const model = new OnlineClassifier();
    const predictions = rows.map(({ id, features, label }) => {
      const { prediction } = model.learn(features, label);
      single.add(label, prediction);
      join.addEvent(id, { prediction }, 0);
      join.addLabel(id, { label }, 0);
      return prediction;
    });
    for (let from = 0; from < rows.length; from += 100) {
      const part = predictions.slice(from, from + 100);
      const classes = model.classes.filter((label) => String(label) in part.at(-1).probabilities);
      batched.addMany(
        rows.slice(from, from + 100).map(({ label }) => label),
        {
          classes,
          predicted: Int32Array.from(part, ({ label }) => classes.indexOf(label)),
          probabilities: Float64Array.from(
            part.flatMap(({ probabilities }) => classes.map((label) => probabilities[label] ?? 0)),
          ),
        },
      );
    }
    expect(single.summary().classes.map(({ auc }) => auc > 0.7)).toEqual([true, true, true, true]);
    expect(batched.summary()).toEqual(single.summary());
    expect(join.scores.summary()).toEqual(single.summary());
  });

  it('follow a change when they are recent, however long they have run', () => {
    const recent = ProbabilityScores.recent();
    const play = (rows: number, scoreOfMember: number) => {
      for (let row = 0; row < rows; row++) recent.add(row % 2 ? 'yes' : 'no', answer(row % 2 ? scoreOfMember : 0.5));
      return recent.rankingOf('yes');
    };
    expect(play(1_200_000, 0.9)).toEqual({ auc: 1, averagePrecision: 1 });
    expect(play(1000, 0.1).auc).toBeCloseTo(0.5, 2);
    expect(play(9000, 0.1).auc).toBeLessThan(0.002);
  });
});

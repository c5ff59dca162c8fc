import fc from 'fast-check';
import { expect, it } from 'vitest';
import { type ReviewOptions, ReviewPicker, reviewWorth } from '../../src/stream/index.ts';

const upTo = (length: number) => Array.from({ length }, (_, row) => row);

function pickFrom(worths: readonly number[], options: ReviewOptions) {
  const picker = new ReviewPicker<number>(options);
  return [...worths.flatMap((worth, row) => picker.offer(worth, () => row)), ...picker.endRound()];
}

const anyWorths = fc.array(fc.integer({ min: -5, max: 5 }), { maxLength: 200, size: 'max' });
const anyOptions = fc.record({
  budget: fc.integer({ min: 1, max: 30 }),
  auditShare: fc.constantFrom(0, 0.1, 0.5, 1),
  seed: fc.nat(),
});

it('spends the whole budget on different rows, the worthiest first, however little they are worth', () => {
  const property = fc.property(anyWorths, anyOptions, (worths, options) => {
    const picks = pickFrom(worths, options);
    expect(new Set(picks.map(({ item }) => item)).size).toBe(Math.min(options.budget, worths.length));
    const audited = picks.filter(({ audit }) => audit).map(({ item }) => item);
    expect(Math.abs(audited.length - picks.length * options.auditShare)).toBeLessThan(1);
    const ranked = upTo(worths.length)
      .filter((row) => !audited.includes(row))
      .sort((a, b) => worths[b] - worths[a]);
    expect(picks.filter(({ audit }) => !audit).map(({ item }) => item)).toEqual(
      ranked.slice(0, picks.length - audited.length),
    );
  });
  fc.assert(property, { seed: 1 });
});

it('carries on from its state, through JSON, as if it had never stopped', () => {
  const property = fc.property(anyWorths, anyOptions, (worths, some) => {
    const options = { ...some, outOf: 60 };
    let picker = new ReviewPicker<number>(options);
    const picks = worths.flatMap((worth, row) => {
      if (row % 7 === 0) picker = new ReviewPicker(options, JSON.parse(JSON.stringify(picker.state())));
      return picker.offer(worth, () => row);
    });
    expect([...picks, ...picker.endRound()]).toEqual(pickFrom(worths, options));
  });
  fc.assert(property, { seed: 2 });
});

it('audits every row equally often: the worthiest, those of a short last round, and at the top of the list', () => {
  const [rows, seeds] = [50, 4000];
  const [audits, firstAudits] = [upTo(rows).fill(0), upTo(20).fill(0)];
  for (const seed of upTo(seeds)) {
    const audited = pickFrom(upTo(rows), { budget: 10, outOf: 20, auditShare: 0.25, seed }).filter(
      ({ audit }) => audit,
    );
    for (const { item } of audited) audits[item]++;
    firstAudits[audited[0].item]++;
  }
  const worstDeviation = (counts: number[], mean: number) =>
    Math.max(...counts.map((count) => Math.abs(count - mean) / Math.sqrt(mean)));
  expect(worstDeviation(audits, seeds / 8)).toBeLessThan(3.5);
  expect(worstDeviation(firstAudits, seeds / 20)).toBeLessThan(3.5);
});

it('spreads the audit evenly through the list', () => {
  const picks = pickFrom(upTo(1000), { budget: 10 });
  expect(picks.map(({ audit }) => Number(audit)).join('')).toBe('1000010000');
});

it('makes few items of a long stream, and keeps no more than its budget', () => {
  const picker = new ReviewPicker<number>({ budget: 50 });
  let made = 0;
  for (let row = 0; row < 200_000; row++) picker.offer(Math.sin(row * row), () => made++);
  expect(made).toBeLessThan(1500);
  expect([picker.state().worthiest.length, picker.state().drawn.length]).toEqual([50, 10]);
});

it('values a row most where the model is torn over its label, and least where it is sure either way', () => {
  const worth = (label, probabilities) => reviewWorth({ label, prediction: { probabilities } });
  const torn = worth('a', { a: 0.4, b: 0.45, c: 0.15 });
  const others = [
    worth('c', { a: 0.45, b: 0.45, c: 0.1 }),
    worth('a', { a: 0.9, b: 0.1 }),
    worth('a', { a: 0.1, b: 0.9 }),
  ];
  expect(Math.max(...others, worth('a', {}), worth(null, { a: 0.8, b: 0.2 }))).toBeLessThan(torn);
  expect(worth(null, { a: 0.4, b: 0.45, c: 0.15 })).toBe(torn);
});

it('refuses a budget that no round could fill', () => {
  expect(() => new ReviewPicker({ budget: 20, outOf: 10 })).toThrow(/20 rows cannot be picked out of 10/);
});

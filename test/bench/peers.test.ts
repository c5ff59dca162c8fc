import { expect, test } from 'vitest';
import { bestPeer, meanBySeed } from '../../bench/peers/accuracy-report.ts';
import { standardised, vowpalWabbitLines } from '../../bench/peers/encodings.ts';
import { score } from '../../bench/peers/results.ts';

test('scaling for the peers never looks ahead', () => {
  const rows = [{ x: 1 }, { x: 3, colour: 'red' }];
  expect(standardised([...rows, { x: 1e9 }]).slice(0, 2)).toEqual([{ x: 0 }, { x: 1, colour: 'red' }]);
});

test("no name or category can break Vowpal Wabbit's format", () => {
  expect(vowpalWabbitLines([{ 'a:b': 0.5, c: 'x | y' }, { c: 'z' }])).toEqual(['|x x0:0.5 x1:1', '|x x2:1']);
});

test('scores against the true labels, from the row at which the first label arrives', () => {
  const examples = ['a', 'a', 'b'].map((truth) => ({ features: {}, label: 'c', truth }));
  expect(score(examples, ['a', 'c', 'b'], 0)).toBe(2 / 3);
  expect(score(examples, ['a', 'c', 'b'], 1)).toBe(1 / 2);
});

test('a peer is compared on the seeds that it ran', () => {
  const peers = [
    { name: 'every seed', accuracies: [0.5, 0.875] },
    { name: 'one seed', accuracies: [0.625, undefined] },
    { name: 'not run', accuracies: [undefined, undefined] },
  ];
  expect(bestPeer({ name: 'case', hrvfl: [0.5, 1], lastLabel: [], peers })).toMatchObject({
    name: 'one seed',
    gap: -0.125,
  });
});

test('a mean over the cases is left out when a case is missing', () => {
  expect(
    meanBySeed([
      [0.5, 0.5],
      [1, undefined],
    ]),
  ).toEqual([0.75, undefined]);
});

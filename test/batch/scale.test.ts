import { expect, test } from 'vitest';
import { fit } from '../../src/batch/index.ts';
import { mix, normal, seededRandom } from '../../src/random.ts';

const shareRight = (model, rows, labels) =>
  rows.filter((row, at) => model.predict(row).label === labels[at]).length / rows.length;

test.each([5, 10])('%i sentences a class do as well as counting their words does', (each) => {
  const random = seededRandom(each);
  const word = (topic: string) => `${topic}${'abcdef'[Math.floor(6 * random())]}`;
  const names = ['post', 'bill', 'login'];
  const topics = (length: number) => Array.from({ length }, (_, row) => names[row % 3]);
  const sentence = (topic: string) => ({ message: [word('any'), word(topic), word('any'), word(topic)].join(' ') });
  const [taught, asked] = [topics(3 * each), topics(300)];
  let lead = 0;
  for (let draw = 0; draw < 10; draw++) {
    const [lessons, questions] = [taught.map(sentence), asked.map(sentence)];
    const seen = (topic, text) => lessons.filter(({ message }, at) => taught[at] === topic && message.includes(text));
    const odds = (topic, { message }) =>
      message.split(' ').reduce((all, text) => all * (1 + seen(topic, text).length), 1);
    const bayes = { predict: (row) => ({ label: names.toSorted((a, b) => odds(b, row) - odds(a, row))[0] }) };
    lead += (shareRight(fit(lessons, taught), questions, asked) - shareRight(bayes, questions, asked)) / 10;
  }
  expect(lead).toBeGreaterThan(-0.02);
});

test('the steps of a fit do not grow with the number of classes', { tags: 'slow' }, () => {
  const stepsWith = (classes: number) => {
    const random = seededRandom(1);
    const centres = Array.from({ length: classes }, () => Array.from({ length: 12 }, () => normal(random)));
    const labels = Array.from({ length: 2000 }, (_, row) => row % classes);
    const rows = labels.map((label) => centres[label].map((centre) => centre + 0.5 * normal(random)));
    const model = fit(rows, labels, { hidden: 96 });
    expect(shareRight(model, rows, labels)).toBeGreaterThan(0.95);
    return model.solutions[0].iterations;
  };
  expect(stepsWith(200)).toBeLessThan(1.5 * stepsWith(20));
});

test('rows beyond the cache of features are read a few times, not once for every step', { tags: 'slow' }, () => {
  const [count, columns] = [70_000, 4];
  const valueAt = (row: number, column: number) => mix(row * columns + column) / 2 ** 31;
  const rowAt = (row: number) => [0, 1, 2, 3].map((column) => valueAt(row, column));
  const labelOf = ([a, b, c]: number[]) => a * b + c > 0;
  let reads = 0;
  const get = (row: number, column: number) => {
    if (row === count - 1 && column === 0) reads++;
    return valueAt(row, column);
  };
  const labels = Array.from({ length: count }, (_, row) => labelOf(rowAt(row)));
  const model = fit({ rows: count, columns, get }, labels, { hidden: 512 });
  const later = Array.from({ length: 2000 }, (_, row) => rowAt(count + row));
  expect(shareRight(model, later, later.map(labelOf))).toBeGreaterThan(0.99);
  expect(reads).toBeLessThan(25);
});

import { createRequire } from 'node:module';
import { json } from 'node:stream/consumers';
import type { Outcome, Task } from '../peers.ts';

interface Accumulator {
  (row: unknown, sign: number): unknown;
  predict(row: unknown, type: 'linear'): { get(): number };
}

const requirePeer = createRequire(`${process.argv[2]}/`);
const makeAccumulator: (inputs: number, options: object) => Accumulator = requirePeer(
  '@stdlib/ml-incr-binary-classification',
);
const ndarray = requirePeer('@stdlib/ndarray-ctor');

const task = (await json(process.stdin)) as Task<[number, number][]>;
const width = 1 + task.rows.flat().reduce((last, [column]) => Math.max(last, column), 0);
const rows = task.rows.map((cells) => {
  const values = new Float64Array(width);
  for (const [column, value] of cells) values[column] = value;
  return ndarray('float64', values, [width], [1], 0, 'row-major');
});

const outcome: Outcome = { predicted: [], seconds: [] };
for (let pass = 0; pass < task.passes; pass++) {
  // The library is binary only: more classes get one model each, against the rest.
  const binary = task.classes === 2;
  const models = Array.from({ length: binary ? 1 : task.classes }, () =>
    makeAccumulator(width, JSON.parse(task.learner)),
  );
  const start = performance.now();
  outcome.predicted = rows.map((row, index) => {
    const scores = models.map((model) => model.predict(row, 'linear').get());
    const due = index - task.delay;
    if (due >= 0) models.forEach((model, label) => model(rows[due], task.labels[due] === label ? 1 : -1));
    return binary ? Number(scores[0] < 0) : scores.indexOf(Math.max(...scores));
  });
  outcome.seconds.push((performance.now() - start) / 1000);
}
console.log(JSON.stringify(outcome));

// The cost of each call of the class, on inputs of many shapes, at two stream lengths ten times apart.
// Arguments name the shapes to run, in place of all.
import { type ClassifierOptions, OnlineClassifier } from 'hrvfl';
import { uniform } from './cases.ts';
import { rounded, table } from './table.ts';

interface Shape {
  rows: number;
  classes?: number;
  options?: ClassifierOptions;
  record: (label: number) => object;
}

const DISTINCT_VALUES = 2_000_000;
const random = uniform(0);
const pick = (count: number): number => Math.floor(random() * count);
const record = (count: number, entry: (i: number) => [string, unknown]): object =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => entry(i)));
const numbers = (count: number) => (label: number) =>
  record(count, (i) => [`x${i}`, random() + 0.3 * Math.sin(label * (i + 1))]);
const word = (label: number): string =>
  `w${(pick(pick(20_000) + 1) + label).toString(26)}`.replace(/\d/g, (digit) => 'qrstuvwxyz'[+digit]);

const SHAPES: Record<string, Shape> = {
  '2 numbers': { rows: 200_000, record: numbers(2) },
  '20 numbers': { rows: 200_000, record: numbers(20) },
  // The label is in bands of one input, which only trees can learn.
  '20 numbers, with thresholds': {
    rows: 200_000,
    record: (label) => ({ ...numbers(20)(0), x0: 2 * pick(8) + label + random() }),
  },
  '200 numbers': { rows: 50_000, record: numbers(200) },
  '5,000 numbers': { rows: 5000, record: numbers(5000) },
  '20 numbers, 10 classes': { rows: 50_000, classes: 10, record: numbers(20) },
  '20 numbers, 100 classes': { rows: 20_000, classes: 100, record: numbers(20) },
  '20 numbers, 3 layers': { rows: 50_000, options: { layers: 3 }, record: numbers(20) },
  '20 numbers, 3 stacked layers': { rows: 50_000, options: { layers: 3, depth: 'stacked' }, record: numbers(20) },
  '10 categories of 50 values': {
    rows: 100_000,
    record: (label) => record(10, (i) => [`c${i}`, `v${pick(49) + label}`]),
  },
  'text of 30 words': {
    rows: 100_000,
    record: (label) => ({ text: Array.from({ length: 30 }, () => word(label)).join(' ') }),
  },
  '10 of 5,000 keys': {
    rows: 50_000,
    record: (label) => record(10, () => [`k${pick(4900) + 100 * label}`, random()]),
  },
};

function microseconds(calls: number, call: (i: number) => unknown): number {
  const start = performance.now();
  for (let i = 0; i < calls; i++) call(i);
  return ((performance.now() - start) * 1000) / calls;
}

function measure({ rows, classes = 2, options, record: make }: Shape): string[] {
  const distinct = Math.min(rows, 50_000, DISTINCT_VALUES / Object.keys(make(0)).length);
  const labels = Array.from({ length: distinct }, () => pick(classes));
  // Parsed, as records from a file or a topic are.
  const records = labels.map((label) => JSON.parse(JSON.stringify(make(label))));
  const given = Array.from({ length: rows }, (_, i) => (random() < 0.2 ? pick(classes) : labels[i % distinct]));
  const learn = (model: OnlineClassifier) => (i: number) => model.learn(records[i % distinct], given[i]);
  const model = new OnlineClassifier(options);
  const long = microseconds(rows, learn(model));
  const short = microseconds(rows / 10, learn(new OnlineClassifier(options)));
  const learnAgain = learn(new OnlineClassifier(options));
  let longest = 0;
  for (let i = 0; i < rows / 4; i++)
    longest = Math.max(
      longest,
      microseconds(1, () => learnAgain(i)),
    );
  const snapshot = model.snapshot();
  return [
    rounded(rows),
    ...[short, long, longest / 1000].map(rounded),
    rounded(microseconds(rows / 4, (i) => model.predict(records[i % distinct]))),
    rounded(microseconds(Math.min(200, rows / 50), (i) => model.explain(records[i % distinct]))),
    rounded(snapshot.length / 2 ** 20),
    rounded(model.snapshot({ trainer: false }).length / 2 ** 20),
    rounded(microseconds(3, () => model.snapshot()) / 1000),
    rounded(microseconds(3, () => OnlineClassifier.restore(snapshot)) / 1000),
  ];
}

measure(SHAPES['2 numbers']);
const header = [
  'shape',
  'rows',
  '`learn` µs, a tenth of them',
  '`learn` µs, all',
  'longest `learn` ms',
  '`predict` µs',
  '`explain` µs',
  'snapshot MB',
  'model layer MB',
  '`snapshot` ms',
  '`restore` ms',
];
const named = process.argv.slice(2);
const unknown = named.find((title) => !(title in SHAPES));
if (unknown) throw new Error(`"${unknown}" is none of the shapes: ${Object.keys(SHAPES).join('; ')}`);
const titles = named.length > 0 ? named : Object.keys(SHAPES);
console.log(
  table(
    header,
    titles.map((title) => [title, ...measure(SHAPES[title])]),
  ),
);

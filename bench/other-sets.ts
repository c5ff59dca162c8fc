// Default options on the sets outside the 15 cases: text, wide and small tables.
import { readdirSync } from 'node:fs';
import { CASES, loadCase } from './cases.ts';
import { accuracy, benchArguments, run } from './prequential.ts';
import { meanAndDeviation, percent, table } from './table.ts';

const { folder, seeds } = benchArguments(3);
const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  .flatMap((path) => /(\w+)\.csv\.gz$/.exec(path)?.[1] ?? [])
  .filter((name) => !(CASES as readonly string[]).includes(name))
  .sort();

const rows = names.map((name) => {
  const clean = loadCase(folder, name);
  const counts = new Map<string, number>();
  for (const { truth } of clean) counts.set(truth, (counts.get(truth) ?? 0) + 1);
  const scores = [0, 0.2].map((noise) =>
    seeds.map((seed) => accuracy(run(loadCase(folder, name, { noise, seed }), { seed }))),
  );
  const majority = percent(Math.max(...counts.values()) / clean.length);
  return [
    name,
    clean.length.toLocaleString('en-US'),
    counts.size,
    majority,
    ...scores.map((values) => meanAndDeviation(values)),
  ];
});
console.log(table(['set', 'rows', 'classes', 'majority', 'clean', '20% noise'], rows));

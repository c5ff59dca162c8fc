import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { type Example, loadCase } from '../cases.ts';
import { split } from './common.ts';

export const REALLY_NOISY = ['agnews_human', 'trec_rules', 'music_mturk'];

/** The rows to learn from, and rows that no learner sees. music_mturk has songs of its own for that. */
export function reallyNoisy(folder: string, name: string): [Example[], Example[]] {
  const rows = loadCase(folder, name);
  if (name !== 'music_mturk') return split(rows, 0.8);
  const all = parse<Record<string, string>>(gunzipSync(readFileSync(join(folder, 'real', `${name}.csv.gz`))), {
    columns: true,
  });
  const inputs = Object.keys(rows[0].features);
  const unseen = all.filter(({ label }) => label === '');
  return [
    rows,
    unseen.map((row) => ({
      features: Object.fromEntries(inputs.map((input) => [input, Number(row[input])])),
      label: row.truth,
      truth: row.truth,
    })),
  ];
}

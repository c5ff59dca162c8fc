import { type ClassifierOptions, type Label, type LearnResult, OnlineClassifier } from 'hrvfl';
import { uniform } from './cases.ts';
import { mean } from './table.ts';

export interface Row {
  features: object;
  label: Label;
  truth: Label;
  trusted?: boolean;
}

export interface Run {
  model: OnlineClassifier;
  rows: readonly Row[];
  results: LearnResult[];
  /** The row counts at which drifts were confirmed. */
  drifts: number[];
}

/** The data folder, and the seeds to run: `bench/NAME.ts DATA_FOLDER [SEEDS]`. */
export function benchArguments(defaultSeeds: number): { folder: string; seeds: number[] } {
  const [folder, seeds = defaultSeeds] = process.argv.slice(2);
  if (!folder) throw new Error(`usage: npx tsx ${process.argv[1]} DATA_FOLDER [SEEDS]`);
  return { folder, seeds: Array.from({ length: Number(seeds) }, (_, seed) => seed) };
}

/** Tests, then trains, on each row in turn. The model never sees `truth`. */
export function run(examples: Iterable<Row>, { late, ...options }: ClassifierOptions & { late?: boolean }): Run {
  const model = new OnlineClassifier(options);
  const rows = [...examples];
  const drifts: number[] = [];
  model.onDrift((event) => drifts.push(event.examples));
  const results = rows.map(({ features, label, trusted }) => model.learn(features, label, { trusted, late }));
  return { model, rows, results, drifts };
}

/** Against the true labels, over rows `from` to `to`. */
export function accuracy({ rows, results }: Run, from = 0, to = rows.length): number {
  return mean(rows.slice(from, to).map(({ truth }, i) => Number(results[from + i].prediction.label === truth)));
}

export function secondHalf(finished: Run): number {
  return accuracy(finished, finished.rows.length >> 1);
}

/** A random share of the rows get their true label, marked as trusted. */
export function withTrusted(examples: Iterable<Row>, share: number, seed: number): Row[] {
  const random = uniform(1000 + seed);
  return Array.from(examples, (row) => (random() < share ? { ...row, label: row.truth, trusted: true } : row));
}

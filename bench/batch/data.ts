import { type Example, loadCase } from '../cases.ts';

export interface DataSet {
  /** One array if every input is a number, and else records. */
  rows: Float64Array | Example['features'][];
  labels: string[];
  truths: string[];
}

/** The data folder that the command line names, and the arguments after it. */
export function commandLine(usage: string): { folder: string; rest: string[] } {
  const [folder, ...rest] = process.argv.slice(2);
  if (folder) return { folder, rest };
  console.error(`Usage: ${usage}`);
  process.exit(1);
}

/** Every row of a data set, shuffled. */
export function loadSet(folder: string, name: string, noise = 0): DataSet {
  const examples = loadCase(folder, name, { noise, allRows: true });
  const records = examples.map(({ features }) => features);
  const width = Object.keys(records[0]).length;
  const lists = records.map((record) => Object.values(record));
  const isNumeric = lists.every((list) => list.length === width && list.every((value) => typeof value === 'number'));
  const values = new Float64Array(isNumeric ? records.length * width : 0);
  if (isNumeric) lists.forEach((list, row) => values.set(list as number[], row * width));
  return {
    rows: isNumeric ? values : records,
    labels: examples.map(({ label }) => label),
    truths: examples.map(({ truth }) => truth),
  };
}

export function accuracy(predicted: readonly unknown[], truths: readonly string[]): number {
  return truths.filter((truth, row) => truth === predicted[row]).length / truths.length;
}

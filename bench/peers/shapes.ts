// Files of each shape, written for hrvfl and for Vowpal Wabbit, and the whole process of each on them.
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Example, loadCase } from '../cases.ts';
import { categoryRows, numberRows, textRows } from './generated.ts';
import { ensureInstalled, PYTHON, vowpalWabbit } from './toolkits.ts';

const FOLDER = fileURLToPath(new URL('../../.cache/speed', import.meta.url));
export const MAIN = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));
const MILLION = 1_000_000;
const PAIRS = '-q xx';
const BIGRAMS = '--ngram 2';

export interface Shape {
  title: string;
  rows: number;
  classes: number;
  /** Vowpal Wabbit's options, beside its loss and its classes. */
  peer: string;
  isJson?: boolean;
  /** The public set that it repeats. */
  set?: string;
  examples(rows: number, dataFolder: string): Iterable<Example>;
}

const repeating = (set: string, classes: number, peer: string): Shape => ({
  title: `${set}, repeated`,
  rows: MILLION,
  classes,
  peer,
  set,
  *examples(rows, dataFolder) {
    const all = loadCase(dataFolder, set);
    for (let row = 0; row < rows; row++) yield all[row % all.length];
  },
});
const numbers = { rows: MILLION, classes: 2, peer: PAIRS, examples: (rows: number) => numberRows(rows) };

export const SHAPES: Record<string, Shape> = {
  numbers: { ...numbers, title: '20 numbers' },
  classes: { ...numbers, title: '26 classes', rows: 200_000, classes: 26, examples: (rows) => numberRows(rows, 26) },
  json: { ...numbers, title: '20 numbers as JSON Lines', isJson: true },
  categories: { ...numbers, title: '12 categories', examples: categoryRows },
  text: { title: 'texts of 25 words', rows: 400_000, classes: 2, peer: BIGRAMS, examples: textRows },
  adult: repeating('adult', 2, PAIRS),
  amazon_access: repeating('amazon_access', 2, PAIRS),
  banking77: repeating('banking77', 77, BIGRAMS),
};

/** The first rows of a shape. */
export interface Sample {
  name: string;
  rows: number;
  dataFolder: string;
}

/** `accuracy` is against the labels as given, each predicted before it is learned. */
export interface Run {
  seconds: number;
  accuracy: number;
}

export function ourFile(sample: Sample): string {
  const quoted = (value: string | number = ''): string =>
    /[",\n]/.test(String(value)) ? `"${String(value).replaceAll('"', '""')}"` : String(value);
  if (SHAPES[sample.name].isJson) {
    return cachedFile(sample, 'jsonl', ({ features, label }) => JSON.stringify({ ...features, label }));
  }
  let names: string[] | undefined;
  return cachedFile(sample, 'csv', ({ features, label }) => {
    const header = names ? '' : `${((names = Object.keys(features))).join()},label\n`;
    return `${header}${names.map((name) => quoted(features[name])).join()},${label}`;
  });
}

/** In its own format, with short names, and with text already in lower case and parted into words. */
function peerFile(sample: Sample): string {
  const { classes, isJson, peer } = SHAPES[sample.name];
  const [labels, names] = [new Map<string, number>(), new Map<string, number>()];
  const numbered = (seen: Map<string, number>, key: string): number =>
    seen.get(key) ?? seen.set(key, seen.size).size - 1;
  const feature = ([name, value]: [string, string | number]): string => {
    if (typeof value === 'number') return `x${numbered(names, name)}:${value}`;
    if (peer === BIGRAMS) return (value.toLowerCase().match(/[\p{L}\p{N}]+|[?!$€£]/gu) ?? []).join(' ');
    return `x${numbered(names, name)}=${value.replace(/[\s:|]/g, '_')}`;
  };
  return cachedFile(sample, 'vw', ({ features, label }) => {
    const target = classes === 2 ? 2 * numbered(labels, label) - 1 : numbered(labels, label) + 1;
    if (isJson) return JSON.stringify({ _label: target, x: features });
    return `${target} |x ${Object.entries(features).map(feature).join(' ')}`;
  });
}

export function runOurs(sample: Sample): Run {
  const { seconds, stdout } = timed(process.execPath, [MAIN, 'learn', ourFile(sample), '--json']);
  return { seconds, accuracy: JSON.parse(stdout).accuracy };
}

export function peerOptions({ classes, isJson, peer }: Shape): string {
  return [isJson ? '--json' : [], classes > 2 ? `--oaa ${classes}` : [], peer].flat().join(' ');
}

export function runVowpalWabbit(sample: Sample, options = peerOptions(SHAPES[sample.name])): Run {
  ensureInstalled(vowpalWabbit);
  const binary = SHAPES[sample.name].classes === 2 ? ' --binary' : '';
  const args = `-m vowpalwabbit -b 22 --loss_function logistic ${options}${binary}`.split(/ +/);
  // The makers' wheel has no `vw` executable. Its module runs the same native reader and learner threads.
  const { seconds, stdout, stderr } = timed(PYTHON, [...args, '--data', peerFile(sample)]);
  return { seconds, accuracy: 1 - Number(/average loss = ([\d.]+)/.exec(stdout + stderr)?.[1]) };
}

export function timed(command: string, args: string[]): { seconds: number; stdout: string; stderr: string } {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(command, args, { encoding: 'utf8' });
  if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return { seconds: (performance.now() - start) / 1000, stdout, stderr };
}

function cachedFile({ name, rows, dataFolder }: Sample, extension: string, line: (row: Example) => string): string {
  const path = join(FOLDER, `${name}-${rows}.${extension}`);
  if (existsSync(path)) return path;
  mkdirSync(FOLDER, { recursive: true });
  const draft = `${path}.${process.pid}`;
  const file = openSync(draft, 'w');
  let text = '';
  for (const example of SHAPES[name].examples(rows, dataFolder)) {
    text += `${line(example)}\n`;
    if (text.length < 2 ** 16) continue;
    writeSync(file, text);
    text = '';
  }
  writeSync(file, text);
  // Flushed now, so that the disk is quiet during the timings.
  fsyncSync(file);
  closeSync(file);
  renameSync(draft, path);
  return path;
}

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { MersenneTwister19937 } from 'random-js';

export const CASES = [
  'electricity',
  'weather',
  'flights_100k',
  'outdoor',
  'adult',
  'bananas',
  'covertype_15k',
  'magic',
  'mammography',
  'pendigits',
  'phishing',
  'ringnorm',
  'segment',
  'spambase',
  'twonorm',
] as const;

export const NOISE_LEVELS = [0, 0.2, 0.4] as const;

const SUBFOLDERS = ['streams', 'real', 'tabular', 'wide'];
const IN_ORDER = ['streams', 'real'];
const NOT_INPUTS = ['label', 'truth', 'annotator', 'id'];
const MAX_ROWS = 50_000;

export interface Example {
  /** Shared between loads of one data set: copy it before changing it. */
  features: Readonly<Record<string, number | string>>;
  /** The label to learn from. */
  label: string;
  /** The label to score against. No learner may see it. */
  truth: string;
  /** Who gave the label, where the set says. */
  source?: string;
}

export interface CaseOptions {
  /** The share of labels replaced by another class, chosen evenly. Default 0. */
  noise?: number;
  /** Picks the shuffle and the wrong labels. Default 0. */
  seed?: number;
  /** Use every row, not the first 50,000. */
  allRows?: boolean;
  /** Keep the file's order. By default only the sets in streams/ and real/ do. */
  keepOrder?: boolean;
}

const rowsByPath = new Map<string, Example[]>();

/** Reads the labelled rows of `<dataFolder>/{streams,real,tabular,wide}/<name>.csv.gz`. */
export function loadCase(dataFolder: string, name: string, options: CaseOptions = {}): Example[] {
  const pathIn = (subfolder: string) => join(dataFolder, subfolder, `${name}.csv.gz`);
  const subfolder = SUBFOLDERS.find((candidate) => existsSync(pathIn(candidate)));
  if (!subfolder) throw new Error(`No ${name}.csv.gz in ${SUBFOLDERS.join(', ')} under ${dataFolder}`);
  const { noise = 0, seed = 0, allRows = false, keepOrder = IN_ORDER.includes(subfolder) } = options;

  const path = pathIn(subfolder);
  const inFileOrder = rowsByPath.get(path) ?? readRows(path);
  rowsByPath.set(path, inFileOrder);
  const ordered = keepOrder ? inFileOrder : shuffled(inFileOrder, uniform(2 * seed));
  return mislabel(allRows ? ordered : ordered.slice(0, MAX_ROWS), noise, uniform(2 * seed + 1));
}

/** Numbers in [0, 1): the sequence of Python's `random.Random(seed).random()`, so cases can be rebuilt there. */
export function uniform(seed: number): () => number {
  const twister = MersenneTwister19937.seedWithArray([seed]);
  return () => ((twister.next() >>> 5) * 2 ** 26 + (twister.next() >>> 6)) / 2 ** 53;
}

function readRows(path: string): Example[] {
  const [header, ...lines] = parse(gunzipSync(readFileSync(path)));
  const [label, truth, annotator] = ['label', 'truth', 'annotator'].map((name) => header.indexOf(name));
  const rows = lines.filter((cells) => cells[label] !== '');
  const inputs = header
    .map((name, column) => ({
      name,
      column,
      read: rows.every((cells) => Number.isFinite(Number(cells[column]))) ? Number : String,
    }))
    .filter(({ name }) => !NOT_INPUTS.includes(name));
  return rows.map((cells) => ({
    features: Object.fromEntries(
      inputs.filter(({ column }) => cells[column] !== '').map(({ name, column, read }) => [name, read(cells[column])]),
    ),
    label: cells[label],
    truth: cells[truth < 0 ? label : truth],
    ...(annotator >= 0 && { source: cells[annotator] }),
  }));
}

export function shuffled(rows: readonly Example[], random: () => number): Example[] {
  return rows
    .map((row) => ({ row, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ row }) => row);
}

/** Replaces a share `noise` of the labels by another class, chosen evenly. */
export function mislabel(rows: readonly Example[], noise: number, random: () => number): Example[] {
  const classes = [...new Set(rows.map((row) => row.label))].sort();
  return rows.map((row) => {
    // Both are always drawn, so the labels that are wrong at one noise level are wrong at every higher one.
    const [flip, pick] = [random(), random()];
    if (flip >= noise) return { ...row };
    const others = classes.filter((name) => name !== row.label);
    return { ...row, label: others[Math.floor(pick * others.length)] };
  });
}

// Tables 2 and 3 of the H-RVFL paper, redone: shuffled, stratified 4-fold cross-validation, scored on the true labels.
import { crossValidate, type ValidationOptions } from 'hrvfl/batch';
import { accuracy, commandLine, loadSet } from './batch/data.ts';
import { percent, table } from './table.ts';

/** For each table, its noise levels and the accuracies that the paper gives H-RVFL at them. */
const TABLES: Record<string, { noises: number[]; published: Record<string, (number | null)[]> }> = {
  large: {
    noises: [0, 0.2, 0.4],
    published: {
      adult: [76.07],
      connect_4: [75.38],
      magic: [89.86],
      musk_2: [90.41],
      ringnorm: [51.99],
      twonorm: [51.7],
    },
  },
  noisy: {
    noises: [0, 0.05, 0.1, 0.2, 0.3, 0.4],
    published: {
      breast_cancer: [null, 95.49, 95.49, 95.49, 95.49, 95.49],
      fertility: [null, 90, 90, 90, 90, 90],
      haberman: [null, 74.5, 74.82, 75.15, 74.82, 74.49],
      hepatitis: [null, 82.46, 83.1, 82.46, 83.1, 82.46],
      ilpd: [null, 71.53, 71.53, 71.53, 71.87, 71.87],
      pittsburg_bridges_T_OR_D: [null, 90.15, 90.15, 90.15, 88.19, 89.15],
      planning: [null, 73.57, 73.56, 74.12, 74.12, 73.03],
      spambase: [null, 92.91, 91.83, 92.39, 92.52, 91.09],
    },
  },
};

const CONTENDERS: Record<string, ValidationOptions> = {
  preset: {
    preset: 'paper',
    grid: { C: [1e-6, 1e-4, 0.01, 1, 100, 1e4, 1e6], a: [0.5, 2], hidden: [23, 203] },
    searchFolds: 2,
  },
  default: {},
  RVFL: { model: 'rvfl' },
  ELM: { model: 'elm' },
};

const { folder, rest } = commandLine('npx tsx bench/batch-h-rvfl.ts DATA_FOLDER [large|noisy] [SET...]');
const [part = 'noisy', ...sets] = rest;
const { noises, published } = TABLES[part];
const lines = (sets.length > 0 ? sets : Object.keys(published)).flatMap((name) =>
  noises.map((noise, level) => {
    const { rows, labels, truths } = loadSet(folder, name, noise);
    const majority = Math.max(...[...new Set(truths)].map((label) => truths.filter((truth) => truth === label).length));
    const measured = Object.values(CONTENDERS).map((options) =>
      accuracy(crossValidate(rows, labels, { ...options, folds: 4 }).predicted, truths),
    );
    const cited = published[name][level]?.toFixed(1) ?? '-';
    const line = [name, `${100 * noise}%`, percent(majority / truths.length), cited, ...measured.map(percent)];
    console.error(line.join(' '));
    return line;
  }),
);
console.log(table(['set', 'noise', 'majority', 'published', ...Object.keys(CONTENDERS)], lines));

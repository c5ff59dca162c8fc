// The deep RVFL paper's comparison, redone: shuffled, stratified 10-fold cross-validation.
import { crossValidate, type ModelName, type ValidationOptions } from 'hrvfl/batch';
import { commandLine, loadSet } from './batch/data.ts';
import { mean, percent, table } from './table.ts';

const SETS = ['basehock', 'binary_alphabet', 'coil20', 'lung_small', 'orl', 'usps', 'yale'];

const paper = (model: ModelName, more?: ValidationOptions): ValidationOptions => ({ model, preset: 'paper', ...more });

const PARTS: Record<string, { sets: string[]; contenders: Record<string, ValidationOptions> }> = {
  paper: {
    sets: SETS,
    contenders: {
      ELM: paper('elm'),
      RVFL: paper('rvfl'),
      'SP-RVFL': paper('sp-rvfl'),
      HELM: paper('helm'),
      dRVFL: paper('drvfl'),
      'dRVFL(-O)': paper('drvfl', { directLinks: false }),
      edRVFL: paper('edrvfl'),
      'edRVFL(-O)': paper('edrvfl', { directLinks: false }),
      'dSP-RVFL': paper('dsp-rvfl'),
      'edSP-RVFL': paper('edsp-rvfl'),
    },
  },
  tuned: {
    sets: ['coil20', 'usps'],
    contenders: { edRVFL: { model: 'edrvfl', layers: 2, grid: { hidden: [100, 400, 1200] }, searchFolds: 2 } },
  },
};

const { folder, rest } = commandLine('npx tsx bench/batch-deep.ts DATA_FOLDER [paper|tuned] [SET...]');
const [part = 'tuned', ...named] = rest;
const { contenders } = PARTS[part];
const sets = named.length > 0 ? named : PARTS[part].sets;
const bySet = sets.map((name) => {
  const { rows, labels } = loadSet(folder, name);
  return Object.entries(contenders).map(([contender, options]) => {
    const { accuracy } = crossValidate(rows, labels, { ...options, folds: 10 });
    console.error(name, contender, percent(accuracy));
    return accuracy;
  });
});
const lines = Object.keys(contenders).map((contender, i) => {
  const accuracies = bySet.map((ofSet) => ofSet[i]);
  return [contender, ...accuracies.map(percent), percent(mean(accuracies))];
});
console.log(table(['model', ...sets, 'mean'], lines));

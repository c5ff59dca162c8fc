// Closed-form weights against NumPy's on the same features, and the primal form against the dual.
import type { FitOptions } from '../src/batch/index.ts';
import { commandLine, loadSet } from './batch/data.ts';
import { python } from './batch/python.ts';
import { type RidgeProblem, relativeDifference, ridgeProblems } from './batch/ridge-problems.ts';
import { table } from './table.ts';

const CASES: [set: string, options: FitOptions][] = [
  ['segment', { model: 'rvfl' }],
  ['segment', { model: 'elm', C: 4096 }],
  ['segment', { model: 'drvfl' }],
  ['ilpd', { model: 'edrvfl' }],
  ['ilpd', { model: 'helm' }],
  ['ilpd', { model: 'rvfl', hidden: 64, solver: 'pseudoinverse' }],
  ['orl', { model: 'rvfl' }],
  ['orl', { model: 'edsp-rvfl', preset: 'paper', layers: 2 }],
];

function fromNumpy({ design, targets, weights, C }: RidgeProblem): number {
  const [flatDesign, flatTargets, flatWeights] = [design, targets, weights.transpose()].map((matrix) =>
    Float64Array.from(matrix.to1DArray()),
  );
  return python(
    'difference',
    { rows: design.rows, C },
    { design: flatDesign, targets: flatTargets, weights: flatWeights },
  );
}

const { folder } = commandLine('npx tsx bench/batch-agreement.ts DATA_FOLDER');
const lines = CASES.map(([name, options]) => {
  const { rows, labels } = loadSet(folder, name);
  const last = (more: FitOptions): RidgeProblem =>
    ridgeProblems(rows, labels, { ...options, ...more }).pop() as RidgeProblem;
  const problem = last({});
  const { C } = problem;
  const forms = C && relativeDifference(last({ C, solver: 'primal' }).weights, last({ C, solver: 'dual' }).weights);
  const settings = Object.entries(options).map(([option, value]) =>
    option === 'model' ? value : `${option} ${value}`,
  );
  const shape = `${problem.design.rows} × ${problem.design.columns}`;
  return [name, settings.join(', '), shape, fromNumpy(problem).toExponential(0), forms?.toExponential(0) ?? '-'];
});
console.log(table(['set', 'model', 'rows × features', 'from NumPy', 'primal from dual'], lines, 2));

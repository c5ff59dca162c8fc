// How long RVFL and edRVFL take to fit here, on ml-matrix alone, on NumPy and on GrafoRVFL.
import { fit } from 'hrvfl/batch';
import { Matrix } from 'ml-matrix';
import { commandLine, loadSet } from './batch/data.ts';
import { fitOnMlMatrix } from './batch/ml-matrix-rvfl.ts';
import { python } from './batch/python.ts';
import { median, rounded, table } from './table.ts';

const SETS = ['magic', 'musk_2', 'usps', 'coil20', 'orl'];
const MODELS = [
  { model: 'rvfl', layers: 1 },
  { model: 'edrvfl', layers: 3 },
] as const;
const [hidden, C, rounds] = [256, 0.1, 3];

function seconds(work: () => unknown, times: number): number {
  const timeOnce = (): number => {
    const start = performance.now();
    work();
    return (performance.now() - start) / 1000;
  };
  return median(Array.from({ length: times }, timeOnce));
}

const { folder, rest } = commandLine('npx tsx bench/batch-speed.ts DATA_FOLDER [SET...]');
const lines = (rest.length > 0 ? rest : SETS).flatMap((name) => {
  const set = loadSet(folder, name);
  const inputs = set.rows as Float64Array;
  const classes = [...new Set(set.labels)];
  const labels = Float64Array.from(set.labels, (label) => classes.indexOf(label));
  const matrix = Matrix.from1DArray(labels.length, inputs.length / labels.length, inputs);
  return MODELS.map(({ model, layers }) => {
    const ours = seconds(() => fit(matrix, labels, { model, layers, hidden, C }), rounds + 2);
    const alone = seconds(() => fitOnMlMatrix(matrix, labels, hidden, layers, C), 1);
    const peers = python<{ numpy: number; grafo?: number }>('speed', { hidden, layers, C, rounds }, { inputs, labels });
    const ratios = [alone, peers.numpy, peers.grafo].map((time) => (time ? `${(time / ours).toFixed(1)}×` : '-'));
    return [name, model, `${matrix.rows} × ${matrix.columns}`, rounded(1000 * ours), ...ratios];
  });
});
console.log(table(['set', 'model', 'rows × inputs', 'hrvfl, ms', 'ml-matrix', 'NumPy', 'GrafoRVFL'], lines, 2));

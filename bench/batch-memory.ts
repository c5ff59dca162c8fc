// The peak memory of a fit as the rows grow. Each fit has a process of its own, and its rows are computed, not stored.
import { execFileSync } from 'node:child_process';
import { fit, type ModelName } from 'hrvfl/batch';
import { mix } from '../src/random.ts';
import { table } from './table.ts';

const MODELS = ['rvfl', 'edrvfl', 'h-rvfl'];
const ROWS = [10_000, 100_000, 1_000_000];
const COLUMNS = 20;

function peakMegabytes(model: ModelName, rows: number): number {
  const get = (row: number, column: number): number => mix(row * COLUMNS + column) / 2 ** 31;
  const labels = new Uint8Array(rows).map((_, row) => Number(get(row, 0) * get(row, 1) + get(row, 2) > get(-row, 0)));
  const before = process.memoryUsage.rss();
  fit({ rows, columns: COLUMNS, get }, labels, { model, hidden: 256 });
  return (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20;
}

const [model, rows] = process.argv.slice(2);
if (model) console.log(peakMegabytes(model as ModelName, Number(rows)).toFixed(0));
else {
  const measure = (name: string, count: number): string =>
    String(execFileSync(process.execPath, [...process.execArgv, process.argv[1], name, String(count)])).trim();
  const lines = MODELS.map((name) => [name, ...ROWS.map((count) => measure(name, count))]);
  console.log(table(['model', ...ROWS.map((count) => `${count.toLocaleString('en-US')} rows, MB`)], lines));
}

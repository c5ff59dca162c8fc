// Times the built command, as a whole process, on generated files of two sizes ten times apart.
// usage: npx tsx bench/command.ts [--runs N] [--only TEXT] [--keep FOLDER]
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { normal, seededRandom } from '../src/random.ts';
import { median, medianAndRange, rounded, table } from './table.ts';

const MAIN = fileURLToPath(new URL('../dist/src/cli/main.js', import.meta.url));
const ROWS_A_WRITE = 1000;

type Row = Record<string, string | number>;

const { values: flags } = parseArgs({
  options: { runs: { type: 'string', default: '3' }, only: { type: 'string', default: '' }, keep: { type: 'string' } },
});
const folder = flags.keep ?? mkdtempSync(join(tmpdir(), 'hrvfl-bench-'));
mkdirSync(folder, { recursive: true });

/** Two overlapping classes, a tenth of whose labels are wrong. */
function labelled(random: () => number, inputs: (side: number) => Row): Row {
  const side = random() < 0.5 ? -1 : 1;
  return Object.assign(inputs(side), { label: side * (random() < 0.1 ? -1 : 1) > 0 ? 'yes' : 'no' });
}

function columns(count: number, value: (side: number, random: () => number) => string | number) {
  const names = Array.from({ length: count }, (_, at) => `x${at + 1}`);
  return (random: () => number) =>
    labelled(random, (side) => Object.fromEntries(names.map((name) => [name, value(side, random)])));
}

const number = (side: number, random: () => number) => Math.round((normal(random) + 0.3 * side) * 1e4) / 1e4;
const skewed = (values: number, side: number, random: () => number) =>
  Math.floor(values ** random()) + (side > 0 ? 1 : 0);
const KINDS = {
  numbers: columns(20, number),
  wide: columns(1000, number),
  categories: columns(10, (side, random) => `value${skewed(50, side, random)}`),
  text: columns(
    1,
    (side, random) => `"${Array.from({ length: 20 }, () => `w${skewed(20_000, side, random)}`).join(' ')}, ok"`,
  ),
};

function makeFile(kind: keyof typeof KINDS, extension: string, count: number): string {
  const path = join(folder, `${kind}-${count}.${extension}`);
  if (existsSync(path)) return path;
  const random = seededRandom(1);
  const pack = (text: string) => (extension.endsWith('.gz') ? gzipSync(text, { level: 1 }) : text);
  const line = (row: Row) => (extension === 'jsonl' ? JSON.stringify(row) : Object.values(row).join(','));
  writeFileSync(path, extension === 'jsonl' ? '' : pack(`${Object.keys(KINDS[kind](random)).join(',')}\n`));
  for (let done = 0; done < count; done += ROWS_A_WRITE) {
    const rows = Array.from({ length: Math.min(ROWS_A_WRITE, count - done) }, () => `${line(KINDS[kind](random))}\n`);
    appendFileSync(path, pack(rows.join('')));
  }
  return path;
}

function seconds(args: string[], runs = Number(flags.runs)): number[] {
  return Array.from({ length: runs }, () => {
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, { stdio: ['ignore', 'ignore', 'pipe'] });
    if (status !== 0) throw new Error(`${args.join(' ')} failed: ${String(stderr)}`);
    return (performance.now() - start) / 1000;
  });
}

const model = join(folder, 'numbers.hrvfl');
const outputs = ['--suspects', join(folder, 'suspects.csv'), '--report', join(folder, 'report.html')];
const CASES: [name: string, kind: keyof typeof KINDS, extension: string, rows: number, args: string[]][] = [
  ['`learn`, CSV of 20 numbers', 'numbers', 'csv', 2_000_000, ['learn']],
  ['`learn`, the same gzipped', 'numbers', 'csv.gz', 500_000, ['learn']],
  ['`learn`, the same as JSON Lines', 'numbers', 'jsonl', 500_000, ['learn']],
  ['`learn --suspects --report`, the CSV', 'numbers', 'csv', 2_000_000, ['learn', ...outputs]],
  ['`learn`, 10 categories', 'categories', 'csv', 200_000, ['learn']],
  ['`learn`, texts of 21 words', 'text', 'csv', 200_000, ['learn']],
  ['`learn`, 1,000 numbers', 'wide', 'csv', 10_000, ['learn']],
  ['`predict`, CSV of 20 numbers', 'numbers', 'csv', 2_000_000, ['predict', '--model', model]],
];

try {
  const tiny = makeFile('numbers', 'csv', 10);
  seconds([MAIN, 'learn', makeFile('numbers', 'csv', 20_000), '--model', model], 1);

  const results = CASES.filter(([name]) => name.includes(flags.only)).map(([name, kind, extension, rows, args]) => {
    const [small, large] = [rows / 10, rows].map((count) => seconds([MAIN, ...args, makeFile(kind, extension, count)]));
    const rate = medianAndRange(large.map((time) => rows / time));
    return [
      name,
      rounded(rows),
      rate,
      rounded(median(large)),
      rounded(median(small)),
      rounded(median(large) / median(small)),
    ];
  });
  console.log(table(['Job', 'Rows', 'Rows a second', 'Seconds', 'Seconds for a tenth', 'Ratio'], results));

  const starts = Object.entries({
    'Node, doing nothing': ['-e', ''],
    '`hrvfl --version`': [MAIN, '--version'],
    '`hrvfl learn` on 10 rows': [MAIN, 'learn', tiny],
    '`hrvfl predict` on 10 rows': [MAIN, 'predict', tiny, '--model', model],
  }).map(([name, args]) => [name, medianAndRange(seconds(args, 9).map((time) => Math.round(time * 1000)))]);
  console.log(`\n${table(['Start to exit', 'Milliseconds'], starts)}`);
  console.log(
    `\nRuns of each job: ${flags.runs}. ${cpus().length} cores of ${cpus()[0].model.trim()}, Node ${process.versions.node}.`,
  );
} finally {
  if (!flags.keep) rmSync(folder, { recursive: true });
}

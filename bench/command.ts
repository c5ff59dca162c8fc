// Times the built command, as a whole process, on generated files of two sizes ten times apart.
// usage: npx tsx bench/command.ts [--runs N] [--only TEXT]
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { parquetWriteBuffer } from 'hyparquet-writer';
import type { Example } from './cases.ts';
import { mixedRows, numberRows, textRows } from './peers/generated.ts';
import { MAIN, timed } from './peers/shapes.ts';
import { median, medianAndRange, rounded, table } from './table.ts';

type Row = Example['features'];

const { values: flags } = parseArgs({
  options: { runs: { type: 'string', default: '3' }, only: { type: 'string', default: '' } },
});
const folder = mkdtempSync(join(tmpdir(), 'hrvfl-bench-'));
const inFolder = (name: string): string => join(folder, name);

const flat = (examples: Iterable<Example>): Row[] =>
  Array.from(examples, ({ features, label }) => ({ ...features, label }));
const MIXED = flat(mixedRows(200_000));
const KINDS = {
  mixed: MIXED,
  /** For 10,000 rows at a time, one input is gone and another has changed its unit. */
  broken: MIXED.map((row, at) => (at % 20_000 < 10_000 ? row : { ...row, c1: '', x1: 60 * Number(row.x1) })),
  text: flat(textRows(100_000)),
  wide: flat(numberRows(10_000, 2, 1000)),
};

const csv = (rows: Row[]): string => `${[Object.keys(rows[0]), ...rows.map(Object.values)].join('\n')}\n`;
const FORMATS = {
  csv,
  'csv.gz': (rows: Row[]) => gzipSync(csv(rows), { level: 1 }),
  jsonl: (rows: Row[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join(''),
  parquet(rows: Row[]) {
    const columnData = Object.entries(rows[0]).map(([name, first]) => ({
      name,
      type: typeof first === 'number' ? ('DOUBLE' as const) : ('STRING' as const),
      data: rows.map((row) => row[name]),
    }));
    return new Uint8Array(parquetWriteBuffer({ columnData }));
  },
};

function fileOf(kind: keyof typeof KINDS, format: keyof typeof FORMATS, rows: number): string {
  const path = inFolder(`${kind}-${rows}.${format}`);
  if (!existsSync(path)) writeFileSync(path, FORMATS[format](KINDS[kind].slice(0, rows)), { flush: true });
  return path;
}

function seconds(args: string[], runs = Number(flags.runs)): number[] {
  return Array.from({ length: runs }, () => timed(process.execPath, args).seconds);
}

const [model, textModel] = [inFolder('mixed.hrvfl'), inFolder('text.hrvfl')];
const predict = (path: string): string[] => ['predict', '--model', path, '--output', inFolder('answers')];
const findings = ['suspects', 'review', 'report'].flatMap((name) => [`--${name}`, inFolder(name)]);
const CASES: [name: string, kind: keyof typeof KINDS, format: keyof typeof FORMATS, args: string[]][] = [
  ['`learn`, CSV', 'mixed', 'csv', ['learn']],
  ['`learn`, Parquet', 'mixed', 'parquet', ['learn']],
  ['`learn --suspects --review --report`, CSV', 'mixed', 'csv', ['learn', ...findings]],
  ['`learn`, CSV of 1,000 numbers', 'wide', 'csv', ['learn']],
  ['`predict`, CSV', 'mixed', 'csv', predict(model)],
  ['`predict`, CSV with broken inputs', 'broken', 'csv', predict(model)],
  ['`predict`, gzipped CSV', 'mixed', 'csv.gz', predict(model)],
  ['`predict`, JSON Lines', 'mixed', 'jsonl', predict(model)],
  ['`predict`, Parquet', 'mixed', 'parquet', predict(model)],
  ['`predict`, CSV of texts', 'text', 'csv', predict(textModel)],
];

try {
  seconds([MAIN, 'learn', fileOf('mixed', 'csv', 20_000), '--model', model], 1);
  seconds([MAIN, 'learn', fileOf('text', 'csv', 10_000), '--model', textModel], 1);

  const results = CASES.filter(([name]) => name.includes(flags.only)).map(([name, kind, format, args]) => {
    const rows = KINDS[kind].length;
    const [small, large] = [rows / 10, rows].map((count) => seconds([MAIN, ...args, fileOf(kind, format, count)]));
    const figures = [median(large), median(small), median(large) / median(small)].map(rounded);
    return [name, rounded(rows), medianAndRange(large.map((time) => rows / time)), ...figures];
  });
  console.log(table(['Job', 'Rows', 'Rows a second', 'Seconds', 'Seconds for a tenth', 'Ratio'], results));

  const tiny = fileOf('mixed', 'csv', 10);
  const starts = Object.entries({
    'Node, doing nothing': ['-e', ''],
    '`hrvfl --version`': [MAIN, '--version'],
    '`hrvfl learn` on 10 rows': [MAIN, 'learn', tiny],
    '`hrvfl predict` on 10 rows': [MAIN, ...predict(model), tiny],
  }).map(([name, args]) => [name, medianAndRange(seconds(args, 5).map((time) => Math.round(time * 1000)))]);
  console.log(`\n${table(['Start to exit', 'Milliseconds'], starts)}`);
  const machine = `${cpus().length} cores of ${cpus()[0].model.trim()}, Node ${process.versions.node}`;
  console.log(`\nRuns of each job: ${flags.runs}. ${machine}.`);
} finally {
  rmSync(folder, { recursive: true });
}

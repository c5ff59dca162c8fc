import { spawn, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Papa from 'papaparse';
import { onTestFinished } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { normal, seededRandom } from '../../src/random.ts';

export const MAIN = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));

/** A folder for one test, holding these files, in which the built command runs. */
export function workspace(files: Record<string, string | Uint8Array> = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'hrvfl-cli-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const path = (name: string) => join(cwd, name);
  for (const [name, content] of Object.entries(files)) writeFileSync(path(name), content);

  const run = (args: string, input: string | Uint8Array = '') =>
    spawnSync(process.execPath, [MAIN, ...args.split(' ')], { cwd, input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const succeed = (args: string, input?: string | Uint8Array) => {
    const { status, stdout, stderr } = run(args, input);
    if (status !== 0) throw new Error(`hrvfl ${args} exited with ${status}: ${stderr}`);
    return stdout;
  };
  const start = (program: string, args: string[]) => {
    const child = spawn(program, args, { cwd, env: { ...process.env, TERM: 'xterm' } });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    child.stdin.on('error', () => {});
    child.stdout.on('data', (data) => (output.stdout += data));
    child.stderr.on('data', (data) => (output.stderr += data));
    return { child, output, status: new Promise((resolve) => child.on('close', resolve)) };
  };
  return {
    path,
    run,
    succeed,
    start,
    launch: (args: string) => start(process.execPath, [MAIN, ...args.split(' ')]),
    json: (args: string, input?: string | Uint8Array) => JSON.parse(succeed(`${args} --json`, input)),
    read: (name: string) => readFileSync(path(name)),
    model: (name: string) => OnlineClassifier.restore(readFileSync(path(name))),
  };
}

/** Payments that are fraud when large or from the south, with a share of the labels flipped. */
export function payments(count: number, noise = 0) {
  const random = seededRandom(7);
  return Array.from({ length: count }, () => {
    const amount = Math.round(normal(random) * 1e4) / 100;
    const features = {
      amount: amount || 0,
      age: Math.floor(80 * random()),
      region: random() < 0.2 ? 'south' : 'north',
    };
    const isFraud = amount > 30 || features.region === 'south';
    return { features, label: isFraud !== random() < noise ? 'fraud' : 'fine', truth: isFraud ? 'fraud' : 'fine' };
  });
}

/** Payments from four sources, of which one guesses. Every 25th row is an audit. */
export function annotated(count: number) {
  const random = seededRandom(3);
  return payments(count).map(({ features, truth }, at) => {
    const source = ['ann', 'bob', 'cy', '<careless>'][at % 4];
    const given = source === '<careless>' ? ['fraud', 'fine'][Number(random() < 0.5)] : truth;
    return {
      features,
      truth,
      source,
      ...(at % 25 ? { label: given, auditOf: null } : { label: truth, auditOf: given }),
    };
  });
}

export function toCsv(rows: { features: object; label?: unknown }[], withTruth = false) {
  const records = rows.map(({ features, label, ...rest }) => ({ ...features, label, ...(withTruth && rest) }));
  return `${Papa.unparse(records, { newline: '\n' })}\n`;
}

export function toJsonLines(records: object[]) {
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}

export function parseCsv(text: string | Buffer) {
  return Papa.parse<Record<string, string>>(String(text), { header: true, skipEmptyLines: true }).data;
}

export function trained(rows: { features: object; label: string }[], options = {}) {
  const model = new OnlineClassifier(options);
  for (const { features, label } of rows) model.learn(features, label);
  return model;
}

export function sameBytes(a: Uint8Array, b: Uint8Array) {
  return Buffer.compare(a, b) === 0;
}

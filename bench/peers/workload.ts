import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { evenNoise, syntheticStream } from 'hrvfl/stream';
import type { Example } from '../cases.ts';
import { vowpalWabbitLines } from './encodings.ts';

export const INPUTS = 20;

/** Records of 20 numbers with four decimals, in two classes, with a fifth of the labels wrong. */
export function speedExamples(rows: number): Example[] {
  const stream = evenNoise(syntheticStream({ rows, inputs: INPUTS }), { rate: 0.2, classes: [0, 1] });
  const fourDecimals = (_: string, value: unknown) =>
    typeof value === 'number' ? Math.round(value * 1e4) / 1e4 : value;
  return Array.from(stream, ({ features, label, truth }) => ({
    features: JSON.parse(JSON.stringify(features, fourDecimals)),
    label: String(label),
    truth: String(truth),
  }));
}

export function csvFile(examples: Example[], repeats: number): string {
  const header = `${Object.keys(examples[0].features).join()},label\n`;
  const lines = examples.map(({ features, label }) => `${Object.values(features).join()},${label}\n`);
  return scratchFile('rows.csv', [header, ...Array<string>(repeats).fill(lines.join(''))]);
}

export function vowpalWabbitFile(examples: Example[], repeats: number): string {
  const lines = vowpalWabbitLines(examples.map(({ features }) => features)).map(
    (line, row) => `${examples[row].label === '1' ? 1 : -1} ${line}\n`,
  );
  return scratchFile('rows.vw', Array<string>(repeats).fill(lines.join('')));
}

function scratchFile(name: string, pieces: string[]): string {
  const folder = mkdtempSync(join(tmpdir(), 'hrvfl-speed-'));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  const path = join(folder, name);
  // Flushed now, so that the disk is quiet during the timings.
  for (const piece of pieces) appendFileSync(path, piece, { flush: true });
  return path;
}

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { evenNoise, syntheticStream } from 'hrvfl/stream';
import type { Example } from '../cases.ts';
import { vowpalWabbitLines } from './encodings.ts';
import { CACHE } from './toolkits.ts';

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
  return scratchFile(`${examples.length * repeats}.csv`, header + lines.join('').repeat(repeats));
}

export function vowpalWabbitFile(examples: Example[], repeats: number): string {
  const lines = vowpalWabbitLines(examples.map(({ features }) => features)).map(
    (line, row) => `${examples[row].label === '1' ? 1 : -1} ${line}\n`,
  );
  return scratchFile(`${examples.length * repeats}.vw`, lines.join('').repeat(repeats));
}

function scratchFile(name: string, text: string): string {
  mkdirSync(CACHE, { recursive: true });
  const path = join(CACHE, `${process.pid}-${name}`);
  process.once('exit', () => rmSync(path, { force: true }));
  // Flushed now, so that the disk is quiet during the timings.
  writeFileSync(path, text, { flush: true });
  return path;
}

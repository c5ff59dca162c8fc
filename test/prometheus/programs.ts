import { spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { existsSync } from 'node:fs';

/** Where an installed program is. If it is missing, its tests are skipped with a warning, or fail in CI. */
export function findProgram(name: string, debianPackage = name) {
  const path = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (!path && process.env.CI) throw new Error(`These tests need ${name}, and CI may not skip them.`);
  if (!path) console.warn(`Skipping the tests that need ${name} (Debian's package ${debianPackage}).`);
  return path;
}

export const hasPrometheus = () =>
  findProgram('promtool', 'prometheus') !== undefined && findProgram('prometheus') !== undefined;

export function promtool(args: string[], input = '') {
  const { status, stdout, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

/** A scrape's values by series, such as `hrvfl_events_total{model="default"}`. */
export function parseMetrics(text: string): Record<string, number> {
  const lines = text.split('\n').filter((line) => line !== '' && !line.startsWith('#'));
  const split = (line: string) => [line.slice(0, line.lastIndexOf(' ')), Number(line.slice(line.lastIndexOf(' ')))];
  return Object.fromEntries(lines.map(split));
}

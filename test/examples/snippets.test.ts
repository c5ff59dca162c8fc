import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../cli/run.ts';

// A block that cannot run alone is opened with "```ts fragment".
const snippets = ['README.md', 'docs/guide.md', 'docs/labels.md', 'docs/monitoring.md'].flatMap((page) => {
  const blocks = readFileSync(page, 'utf8').matchAll(/^```[jt]s\n(.*?)^```$/gms);
  return Array.from(blocks, ([, code], index) => ({ name: `${page}, block ${index + 1}`, code }));
});

test.each(snippets)('$name runs in a project that has installed the package', ({ code }) => {
  const { path } = workspace({ 'snippet.mts': code });
  mkdirSync(path('node_modules'));
  symlinkSync(resolve('.'), path('node_modules/hrvfl'));
  for (const name of ['rxjs', 'prom-client', 'ml-matrix', 'tsx']) {
    symlinkSync(resolve('node_modules', name), path(`node_modules/${name}`));
  }
  const options = { cwd: path('.'), encoding: 'utf8', timeout: 60_000 } as const;
  const { status, stderr } = spawnSync(process.execPath, ['--import', 'tsx', 'snippet.mts'], options);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

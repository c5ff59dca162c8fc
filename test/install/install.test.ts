// `npm run test:install` runs these. They download packages, so `npm test` leaves them out.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { version } from '../../package.json' with { type: 'json' };
import { run as runOnNode } from '../package/programs/portable.mjs';
import { installNode, newFolder, newProject, shell } from './project.ts';

const nodes = {};
let tarball;

beforeAll(async () => {
  const folder = newFolder();
  await shell(`npm pack --pack-destination ${folder}`, '.');
  tarball = join(folder, `hrvfl-${version}.tgz`);
});

const nodeOf = (major) => (nodes[major] ??= installNode(major));

describe.each([20, 22, 24])('on Node %i', (major) => {
  test.each(['tarball', 'git URL'])('the %s gives the command and every entry point', async (source) => {
    const from = source === 'tarball' ? tarball : `git+${pathToFileURL(resolve('.')).href}`;
    const { run, path } = await newProject(from, await nodeOf(major));
    expect(await run('node --version')).toMatch(`v${major}.`);
    expect((await run('npm ls --all --parseable')).trim().split('\n').length - 1).toBeLessThanOrEqual(35);
    await run('node mixed.mjs');
    expect(await run('npx hrvfl --version')).toBe(`${version}\n`);
    await run('npx hrvfl learn rows.parquet --model model.hrvfl --report report.html');
    expect(readFileSync(path('report.html'), 'utf8')).toContain('aria-label="Accuracy over time"');
    expect(await run('npx hrvfl predict rows.csv --model model.hrvfl')).toContain('genuine');
    expect(await run('npx hrvfl fit rows.csv --hidden 8')).toContain('Accuracy');
    expect(await run('npx hrvfl demo --rows 200 --metrics-port 0')).toContain('Try your own rows');
    expect(await run('npx hrvfl help kafka')).toContain('--brokers');
  });
});

test('npx runs the command with nothing installed', async () => {
  const folder = newFolder();
  const command = `npx --yes --cache ${folder} --package ${tarball} hrvfl demo --rows 200 --metrics-port 0`;
  expect(await shell(command, folder)).toContain('Try your own rows');
});

test("Jest's defaults work, with the oldest peers", async () => {
  const { run } = await newProject(`${tarball} jest@30 rxjs@7.2.0 prom-client@15.0.0`);
  expect(JSON.parse(await run('npx jest --json'))).toMatchObject({ success: true, numPassedTests: 6 });
});

test.each([
  [5, ['commonjs', 'node16']],
  [7, ['commonjs', 'node16', 'nodenext']],
])('TypeScript %i compiles a CommonJS project with the modules %j', async (major, modules) => {
  const { run } = await newProject(`${tarball} typescript@${major} @types/node@20`);
  for (const module of modules) {
    await run(`npx tsc typed.ts --strict --target es2022 --types node --module ${module} --outDir ${module}`);
    expect(await run(`node ${module}/typed.js`)).toBe('fraud\n');
  }
});

test("Wrangler bundles a Worker, and Cloudflare's runtime answers as Node does", async () => {
  const { run, path } = await newProject(`${tarball} wrangler@4`, await nodeOf(24));
  const worker = `import { run } from './portable.mjs';
    export default { test: () => console.log(JSON.stringify(run())) };`;
  writeFileSync(path('worker.mjs'), worker);
  const flags = '--dry-run --name app --compatibility-date 2025-01-01 --outdir out';
  await run(`WRANGLER_SEND_METRICS=false WRANGLER_HIDE_BANNER=true npx wrangler deploy worker.mjs ${flags}`);
  const wasm = (await run('ls out | grep wasm')).trim();
  const modules = `(name = "worker.js", esModule = embed "worker.js"), (name = "${wasm}", wasm = embed "${wasm}")`;
  writeFileSync(
    path('out/config.capnp'),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (services = [(name = "app", worker = (compatibilityDate = "2025-01-01", modules = [${modules}]))]);`,
  );
  expect(await run('npx workerd test out/config.capnp 2>&1')).toContain(JSON.stringify(runOnNode()));
});

// A user's project, set up from the npm registry and this checkout.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { afterAll } from 'vitest';

const root = mkdtempSync(join(tmpdir(), 'hrvfl-install-'));
afterAll(() => rmSync(root, { recursive: true }));

/** Runs a shell command, without the settings and the PATH that `npm test` gave this process. */
export async function shell(command, cwd, nodeFolder?) {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_registry)|NODE_(ENV|PATH)$|VITEST)/.test(name),
  );
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  const env = { ...Object.fromEntries(own), PATH: [nodeFolder ?? [], folders].flat().join(delimiter) };
  const running = promisify(execFile)('sh', ['-c', command], { cwd, env });
  return (await running.catch(({ stdout, stderr }) => Promise.reject(new Error(`${command}\n${stdout}${stderr}`))))
    .stdout;
}

export const newFolder = () => mkdtempSync(join(root, 'folder-'));

/** The folder that holds this major version of Node. */
export async function installNode(major) {
  const folder = newFolder();
  await shell(`npm install --prefix . node@${major}`, folder);
  return join(folder, 'node_modules/.bin');
}

/** A project with these packages, the programs of ../package/programs, and a few rows. */
export async function newProject(packages, nodeFolder?) {
  const folder = newFolder();
  const path = (name) => join(folder, name);
  const run = (command) => shell(command, folder, nodeFolder);
  cpSync('test/package/programs', folder, { recursive: true });
  const labels = Array.from({ length: 200 }, (_, row) => (row % 2 ? 'genuine' : 'fraud'));
  const amounts = labels.map((label, row) => row + (label === 'fraud' ? 500 : 0));
  writeFileSync(path('rows.csv'), `amount,label\n${labels.map((label, row) => `${amounts[row]},${label}\n`).join('')}`);
  const columnData = [
    { name: 'amount', data: amounts },
    { name: 'label', data: labels },
  ];
  writeFileSync(path('rows.parquet'), Buffer.from(parquetWriteBuffer({ columnData })));
  writeFileSync(path('package.json'), '{ "private": true }');
  await run(`npm install --engine-strict ${packages}`);
  return { path, run };
}

// Compiles the kernels to WebAssembly, embeds them for synchronous loading, then compiles the TypeScript.
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';
import { build } from 'esbuild';
import { kernelTypes } from './kernel-types.js';

const SOURCE = 'src/kernels/assembly';
const flags = '-O3 --noAssert --enable simd --runtime stub --use abort='.split(' ');
const { error } = await asc.main([`${SOURCE}/index.ts`, '--outFile', 'kernels.wasm', ...flags], {
  stderr: process.stderr,
  // TypeScript has no decorators on functions, so the source marks them in a comment that linters can parse.
  readFile: (name) => (existsSync(name) ? readFileSync(name, 'utf8').replace(/^\/\/ @inline$/gm, '@inline') : null),
  writeFile(_name, bytes) {
    const sources = readdirSync(SOURCE).map((file) => [file.slice(0, -3), readFileSync(`${SOURCE}/${file}`, 'utf8')]);
    const types = kernelTypes(Object.fromEntries(sources));
    const base64 = Buffer.from(bytes).toString('base64');
    writeFileSync('src/kernels/binary.ts', `${types}export const binary: string = '${base64}';\n`);
  },
});
if (error) throw error;

rmSync('dist', { recursive: true, force: true });
execSync('tsc', { stdio: 'inherit' });
chmodSync('dist/src/cli/main.js', 0o755);

// Node takes longer to load 150 small modules than to learn a small file, so the commands that read files are bundled.
const COMMANDS = 'dist/src/cli/commands';
await build({
  entryPoints: [
    ...['learn', 'predict', 'inspect', 'change', 'fit'].map((name) => `${COMMANDS}/${name}.js`),
    // It is looked for beside the code that starts it.
    'dist/connectors/files/scan-worker.js',
  ],
  entryNames: '[name]',
  outdir: COMMANDS,
  allowOverwrite: true,
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});

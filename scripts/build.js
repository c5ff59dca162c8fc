// Compiles the kernels to WebAssembly, embeds them for synchronous loading, then compiles the TypeScript.
import { execSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

const flags = '-O3 --noAssert --enable simd --runtime stub --use abort='.split(' ');
const { error } = await asc.main(['src/kernels/assembly/index.ts', '--outFile', 'kernels.wasm', ...flags], {
  stderr: process.stderr,
  writeFile(_name, bytes) {
    const base64 = Buffer.from(bytes).toString('base64');
    writeFileSync('src/kernels/binary.ts', `export const binary: string = '${base64}';\n`);
  },
});
if (error) throw error;

rmSync('dist', { recursive: true, force: true });
execSync('tsc', { stdio: 'inherit' });
chmodSync('dist/src/cli/main.js', 0o755);

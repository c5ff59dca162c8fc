import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { kernelTypes } from './kernel-types.js';

const SOURCE = 'src/kernels/assembly';
const CACHE = '.cache/kernels';
const FLAGS = '-O3 --noAssert --enable simd --runtime stub --use abort='.split(' ');

const read = (path) => readFileSync(path, 'utf8');

/** Writes src/kernels/binary.ts and gives the module. The compiler is slow, so it runs only on sources that it has not seen. */
export async function compileKernels() {
  const sources = Object.fromEntries(readdirSync(SOURCE).map((file) => [file.slice(0, -3), read(`${SOURCE}/${file}`)]));
  const recipe = [sources, read(new URL(import.meta.url)), read('node_modules/assemblyscript/package.json')];
  const cached = `${CACHE}/${createHash('sha256').update(JSON.stringify(recipe)).digest('hex')}.wasm`;
  if (!existsSync(cached)) await compileInto(cached);
  const bytes = readFileSync(cached);
  const binary = `export const binary: string = '${bytes.toString('base64')}';\n`;
  writeFileSync('src/kernels/binary.ts', kernelTypes(sources) + binary);
  return bytes;
}

async function compileInto(path) {
  const { default: asc } = await import('assemblyscript/asc');
  const draft = `${path}.${process.pid}`;
  mkdirSync(CACHE, { recursive: true });
  const { error } = await asc.main([`${SOURCE}/index.ts`, '--outFile', 'kernels.wasm', ...FLAGS], {
    stderr: process.stderr,
    // TypeScript has no decorators on functions, so the source marks them in a comment that linters can parse.
    readFile: (name) => (existsSync(name) ? read(name).replace(/^\/\/ @inline$/gm, '@inline') : null),
    writeFile: (_name, bytes) => writeFileSync(draft, bytes),
  });
  if (error) throw error;
  renameSync(draft, path);
}

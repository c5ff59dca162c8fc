import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, it } from 'vitest';

/** From the top down. A part imports only itself and the rows below its own, so parts in one row do not meet. */
const LAYERS = [
  ['src/cli'],
  ['connectors/files', 'connectors/kafka', 'connectors/prometheus'],
  ['src/operators', 'src/report'],
  ['src/index.ts'],
  ['src/restore.ts', 'src/with-options.ts'],
  ['src/batch'],
  ['src/stream'],
  ['src/learner'],
  ['src/labels'],
  ['src/options'],
  ['src/features'],
  ['src/health'],
  ['src/snapshot'],
  ['src/kernels'],
  ['src/bytes.ts', 'src/errors.ts', 'src/host', 'src/limits.ts', 'src/random.ts', 'src/types.ts'],
];

/** The pipeline's public figures are types alone, and the metrics are made from them. */
const ALLOWED = /^connectors\/prometheus\/\S+ imports connectors\/kafka\/stats\.ts$/;

const root = new URL('../', import.meta.url);
const partOf = (file: string) => file.split('/').slice(0, 2).join('/');
const rowOf = (file: string) => LAYERS.findIndex((parts) => parts.includes(partOf(file)));

const files = ['src', 'connectors'].flatMap((folder) =>
  readdirSync(new URL(folder, root), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
);

function importsOf(file: string) {
  const paths = readFileSync(new URL(file, root), 'utf8').matchAll(/(?:from |import\(?\s*)'(\.[^']*)'/g);
  return [...paths].map(([, path]) => posix.join(posix.dirname(file), path));
}

it('gives every source file a layer', () => {
  expect(files.filter((file) => rowOf(file) < 0)).toEqual([]);
});

it('has imports, of types too, run only downwards', () => {
  const upwards = files.flatMap((file) =>
    importsOf(file)
      .filter((target) => partOf(target) !== partOf(file) && rowOf(target) <= rowOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  expect(upwards.filter((line) => !ALLOWED.test(line))).toEqual([]);
});

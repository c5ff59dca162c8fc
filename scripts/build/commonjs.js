import { writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { filesUnder, manifest } from './files.js';

/** These have no CommonJS form of their own. */
const BUNDLED = /^hyparquet/;
const NOT_FOR_NODE_PROGRAMS = /^dist\/src\/cli\/|precompiled|-entry\.js$/;

const keepOtherImports = {
  name: 'keep-other-imports',
  setup({ onResolve }) {
    onResolve({ filter: /./ }, ({ path, kind, importer }) => {
      const isBundled = kind === 'entry-point' || BUNDLED.test(path) || /node_modules.(hy|fzstd)/.test(importer);
      return isBundled ? undefined : { path, external: true };
    });
  },
};

/** The library once more, file for file, for loaders that cannot `require` an ES module, such as Jest's. */
export async function copyAsCommonJs() {
  const files = ['src', 'connectors', 'threads'].flatMap((folder) => filesUnder(`dist/${folder}`, '.js'));
  const { imports } = manifest;
  writeFileSync('dist/cjs/package.json', JSON.stringify({ type: 'commonjs', imports }).replaceAll('./dist/', './'));
  return build({
    entryPoints: files.filter((file) => !NOT_FOR_NODE_PROGRAMS.test(file)),
    outbase: 'dist',
    outdir: 'dist/cjs',
    bundle: true,
    plugins: [keepOtherImports],
    platform: 'node',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
    inject: ['scripts/build/module-url.js'],
    metafile: true,
  });
}

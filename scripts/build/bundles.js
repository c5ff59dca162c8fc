import { mkdirSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { filesUnder, INSTALLED } from './files.js';

const COMMANDS = 'dist/src/cli/commands';
const BUNDLE = { bundle: true, platform: 'node', metafile: true };

/**
 * Node takes longer to load 150 small modules than to learn a small file, so the commands that read files are bundled.
 * The report's plotting libraries go in too, which spares users some sixty packages.
 */
export function bundleCommands() {
  return build({
    ...BUNDLE,
    entryPoints: [
      ...['learn', 'predict', 'inspect', 'change', 'fit'].map((name) => `${COMMANDS}/${name}.js`),
      // It is looked for beside the code that starts it.
      'dist/connectors/files/scan-worker.js',
    ],
    entryNames: '[name]',
    outdir: COMMANDS,
    allowOverwrite: true,
    splitting: true,
    external: INSTALLED,
    format: 'esm',
  });
}

/** Makes each of Kafka's threads a module that exports its whole source, for `#threads`. */
export async function bundleThreads() {
  const entryPoints = filesUnder('dist/connectors/kafka', '-entry.js');
  const result = await build({ ...BUNDLE, entryPoints, outdir: 'dist/threads', format: 'iife', write: false });
  mkdirSync('dist/threads');
  for (const { path, text } of result.outputFiles) {
    const name = basename(path, '-entry.js');
    const source = `${text}//# sourceURL=hrvfl/threads/${name}.js\n`;
    writeFileSync(`dist/threads/${name}.js`, `export const source = ${JSON.stringify(source)};\n`);
  }
  return result;
}

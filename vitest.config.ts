// `npx vitest run FILE` tests the source. The npm scripts build first, and choose a mode that tests the build.
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** A test file's project follows from what it uses. */
function projectOf(file: string): string {
  const source = readFileSync(file, 'utf8');
  if (file.startsWith('test/install/')) return 'install';
  if (/\bdescribeKafka\b/.test(source)) return 'broker';
  return source.includes('vi.mock(') ? 'mocked' : 'plain';
}

const files = readdirSync('test', { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.test.ts'))
  .map((name) => `test/${name.replaceAll('\\', '/')}`);

function project(name: string, options: object = {}): { test: object } {
  const include = files.filter((file) => projectOf(file) === name);
  const tags = [{ name: 'slow', description: 'It needs a large input, many processes, Prometheus or a browser.' }];
  return { test: { name, include, tags, testTimeout: 300_000, hookTimeout: 300_000, ...options } };
}

/** Node loads the built modules itself. Through Vitest's own loader the learner is several times slower. */
const ON_THE_BUILD = {
  alias: [{ find: /^(?:\.\.\/)+((?:src|connectors)\/.*)\.ts$/, replacement: `${resolve('dist')}/$1.js` }],
  server: { deps: { external: [/\/dist\/(?:src|connectors)\//] } },
};

/** Deals out the files that wait for the broker among those that compute, so that both cores have work. */
class Overlapping extends BaseSequencer {
  override async sort(specifications: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(specifications);
    const place = (file: TestSpecification): number => {
      const peers = sorted.filter(({ project }) => project === file.project);
      return peers.indexOf(file) / peers.length;
    };
    return sorted.toSorted((a, b) => place(a) - place(b));
  }
}

export default defineConfig(({ mode }) => {
  if (mode === 'install') return { test: project('install', { testTimeout: 600_000, hookTimeout: 600_000 }).test };
  const code = mode === 'all' || mode === 'quick' ? ON_THE_BUILD : {};
  // Loading the modules anew for each file would take longer than most files do.
  const plain = { ...code, isolate: false };
  const broker =
    mode === 'quick'
      ? { ...plain, env: { SKIP_KAFKA: 'true' } }
      : { ...code, globalSetup: 'test/kafka/support/shared-broker.ts' };
  return {
    test: {
      projects: [project('broker', broker), project('mocked'), project('plain', plain)],
      maxWorkers: availableParallelism() + (mode === 'all' ? 1 : 0),
      ...(mode === 'all' && { sequence: { sequencer: Overlapping } }),
    },
  };
});

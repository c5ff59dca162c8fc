import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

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
  return { test: { name, include, testTimeout: 120_000, hookTimeout: 120_000, ...options } };
}

/** Loading the source anew for each file would take longer than most of them do. */
const SHARED_MODULES = { isolate: false };

export default defineConfig(({ mode }) => {
  const broker =
    mode === 'quick'
      ? { ...SHARED_MODULES, env: { SKIP_KAFKA: 'true' } }
      : { globalSetup: 'test/kafka/support/shared-broker.ts' };
  const projects =
    mode === 'install'
      ? [project('install', { testTimeout: 600_000, hookTimeout: 600_000 })]
      : [project('broker', broker), project('mocked'), project('plain', SHARED_MODULES)];
  // By default one of two cores would stand idle.
  return { test: { projects, maxWorkers: '100%' } };
});

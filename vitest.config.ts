import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

const files = readdirSync('test', { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.test.ts') && !name.startsWith('install'))
  .map((name) => `test/${name.replaceAll('\\', '/')}`);
const needsBroker = (file: string) => /\bdescribeKafka\b/.test(readFileSync(file, 'utf8'));

const shared = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

export default defineConfig(({ mode }) => ({
  test: {
    // By default one of two cores would stand idle.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...shared,
          name: 'broker',
          include: files.filter(needsBroker),
          ...(mode === 'quick'
            ? { env: { SKIP_KAFKA: 'true' }, isolate: false }
            : { globalSetup: 'test/kafka/support/shared-broker.ts' }),
        },
      },
      // Loading the source anew for each file would take longer than most of them do.
      { test: { ...shared, name: 'plain', include: files.filter((file) => !needsBroker(file)), isolate: false } },
    ],
  },
}));

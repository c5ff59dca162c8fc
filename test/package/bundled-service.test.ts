import { resolve } from 'node:path';
import { build } from 'esbuild';
import { expect } from 'vitest';
import { workspace } from '../cli/run.ts';
import { describeKafka, useBrokers } from '../kafka/support/broker.ts';
import { it } from '../kafka/support/fixtures.ts';
import { newApp, sendJson, until, withKafkajs } from '../kafka/support/kafka.ts';

const SERVICE = resolve('test/package/programs/service.mjs');
/** What any CommonJS dependency needs in an ES module, kafkajs among them. */
const REQUIRE = "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);";

describeKafka('a service that esbuild has bundled', () => {
  const brokers = useBrokers();

  it('follows a model with no node_modules beside it, even if the broker compresses it', async ({ start }) => {
    const app = await newApp(brokers);
    const configEntries = [
      { name: 'cleanup.policy', value: 'compact' },
      { name: 'compression.type', value: 'lz4' },
    ];
    await withKafkajs(brokers, 'admin', (admin) =>
      admin.createTopics({
        topics: [{ topic: `${app.app}.model`, numPartitions: 1, configEntries }],
        waitForLeaders: false,
      }),
    );
    await sendJson(brokers, app.events, [{ features: { amount: 1 }, label: 'fraud' }]);
    const pipeline = await start(app);
    await until('the label', () => pipeline.stats().learned === 1);

    const folder = workspace();
    async function expectAnswer(...words) {
      const { status, output } = folder.start(process.execPath, [...words, brokers.join(), app.app]);
      expect(await status, output.stderr).toBe(0);
      expect(JSON.parse(output.stdout)).toMatchObject({ label: 'fraud', modelVersion: 1 });
    }
    for (const [file, options] of [
      ['service.cjs', {}],
      ['service.mjs', { format: 'esm', banner: { js: REQUIRE } }],
    ]) {
      const { warnings, metafile } = await build({
        entryPoints: [SERVICE],
        outfile: folder.path(file),
        bundle: true,
        platform: 'node',
        metafile: true,
        ...options,
      });
      const bundled = Object.keys(Object.values(metafile.outputs)[0].inputs);
      expect([...warnings, ...bundled.filter((path) => /libsql|napi|node-rs/.test(path))]).toEqual([]);
      await expectAnswer(file);
    }
    // Unbundled, on the CommonJS copy that Jest gets.
    await expectAnswer('--no-experimental-require-module', SERVICE);
  });
});

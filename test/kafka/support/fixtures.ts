import { test } from 'vitest';
import { runPipeline } from '../../../connectors/kafka/index.ts';

/** `it`, with a `start` for workers in this process. Each keeps its `logs`, and stops with its test, concurrent or not. */
export const it = test.extend({
  start: async ({ onTestFinished }, use) => {
    await use(async (options) => {
      const logs = [];
      const modelOptions = options.model || options.predictOnly ? undefined : { hidden: 8 };
      const pipeline = await runPipeline({ modelOptions, ...options, log: (entry) => logs.push(entry) });
      const ended = pipeline.done.catch(() => {});
      onTestFinished(() => (pipeline.stop().catch(() => {}), ended));
      return Object.assign(pipeline, { logs });
    });
  },
});

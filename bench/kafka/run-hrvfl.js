// One worker on a backlog. It prints its progress as JSON lines, until all is predicted, learned and committed.
import { setTimeout as sleep } from 'node:timers/promises';
import { runPipeline } from 'hrvfl/kafka';

const { count, ...options } = JSON.parse(process.argv[2]);
const pipeline = await runPipeline(options);
while (pipeline.stats().restores === 0) await sleep(2);
const started = performance.now();
for (let done = 0; done < count; ) {
  await sleep(50);
  const { events, learned } = pipeline.stats();
  done = options.predictOnly ? events : Math.min(events, learned);
  console.log(JSON.stringify({ done, seconds: (performance.now() - started) / 1000, rss: process.memoryUsage.rss() }));
}
await pipeline.stop();

// One worker, until its join holds so many events and it has learned so many. The time runs from the process's start.
import { setTimeout as sleep } from 'node:timers/promises';
import { runPipeline } from 'hrvfl/kafka';

const { pending, learned, ...options } = JSON.parse(process.argv[2]);
const pipeline = await runPipeline(options);
let stats = pipeline.stats();
for (; stats.pending?.events !== pending || stats.learned < learned; stats = pipeline.stats()) await sleep(100);
const peakBytes = 1024 * process.resourceUsage().maxRSS;
console.log(JSON.stringify({ seconds: performance.now() / 1000, peakBytes, bytes: stats.joinRoom.bytes }));
await pipeline.stop();

// A service that predicts on each tick of a 1 ms timer. It reports when its standard input ends.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { followModel } from 'hrvfl/kafka';

const WARM_UP_MS = 2000;
const PREDICTIONS_A_TICK = 5;

const { rows, ...app } = JSON.parse(process.argv[2]);
const live = await followModel(app);
const [predictions, turns, work] = [500_000, 100_000, 100_000].map((length) => new Float64Array(length));
const updates = [];
let [count, ticks, version, idleAt] = [0, 0, live.version, performance.eventLoopUtilization()];

/** This thread's time on a core, in milliseconds, on Linux. */
function threadTime() {
  // It has the kernel bring the figure up to date.
  process.cpuUsage();
  return Number.parseInt(readFileSync('/proc/thread-self/schedstat', 'utf8'), 10) / 1e6;
}
let workedUntil = threadTime();

// The loop's busy time since the last tick is the longest that anything else can have held it.
const timer = setInterval(() => {
  turns[ticks] = performance.eventLoopUtilization(idleAt).active;
  work[ticks++] = threadTime() - workedUntil;
  for (let call = 0; call < PREDICTIONS_A_TICK; call++, count++) {
    const started = performance.now();
    live.predict(rows[count % rows.length]);
    predictions[count] = performance.now() - started;
  }
  if (live.version !== version) updates.push({ version: (version = live.version), at: Date.now(), age: live.age });
  [workedUntil, idleAt] = [threadTime(), performance.eventLoopUtilization()];
}, 1);

setTimeout(() => {
  [count, ticks] = [0, 0];
  console.log('ready');
}, WARM_UP_MS);
await once(process.stdin.resume(), 'end');
clearInterval(timer);
await live.close();
const bytes = live.snapshot().length;
console.log(
  JSON.stringify({
    bytes,
    updates,
    predictions: [...predictions.subarray(0, count)],
    turns: [...turns.subarray(0, ticks)],
    work: [...work.subarray(0, ticks)],
  }),
);

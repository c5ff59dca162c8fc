// A service that predicts on each tick of a 1 ms timer. It reports when its standard input ends.
import { once } from 'node:events';
import { followModel } from 'hrvfl/kafka';

const WARM_UP_MS = 2000;
const PREDICTIONS_A_TICK = 5;

const { rows, ...app } = JSON.parse(process.argv[2]);
const live = await followModel(app);
const [predictions, turns] = [new Float64Array(500_000), new Float64Array(100_000)];
const updates = [];
let [count, ticks, version, idleAt] = [0, 0, live.version, performance.eventLoopUtilization()];

// The loop's busy time since the last tick is the longest that anything else can have held it.
const timer = setInterval(() => {
  turns[ticks++] = performance.eventLoopUtilization(idleAt).active;
  for (let call = 0; call < PREDICTIONS_A_TICK; call++, count++) {
    const started = performance.now();
    live.predict(rows[count % rows.length]);
    predictions[count] = performance.now() - started;
  }
  if (live.version !== version) updates.push({ version: (version = live.version), at: Date.now(), age: live.age });
  idleAt = performance.eventLoopUtilization();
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
  }),
);

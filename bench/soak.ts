// Ten million noisy, drifting events with an id and a counter in each: memory, speed and accuracy must stay level.
import { OnlineClassifier } from 'hrvfl';
import { evenNoise, recurring, syntheticStream } from 'hrvfl/stream';
import { percent, rounded, table } from './table.ts';

const EVENTS = 10_000_000;
const REPORT_EVERY = 2_000_000;
const megabytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(1);

const model = new OnlineClassifier();
const stream = evenNoise(syntheticStream({ rows: EVENTS, inputs: 20, drift: recurring(500_000) }), { rate: 0.2 });
const rows = [];
let start = performance.now();
let correct = 0;
let nonFinite = 0;
for (const { id, features, label, truth } of stream) {
  const { prediction, suspicion } = model.learn(Object.assign(features, { counter: id, id: `e${id}` }), label);
  correct += Number(prediction.label === truth);
  // One weight that is not finite would make every later probability NaN.
  nonFinite += Number(!Number.isFinite(prediction.confidence + suspicion));
  if (model.version % REPORT_EVERY !== 0) continue;
  const rate = rounded(REPORT_EVERY / ((performance.now() - start) / 1000));
  const sizes = [process.memoryUsage().rss, model.snapshot().length].map(megabytes);
  rows.push([rounded(model.version), rate, ...sizes, percent(correct / REPORT_EVERY), model.stats().drifts, nonFinite]);
  correct = 0;
  start = performance.now();
}
console.log(
  table(
    ['events', 'events/s, with generating', 'process MB', 'snapshot MB', 'accuracy', 'drifts', 'not finite'],
    rows,
    0,
  ),
);

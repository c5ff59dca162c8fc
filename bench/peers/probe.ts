// Measures single calls and memory in a process of its own, where no other benchmark's garbage is collected.
import { OnlineClassifier } from 'hrvfl';
import { quantile } from '../table.ts';
import { asParsed, numberRows } from './generated.ts';

export interface Probe {
  predictP99Microseconds: number;
  longestLearnMilliseconds: number;
  modelMegabytes: number;
}

const CALLS = 500_000;
const MODELS = 10;
const examples = asParsed(numberRows(10_000));

function millisecondsOfEachCall(call: (example: (typeof examples)[number]) => unknown): Float64Array {
  const milliseconds = new Float64Array(CALLS);
  for (let index = 0; index < CALLS; index++) {
    const example = examples[index % examples.length];
    const start = performance.now();
    call(example);
    milliseconds[index] = performance.now() - start;
  }
  return milliseconds;
}

function bytesInUse(): number {
  if (!globalThis.gc) throw new Error('Run this with --expose-gc');
  // Buffers that one collection finds dead are counted as free only after the next.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

const model = new OnlineClassifier();
const learning = millisecondsOfEachCall(({ features, label }) => model.learn(features, label));
const predicting = millisecondsOfEachCall(({ features }) => model.predict(features));

const before = bytesInUse();
const models = Array.from({ length: MODELS }, () => new OnlineClassifier());
for (const held of models) for (const { features, label } of examples) held.learn(features, label);
const modelMegabytes = (bytesInUse() - before) / models.length / 1e6;

const probe: Probe = {
  predictP99Microseconds: 1000 * quantile(predicting, 0.99),
  longestLearnMilliseconds: quantile(learning, 1),
  modelMegabytes,
};
console.log(JSON.stringify(probe));

// What metrics cost: npx tsx bench/metrics.ts
import { cpus } from 'node:os';
import { OnlineClassifier } from 'hrvfl';
import { registerMetrics } from 'hrvfl/prometheus';
import { learnOnline } from 'hrvfl/rxjs';
import { syntheticStream } from 'hrvfl/stream';
import { Registry } from 'prom-client';
import { from } from 'rxjs';
import { median, percent, quantile, rounded, table } from './table.ts';

const [INPUTS, ROWS, PAIRS, SLICE_MS] = [20, 500, 15, 60];

function workloads(classes: number): Record<string, (model: OnlineClassifier) => void> {
  const examples = [...syntheticStream({ rows: ROWS, inputs: INPUTS, classes })];
  const values = Float64Array.from(examples.flatMap(({ features }) => Object.values(features)));
  const labels = examples.map(({ label }) => label);
  return {
    learn: (model) => examples.forEach(({ features, label }) => model.learn(features, label)),
    learnOnline: (model) => from(examples).pipe(learnOnline(model)).subscribe(),
    learnMany: (model) => model.learnMany(values, labels),
  };
}

/** Rows a second over one slice of time, which ends with a scrape if the model is watched. */
async function slice(model: OnlineClassifier, work: (model: OnlineClassifier) => void, watched: boolean) {
  const registry = new Registry();
  const remove = watched ? registerMetrics(model, { registry }) : undefined;
  const start = performance.now();
  let rows = 0;
  for (; performance.now() - start < SLICE_MS; rows += ROWS) work(model);
  const scrapeStart = performance.now();
  if (watched) await registry.metrics();
  const end = performance.now();
  remove?.();
  return { rate: (1000 * rows) / (end - start), scrapeMs: end - scrapeStart };
}

const cases = [
  ...Object.entries(workloads(2)).map((entry) => [2, ...entry] as const),
  [100, 'learn', workloads(100).learn] as const,
];
const lines = [];
for (const [classes, name, work] of cases) {
  const model = new OnlineClassifier();
  for (let warm = 0; warm < 4; warm++) await slice(model, work, true);
  const pairs = [];
  for (let pair = 0; pair < PAIRS; pair++) {
    const watchedFirst = pair % 2 === 0;
    const [first, second] = [await slice(model, work, watchedFirst), await slice(model, work, !watchedFirst)];
    pairs.push(watchedFirst ? { watched: first, bare: second } : { watched: second, bare: first });
  }
  const costs = pairs.map(({ watched, bare }) => 1 - watched.rate / bare.rate);
  lines.push([
    `\`${name}\``,
    classes,
    rounded(median(pairs.map(({ bare }) => bare.rate))),
    `${percent(median(costs))} (${percent(quantile(costs, 0.25))} to ${percent(quantile(costs, 0.75))})`,
    median(pairs.map(({ watched }) => watched.scrapeMs)).toFixed(2),
  ]);
}
console.log(table(['Interface', 'Classes', 'Rows/s without metrics', 'Cost, % (quartiles)', 'One scrape, ms'], lines));
console.log(`\n${cpus()[0].model.trim()}, Node ${process.versions.node}.`);

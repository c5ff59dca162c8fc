// From an event's creation until a read-committed consumer has its prediction. Usage: npm run build && npx tsx bench/kafka-latency.ts [seconds]
import { setTimeout as sleep } from 'node:timers/promises';
import { fromKafka, toKafka } from 'hrvfl/kafka';
import { interval, lastValueFrom, map, mergeMap, take, takeWhile } from 'rxjs';
import { STATE_DIR } from '../scripts/broker/state-dir.ts';
import { startWorker } from '../test/kafka/support/worker.ts';
import { newTopic, records, uniqueName, withBrokers } from './kafka/setting.ts';
import { quantile, table } from './table.ts';

const RATE = 5000;
const SECONDS = Number(process.argv[2] ?? 20);
/** A new model's scorers wait for its first examples, and the compilers are still at work. */
const WARM_UP_SECONDS = 5;
const EVENTS = RATE * (WARM_UP_SECONDS + SECONDS);

async function measure(brokers: string[], workers: number, late: boolean): Promise<Float64Array> {
  const [events, predictions] = [await newTopic(brokers, 'events'), await newTopic(brokers, 'out')];
  const labels = late ? await newTopic(brokers, 'labels') : undefined;
  const app = { brokers, app: uniqueName('app'), events, labels, predictions, stateDir: STATE_DIR };
  const processes = Array.from({ length: workers }, () => startWorker(app));
  const latencies = new Float64Array(EVENTS);
  let started = 0;
  // Counted from when the event was due, so a slow producer cannot hide a delay.
  const timed = map(({ key }: { key: Buffer | null }) => {
    const id = Number(String(key));
    latencies[id] = performance.now() - started - (1000 * id) / RATE;
  });
  const received = lastValueFrom(
    fromKafka({ brokers, groupId: uniqueName('watch'), topics: [predictions] }, timed).pipe(take(EVENTS)),
  );
  await Promise.all(processes.map((worker) => worker.logged('Started a task')));
  await sleep(1500);

  function feed(topic: string, record: (id: number) => string, delay: number): Promise<unknown> {
    let sent = 0;
    return lastValueFrom(
      interval(5).pipe(
        takeWhile(() => sent < EVENTS),
        mergeMap(() => {
          const due = Math.min(EVENTS, Math.floor(((performance.now() - started - delay) * RATE) / 1000));
          return Array.from({ length: due - sent }, () => ({ key: String(sent), value: record(sent++) }));
        }),
        toKafka({ brokers, topic }),
      ),
    );
  }
  started = performance.now();
  await Promise.all([
    received,
    feed(events, late ? records.unlabelled : records.labelled, 0),
    labels && feed(labels, records.label, 1000),
  ]);
  await Promise.all(processes.map((worker) => worker.end()));
  return latencies;
}

await withBrokers(async (brokers) => {
  const rows = [];
  for (const [workers, late] of [
    [1, false],
    [2, false],
    [1, true],
  ] as const) {
    const latencies = await measure(brokers, workers, late);
    const steady = [0.5, 0.99, 1].map((share) => quantile(latencies.subarray(RATE * WARM_UP_SECONDS), share));
    const figures = [...steady, quantile(latencies.subarray(0, RATE * WARM_UP_SECONDS), 0.99)].map(Math.round);
    rows.push([late ? 'a second late' : 'on the event', workers, ...figures]);
  }
  console.log(
    table(
      ['Labels', 'workers', 'median ms', 'p99 ms', 'worst ms', `p99 ms, first ${WARM_UP_SECONDS} s of a new app`],
      rows,
    ),
  );
});

// One worker's memory with many events waiting for labels, and how long it takes to resume with its disk and without.
// Usage: npm run build && npx tsx bench/kafka-pending.ts [events] [--only fill|resume|rebuild --app NAME]
// A million events need about 600 MB of temporary disk. With --only, KAFKA_BROKERS and the name carry an app from run to run.
import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { Connection } from '../connectors/kafka/client/connection.ts';
import { createTopic, offsetsAt, partitionsOf } from '../connectors/kafka/client/topics.ts';
import { sendRecords } from '../test/kafka/support/kafka.ts';
import { PARTITIONS, runner, uniqueName, withBrokers } from './kafka/setting.ts';
import { rounded, table } from './table.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string' }, app: { type: 'string', default: uniqueName('app') } },
});
const EVENTS = Number(positionals[0] ?? 20_000_000);
const EVENTS_A_SEND = 60_000;
const LABELS = 1000;
const { app, only } = values;
const [events, labels, stateDir] = [`${app}-events`, `${app}-labels`, join(tmpdir(), app)];

const eventOf = (id: number): string =>
  `{"id":"t${id}","features":{"amount":${id % 997},"hour":${id % 24},"shop":"s${id % 50}"}}`;

/** Brings the events topic up to its size. */
async function fill(brokers: string[]): Promise<void> {
  const ends = await Connection.with({ brokers }, undefined, async (connection) => {
    for (const name of [events, labels]) await createTopic(connection, { name, partitions: PARTITIONS, replicas: 1 });
    return offsetsAt(connection, 'end', await partitionsOf(connection, events));
  });
  for (let start = ends.reduce((sum, end) => sum + end); start < EVENTS; start += EVENTS_A_SEND) {
    const length = Math.min(EVENTS_A_SEND, EVENTS - start);
    await sendRecords(
      brokers,
      events,
      Array.from({ length }, (_, row) => ({ value: eventOf(start + row) })),
    );
  }
}

/** Runs a worker until it holds `pending` events and has learned `learned`. */
async function measure(name: string, brokers: string[], pending: number, learned: number): Promise<string[]> {
  const job = { brokers, app, events, labels, stateDir, predictions: `${app}-out`, pending, learned };
  const { stdout } = await promisify(execFile)(...runner('run-pending.js', job));
  const { seconds, peakBytes, bytes } = JSON.parse(stdout);
  return [name, rounded(pending), rounded(bytes / 1e6), rounded(peakBytes / 1e6), seconds.toFixed(1)];
}

/** Labels for events from all over the join, which shows that they are there. Each round takes other events. */
async function resume(name: string, brokers: string[], round: number): Promise<string[]> {
  const labelOf = (index: number): object => ({
    id: `t${Math.floor((index * EVENTS) / LABELS) + round}`,
    label: index % 2,
  });
  await sendRecords(
    brokers,
    labels,
    Array.from({ length: LABELS }, (_, index) => ({ value: JSON.stringify(labelOf(index)) })),
  );
  return measure(name, brokers, EVENTS - round * LABELS, LABELS);
}

await withBrokers(async (brokers) => {
  const isWanted = (stage: string): boolean => only === undefined || only === stage;
  const rows: string[][] = [];
  if (isWanted('fill')) rows.push(await fill(brokers).then(() => measure('taking the events in', brokers, EVENTS, 0)));
  if (isWanted('resume')) rows.push(await resume('resuming with its disk', brokers, 1));
  if (isWanted('rebuild')) {
    rmSync(stateDir, { recursive: true });
    rows.push(await resume('resuming without', brokers, 2));
    rmSync(stateDir, { recursive: true });
  }
  console.log(table(['One worker', 'events waiting', 'MB in the join', 'peak resident MB', 'seconds'], rows));
});

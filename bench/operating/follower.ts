import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { OnlineClassifier } from 'hrvfl';
import { runPipeline } from 'hrvfl/kafka';
import { type Example, loadCase } from '../cases.ts';
import { runner } from '../kafka/setting.ts';
import { numberRows } from '../peers/generated.ts';
import { quantile, table } from '../table.ts';
import { newApp, trickle } from './setting.ts';

const [SECONDS, LABELS_A_SECOND, MOST_LEARNED] = [15, 20, 30_000];

interface Report {
  bytes: number;
  updates: { version: number; at: number; age: number }[];
  predictions: number[];
  turns: number[];
  work: number[];
}

async function measure(brokers: string[], examples: Example[]): Promise<(string | number)[]> {
  const fresh = examples.slice(-SECONDS * LABELS_A_SECOND);
  const model = new OnlineClassifier();
  for (const { features, label } of examples.slice(0, -fresh.length).slice(0, MOST_LEARNED)) {
    model.learn(features, label, { late: true });
  }
  const bench = await newApp(brokers);
  const { send: _send, ...app } = bench;
  const pipeline = await runPipeline({ ...app, model });
  const rows = fresh.slice(0, 100).map(({ features }) => features);
  const child = spawn(...runner('../operating/run-follower.js', { ...app, rows }), {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  await lines.next();
  const sentAt = await trickle(bench, fresh, LABELS_A_SECOND);
  await sleep(2500);
  child.stdin.end();
  const { bytes, updates, predictions, turns, work }: Report = JSON.parse((await lines.next()).value);
  await pipeline.stop();

  const waits = sentAt.map(
    (at, index) => (updates.find(({ version }) => version > model.version + index)?.at ?? Infinity) - at,
  );
  return [
    (bytes / 1e6).toFixed(1),
    updates.length,
    ...[0.5, 0.99].map((share) => (1000 * quantile(predictions, share)).toFixed(1)),
    ...[work, turns].map((times) => quantile(times, 1).toFixed(1)),
    ...[updates.map(({ age }) => age), waits].map((times) => (Math.max(...times) / 1000).toFixed(2)),
  ];
}

export async function followerTable(brokers: string[], [folder, ...sets]: string[]): Promise<string> {
  const rows = [['20 numbers', ...(await measure(brokers, [...numberRows(MOST_LEARNED)]))]];
  for (const set of sets) rows.push([set, ...(await measure(brokers, loadCase(folder, set, { seed: 0 })))]);
  const header = ['Data', 'model, MB', 'updates', '`predict` p50, µs', 'p99', 'longest turn, CPU ms', 'by the clock'];
  return table([...header, 'most behind the learner, s', 'most behind a label, s'], rows);
}

import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { Connection } from '../../connectors/kafka/client/connection.ts';
import { Reader } from '../../connectors/kafka/client/reader.ts';
import { countPartitions, offsetAt, partitionsOf } from '../../connectors/kafka/client/topics.ts';
import { UpdateMaker } from '../../connectors/kafka/stored/model-log.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { until } from '../../test/kafka/support/kafka.ts';
import { numberRows } from '../peers/generated.ts';
import { rounded, table } from '../table.ts';
import { newApp, trickle } from './setting.ts';

const [LEARNED, SECONDS, LABELS_A_SECOND, HOUR] = [30_000, 44, 5, 3600];
const EXAMPLES = [...numberRows(LEARNED + HOUR * LABELS_A_SECOND)];
const OWN_TOPICS = ['model', 'history', 'examples', 'offsets', 'suspects', 'drift'];

function trained(model: OnlineClassifier): OnlineClassifier {
  for (const { features, label } of EXAMPLES.slice(0, LEARNED)) model.learn(features, label, { late: true });
  return model;
}

/** The keys and values that a release writes to all of its topics, counted as they come, before any compaction. */
async function written(brokers: string[], checkout: string): Promise<number> {
  const load = (path: string) => import(pathToFileURL(resolve(checkout, path)).href);
  const [release, { runPipeline }] = [await load('dist/src/index.js'), await load('dist/connectors/kafka/index.js')];
  const bench = await newApp(brokers);
  const { send: _send, ...app } = bench;
  const pipeline = await runPipeline({ ...app, model: trained(new release.OnlineClassifier()) });
  await until('a ready worker', () => pipeline.health().ready);
  return Connection.with({ brokers }, undefined, async (connection) => {
    const readers: Reader[] = [];
    for (const topic of [app.predictions, ...OWN_TOPICS.map((name) => `${app.app}.${name}`)]) {
      if ((await countPartitions(connection, topic)) === 0) continue;
      for (const place of await partitionsOf(connection, topic)) {
        readers.push(new Reader(connection, place, await offsetAt(connection, 'end', place), { fetchBytes: 2 ** 26 }));
      }
    }
    const state = { bytes: 0, isSending: true };
    const sending = trickle(bench, EXAMPLES.slice(LEARNED, LEARNED + SECONDS * LABELS_A_SECOND), LABELS_A_SECOND)
      .then(() => sleep(3000))
      .finally(() => (state.isSending = false));
    for (; state.isSending; await sleep(500)) {
      for (const reader of readers) {
        await reader.fill(0);
        for (const { key, value } of reader.take()) state.bytes += (key?.length ?? 0) + (value?.length ?? 0);
      }
    }
    await Promise.all([sending, pipeline.stop()]);
    return state.bytes;
  });
}

/** What a longer run adds: whole snapshots among the patches, and a checkpoint. It needs no broker. */
function modelBytesInAnHour(): number {
  const [model, maker] = [trained(new OnlineClassifier()), new UpdateMaker()];
  let bytes = 0;
  for (const [index, { features, label }] of EXAMPLES.slice(LEARNED).entries()) {
    model.learn(features, label, { late: true });
    if (index % LABELS_A_SECOND > 0) continue;
    for (const { length } of maker.next(model.snapshot({ trainer: false })).chunks) bytes += length;
  }
  return bytes + model.snapshot().length;
}

export async function bytesTable(brokers: string[], [older]: string[]): Promise<string> {
  const [before, now] = [await written(brokers, older), await written(brokers, '.')];
  const row = (name: string, bytes: number, seconds: number): string[] => [
    name,
    rounded(bytes / 1e6),
    rounded(bytes / seconds / 1000),
    `1/${Math.round(before / SECONDS / (bytes / seconds))}`,
  ];
  return table(
    ['Written', 'MB', 'KB/s', 'of 0.1.0'],
    [
      row(`0.1.0: all topics, ${SECONDS} s`, before, SECONDS),
      row(`now: all topics, ${SECONDS} s`, now, SECONDS),
      row('now: the model and its history, one hour', modelBytesInAnHour(), HOUR),
    ],
  );
}

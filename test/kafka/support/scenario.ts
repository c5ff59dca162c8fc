import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { exportModel } from '../../../connectors/kafka/index.ts';
import { OnlineClassifier } from '../../../src/index.ts';
import { spoilDisk } from './disks.ts';
import { javaConsume } from './java.ts';
import { newApp, readRecords, until } from './kafka.ts';
import { startTraffic } from './traffic.ts';
import { startWorker } from './worker.ts';

export const SESSION_TIMEOUT_MS = 3000;

/**
 * Runs real workers under steady traffic while `faults` does its worst, then has Java's read-committed consumer judge
 * the topics. It throws unless every event has one prediction and every label was learned once. With
 * `silenceAfter`, a time, events that get no label must be learned as class 0.
 */
export async function runScenario(
  brokers,
  { seed, rate = 300, workers: count = 2, partitions = 4, silenceAfter },
  faults,
) {
  const shape = { partitions, labelPartitions: 3 };
  const app = await newApp(brokers, shape);
  const silence = silenceAfter ? ['--default-label', '0', '--label-ttl', silenceAfter] : [];
  const everyone = [];
  const flags = ['--session-timeout', `${SESSION_TIMEOUT_MS}ms`, ...silence];
  // As if on two machines, so that a join task finds its file, an old one, one in use, or none.
  const anyDisk = () => join(app.stateDir, `${app.app}-${Math.floor(2 * random())}`);
  const addWorker = () => everyone[everyone.push(startWorker({ ...app, stateDir: anyDisk() }, flags)) - 1];
  const alive = () => everyone.filter(({ status }) => status === undefined);
  let state = seed;
  const random = () => (state = (state * 48_271 + 11) % 2_147_483_647) / 2_147_483_647;
  const scene = {
    app,
    alive,
    addWorker,
    random,
    spoilDisk: () => spoilDisk(anyDisk(), random),
    anyWorker: () => alive()[Math.floor(random() * alive().length)],
    wait: (least, most = least) => sleep(least + random() * (most - least)),
    /** The worker that holds the learner, once one does. */
    learner: () => until('a learner', () => alive().find((worker) => holds(worker, `${app.app}.examples[0]`))),
  };

  const traffic = await startTraffic(app, { ...shape, rate, seed });
  try {
    await Promise.all(Array.from({ length: count }, () => addWorker().logged('Started a task')));
    await faults(scene);
    const sent = await traffic.stop();
    if (silenceAfter)
      sent.labelled = sent.rows.map((row) => (row.id % 3 === 2 ? Object.assign(row, { label: 0 }) : row));
    if (alive().length === 0) addWorker();
    await drained(app, sent);
    await Promise.all(alive().map((worker) => worker.logged('Started')));
    await Promise.all(alive().map((worker) => worker.end()));
    for (const { status } of everyone) assert.ok([0, 'SIGKILL'].includes(status), `A worker exited with ${status}`);
    const restores = everyone.flatMap((worker) => worker.logs()).filter(({ message }) => message === 'Started a task');
    return {
      app,
      events: sent.rows.length,
      labels: sent.labelled.length,
      restores: restores.length,
      ...(await judge(app, sent)),
    };
  } catch (error) {
    for (const { pid, status, output } of everyone) console.error(`Worker ${pid} (${status}):\n${output.slice(-3000)}`);
    throw error;
  } finally {
    await Promise.all(alive().map((worker) => worker.end('SIGKILL')));
    await traffic.stop();
  }
}

function holds(worker, partition) {
  return worker
    .logs()
    .findLast(({ message }) => message === 'Joined the group')
    ?.partitions.includes(partition);
}

function drained({ brokers, app, predictions }, { rows, labelled, poison }) {
  const check = async () =>
    (await exportModel({ brokers, app })).version >= labelled.length &&
    (await readRecords(brokers, `${app}.dead-letters`)).length >= poison &&
    (await readRecords(brokers, predictions)).length >= rows.length;
  return until('the workers to catch up', () => check().catch(() => false), { interval: 500 });
}

async function judge({ brokers, app, predictions }, { rows, labelled, poison }) {
  const model = await exportModel({ brokers, app });
  const lines = await javaConsume(brokers, [predictions, `${app}.examples`, `${app}.suspects`, `${app}.dead-letters`]);
  // The console consumer does not name a line's topic.
  const [outputs, suspects, deadLetters] = ['prediction', 'suspicion', 'cause'].map((field) =>
    lines.filter((line) => line.startsWith('{') && field in JSON.parse(line)),
  );
  const sorted = (ids) => ids.toSorted((a, b) => a - b);
  const idsOf = (lines) => lines.map((line) => JSON.parse(line).id);
  assert.deepEqual(
    sorted(idsOf(outputs)),
    rows.map(({ id }) => id),
    'one prediction for each event',
  );

  // A parcel's lines start with an array whose fourth element is the id.
  const order = lines.filter((line) => line.startsWith('[')).map((line) => JSON.parse(line.split('\t')[0])[3]);
  assert.deepEqual(
    sorted(order),
    labelled.map(({ id }) => id),
    'one example for each label',
  );

  const twin = new OnlineClassifier();
  const doubted = order.filter(
    (id) => twin.learn(rows[id].features, rows[id].label, { late: true }).suspicion > 0.5 && twin.stats().canSuspect,
  );
  assert.ok(Buffer.from(model.snapshot()).equals(twin.snapshot()), 'the model is that of one pass over the examples');
  assert.deepEqual(idsOf(suspects), doubted, 'each suspect once');

  const places = deadLetters
    .map((line) => JSON.parse(line))
    .map(({ topic, partition, offset }) => `${topic} ${partition} ${offset}`);
  assert.deepEqual([places.length, new Set(places).size], [poison, poison], 'one dead letter for each poison record');
  return { poison };
}

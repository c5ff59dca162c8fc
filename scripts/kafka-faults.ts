// The long fault test: npx tsx scripts/kafka-faults.ts [--seed N] [--only one|three|silence|kills].
// Build first. It takes some minutes.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { javaConsume } from '../test/kafka/support/java.ts';
import { runScenario, SESSION_TIMEOUT_MS } from '../test/kafka/support/scenario.ts';
import { type Cluster, startCluster } from './broker/cluster.ts';
import { KAFKA_VERSION } from './broker/jars.ts';

const SILENCE_AFTER = '15s';

const { values } = parseArgs({ options: { seed: { type: 'string' }, only: { type: 'string' } } });
const seed = Number(values.seed ?? 1 + Math.floor(Math.random() * 1e6));

async function killWorker(scene): Promise<void> {
  await scene.wait(100, 1500);
  await scene.anyWorker().end('SIGKILL');
  const successor = scene.addWorker();
  // Otherwise the next blow falls during a start, a rebalance or a restore.
  if (scene.random() < 0.7) await successor.logged('Started a task');
}

async function freezeWorker(scene): Promise<void> {
  const worker = await scene.learner();
  await scene.wait(1000, 2000);
  worker.signal('SIGSTOP');
  await scene.wait(2 * SESSION_TIMEOUT_MS, 3 * SESSION_TIMEOUT_MS);
  worker.signal('SIGCONT');
}

async function joinAndLeave(scene): Promise<void> {
  await Promise.all([scene.addWorker(), ...scene.alive()].map((worker) => worker.logged('Joined the group')));
  assert.equal(await scene.anyWorker().end('SIGTERM'), 0);
}

async function oneBroker(cluster: Cluster, scene): Promise<string> {
  for (let round = 0; round < 3; round++) {
    for (let kills = 0; kills < 8; kills++) await killWorker(scene);
    await freezeWorker(scene);
    await joinAndLeave(scene);
  }
  await cluster.freeze(0, 35_000);
  await scene.wait(5000, 6000);
  await cluster.kill(0);
  await cluster.revive(0);
  await scene.wait(5000);
  return '24 kill -9, 3 freezes, 3 joins and leaves, the broker stalled for 35 s, then killed';
}

/** Each broker leads some partitions and coordinates some transactions, so every kind of leader dies in turn. */
async function threeBrokers(cluster: Cluster, scene): Promise<string> {
  for (const node of [0, 1, 2]) {
    await scene.wait(3000, 4000);
    await cluster.kill(node);
    await scene.wait(15_000, 16_000);
    for (let kills = 0; kills < 2; kills++) await killWorker(scene);
    await cluster.revive(node);
    await scene.wait(8000);
  }
  return 'each broker killed in turn, 6 kill -9';
}

/** Events mature while their join tasks are killed and moved, and lose their files. */
async function withDefaultLabel(_cluster: Cluster, scene): Promise<string> {
  for (let round = 0; round < 3; round++) {
    for (let kills = 0; kills < 6; kills++) {
      await killWorker(scene);
      if (kills % 2 === 0) scene.spoilDisk();
    }
    await freezeWorker(scene);
    await joinAndLeave(scene);
  }
  return `a default label after ${SILENCE_AFTER}; 18 kill -9, 9 disks lost or damaged, 3 freezes, 3 joins and leaves`;
}

/** Two at a time, so that they share the wait for the group to notice. */
async function manyKills(_cluster: Cluster, scene): Promise<string> {
  for (let round = 0; round < 100; round++) {
    await scene.anyWorker().end('SIGKILL');
    if (round % 4 === 0) scene.spoilDisk();
    scene.addWorker();
    await killWorker(scene);
  }
  return `a default label after ${SILENCE_AFTER}; 200 kill -9, 25 disks lost or damaged`;
}

console.log(`Kafka ${KAFKA_VERSION}, seed ${seed}\n`);
console.log('| brokers | faults | events | labels | poison records | task starts | aborted predictions | verdict |');
console.log('| ---: | --- | ---: | ---: | ---: | ---: | ---: | --- |');
for (const [name, nodes, faults, settings] of [
  ['one', 1, oneBroker, {}],
  ['three', 3, threeBrokers, {}],
  ['silence', 1, withDefaultLabel, { silenceAfter: SILENCE_AFTER }],
  ['kills', 1, manyKills, { silenceAfter: SILENCE_AFTER, rate: 200, partitions: 3 }],
] as const) {
  if (values.only !== undefined && values.only !== name) continue;
  const cluster = await startCluster({ nodes });
  try {
    let done = '';
    const options = { seed, rate: 1000, workers: 3, partitions: 6, ...settings };
    const result = await runScenario(
      cluster.brokers,
      options,
      async (scene) => void (done = await faults(cluster, scene)),
    );
    const written = await javaConsume(cluster.brokers, [result.app.predictions], 'read_uncommitted');
    const figures = [result.events, result.labels, result.poison, result.restores, written.length - result.events];
    console.log(`| ${nodes} | ${done} | ${figures.map((n) => n.toLocaleString('en')).join(' | ')} | exactly once |`);
  } finally {
    await cluster.stop();
  }
}

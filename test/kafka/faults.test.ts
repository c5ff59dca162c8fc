import { map, pipe } from 'rxjs';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { fromKafka, toKafka } from '../../connectors/kafka/index.ts';
import { startCluster } from '../../scripts/broker/cluster.ts';
import { createTopics, describeKafka } from './support/broker.ts';
import { readRecords, until } from './support/kafka.ts';
import { runScenario, SESSION_TIMEOUT_MS } from './support/scenario.ts';

// A short, seeded set. `npx tsx scripts/kafka-faults.ts` runs the long one.
describeKafka('exactly once, with real processes and poison records throughout', { timeout: 400_000 }, () => {
  let cluster;
  beforeAll(async () => void (cluster = await startCluster()), 300_000);
  afterAll(() => cluster?.stop());

  it('holds through kill -9, and workers that join and leave', async () => {
    const { restores } = await runScenario(cluster.brokers, { seed: 1 }, async (scene) => {
      for (let kills = 0; kills < 4; kills++) {
        await scene.wait(200, 1200);
        await (kills % 2 === 0 ? await scene.learner() : scene.anyWorker()).end('SIGKILL');
        await scene.addWorker().logged('Started a task');
      }
      await scene.addWorker().logged('Started a task');
      expect(await (await scene.learner()).end('SIGTERM')).toBe(0);
      await scene.wait(1000);
    });
    expect(restores).toBeGreaterThan(12);
  });

  it('holds when the learner is frozen past its timeout and woken, and predictions go on meanwhile', async () => {
    await runScenario(cluster.brokers, { seed: 2 }, async (scene) => {
      await scene.wait(2000, 2500);
      const frozen = await scene.learner();
      const other = scene.alive().find((worker) => worker !== frozen);
      const predictions = async () => (await readRecords(cluster.brokers, scene.app.predictions)).length;
      const takeovers = () => other.logs().filter(({ task, offset }) => task === 'learn' && offset >= 0).length;
      const [scored, before] = [await predictions(), takeovers()];
      frozen.signal('SIGSTOP');
      await until('the other worker to take the learner over', () => takeovers() > before);
      await until('more predictions', async () => (await predictions()) > scored + 300, { interval: 300 });
      frozen.signal('SIGCONT');
      await frozen.logged('The group gave up on this worker; joining again');
      await scene.wait(1500);
    });
  });

  it('holds through a stalled broker and a restarted one, with no worker lost, as does a copy through the operators', async () => {
    const { brokers } = cluster;
    await createTopics(brokers, { copy: 2 });
    const { app } = await runScenario(brokers, { seed: 3 }, async (scene) => {
      const copy = pipe(
        map(({ partition, offset }) => ({ value: `${partition} ${offset}` })),
        toKafka({ brokers, topic: 'copy' }),
      );
      const copying = fromKafka({ brokers, groupId: 'copy', topics: [scene.app.events] }, copy).subscribe();
      onTestFinished(() => copying.unsubscribe());
      await until('the copy to begin', async () => (await readRecords(brokers, 'copy')).length > 0);
      await scene.wait(1000, 1500);
      await cluster.freeze(0, SESSION_TIMEOUT_MS + 1000);
      await scene.wait(2000, 2500);
      await cluster.kill(0);
      await cluster.revive(0);
      await scene.wait(2000);
      expect(scene.alive()).toHaveLength(2);
    });
    const places = (await readRecords(brokers, app.events)).map(({ partition, offset }) => `${partition} ${offset}`);
    await until('a whole copy', async () => {
      const copied = new Set((await readRecords(brokers, 'copy')).map(({ value }) => String(value)));
      return places.every((place) => copied.has(place));
    });
  });
});

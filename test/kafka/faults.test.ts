import { map, pipe } from 'rxjs';
import { afterAll, it } from 'vitest';
import { Connection } from '../../connectors/kafka/client/connection.ts';
import { offsetAt } from '../../connectors/kafka/client/topics.ts';
import { Transactor } from '../../connectors/kafka/client/transactor.ts';
import { followModel, fromKafka, toKafka } from '../../connectors/kafka/index.ts';
import { startCluster } from '../../scripts/broker/cluster.ts';
import { createTopics, describeKafka, useBrokers } from './support/broker.ts';
import { readRecords, uniqueName, until } from './support/kafka.ts';
import { runScenario, SESSION_TIMEOUT_MS } from './support/scenario.ts';
import { killWorkers } from './support/worker.ts';

// A short, seeded set. `npx tsx scripts/kafka-faults.ts` runs the long one.
describeKafka(
  'exactly once, with real processes and poison records throughout',
  { timeout: 300_000, concurrent: true },
  () => {
    const shared = useBrokers();
    afterAll(killWorkers);

    it("fences the last writer, and repeats its ending on every partition, in case Kafka's marker went missing", async ({
      expect,
    }) => {
      const [brokers, topic] = [shared, uniqueName('fenced')];
      await createTopics(brokers, { [topic]: 2 });
      const places = [0, 1].map((partition) => ({ topic, partition }));
      const write = (transactor, value) => transactor.commit([{ ...places[0], records: [{ value }] }]);
      await Connection.with({ brokers }, undefined, async (connection) => {
        const zombie = await Transactor.fence(connection, topic, places);
        await write(zombie, 'first');
        const successor = await Transactor.fence(connection, topic, places);
        await expect(write(zombie, 'stale')).rejects.toThrow(/INVALID_PRODUCER_EPOCH/);
        await write(successor, 'second');
        expect(await offsetAt(connection, 'end', places[1])).toBe(1);
        await until('the last marker', async () => (await offsetAt(connection, 'committed', places[0])) === 5);
      });
      expect((await readRecords(brokers, topic)).map(({ value }) => String(value))).toEqual(['first', 'second']);
    });

    it('holds with a default label through kill -9, spoiled disks, and workers that join and leave', async ({
      expect,
    }) => {
      const { restores } = await runScenario(shared, { seed: 1, partitions: 3, silenceAfter: '20s' }, async (scene) => {
        for (let kills = 0; kills < 3; kills++) {
          await scene.wait(200, 1200);
          await (kills % 2 === 0 ? await scene.learner() : scene.anyWorker()).end('SIGKILL');
          scene.spoilDisk();
          await scene.addWorker().logged('Started a task');
        }
        await scene.addWorker().logged('Started a task');
        expect(await (await scene.learner()).end('SIGTERM')).toBe(0);
        await scene.wait(1000);
      });
      expect(restores).toBeGreaterThan(12);
    });

    it('holds when the learner is frozen past its timeout and woken, and predictions go on meanwhile', async () => {
      await runScenario(shared, { seed: 2, partitions: 2 }, async (scene) => {
        await scene.wait(2000, 2500);
        const frozen = await scene.learner();
        const other = scene.alive().find((worker) => worker !== frozen);
        const predictions = async () => (await readRecords(shared, scene.app.predictions)).length;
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

    it('holds through a stalled broker and a restarted one, with no worker lost, as do a follower and a copy through the operators', async ({
      expect,
      onTestFinished,
    }) => {
      const cluster = await startCluster();
      onTestFinished(() => cluster.stop());
      const { brokers } = cluster;
      await createTopics(brokers, { copy: 2 });
      const { app } = await runScenario(brokers, { seed: 3, partitions: 2 }, async (scene) => {
        const copy = pipe(
          map(({ partition, offset }) => ({ value: `${partition} ${offset}` })),
          toKafka({ brokers, topic: 'copy' }),
        );
        const copying = fromKafka({ brokers, groupId: 'copy', topics: [scene.app.events] }, copy).subscribe();
        onTestFinished(() => copying.unsubscribe());
        await until('the copy to begin', async () => (await readRecords(brokers, 'copy')).length > 0);
        const live = await followModel({ brokers, app: scene.app.app });
        onTestFinished(() => live.close());
        await scene.wait(1000, 1500);
        await cluster.freeze(0, SESSION_TIMEOUT_MS + 1000);
        await scene.wait(2000, 2500);
        await cluster.kill(0);
        await until('the follower to notice', () => !live.isCurrent);
        const { modelVersion } = live.predict({});
        await cluster.revive(0);
        await until('the follower to catch up', () => live.isCurrent && live.version > modelVersion);
        expect(scene.alive()).toHaveLength(2);
      });
      const places = (await readRecords(brokers, app.events)).map(({ partition, offset }) => `${partition} ${offset}`);
      await until('a whole copy', async () => {
        const copied = new Set((await readRecords(brokers, 'copy')).map(({ value }) => String(value)));
        return places.every((place) => copied.has(place));
      });
    });
  },
);

import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { networkInterfaces, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { from, lastValueFrom } from 'rxjs';
import { afterAll, beforeAll, describe } from 'vitest';
import { Connection } from '../../connectors/kafka/client/connection.ts';
import { exchange } from '../../connectors/kafka/client/fields.ts';
import { produce } from '../../connectors/kafka/client/produce.ts';
import { Reader } from '../../connectors/kafka/client/reader.ts';
import { countPartitions, createTopic, describeTopic, offsetAt } from '../../connectors/kafka/client/topics.ts';
import { Transactor } from '../../connectors/kafka/client/transactor.ts';
import { exportModel, toKafka } from '../../connectors/kafka/index.ts';
import { freePorts, startCluster } from '../../scripts/broker/cluster.ts';
import { KAFKA_VERSION, kafkaClassPath } from '../../scripts/broker/jars.ts';
import { createTopics, describeKafka } from './support/broker.ts';
import { it } from './support/fixtures.ts';
import { javaJoinGroup } from './support/java.ts';
import { newApp, readJson, readRecords, sendJson, uniqueName, until, withKafkajs } from './support/kafka.ts';
import { killWorkers, startWorker } from './support/worker.ts';

const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);
const events = (length, first = 0) =>
  range(length, first).map((id) => ({ id, features: { x: id % 2 }, label: id % 2 }));
const hasIpv6 = Object.values(networkInterfaces()).some((list) => list.some(({ address }) => address === '::1'));
const hasJavac = Boolean(process.env.CI) || spawnSync('javac', ['-version']).status === 0;
const SASL_AUTHENTICATE = 36;
const FETCH = 1;

// Every test here runs beside a topic whose only replica is offline.
describeKafka('troubles in the cluster', { concurrent: true }, () => {
  const folder = mkdtempSync(join(tmpdir(), 'hrvfl-test-'));
  const servers = [];
  let cluster, brokers, ports;

  beforeAll(async () => {
    const policy = fileURLToPath(new URL('support/HostedPolicy.java', import.meta.url));
    if (hasJavac) execFileSync('javac', ['-proc:none', '-cp', await kafkaClassPath(), '-d', folder, policy]);
    const [sasl, saslProxy, plain, plainProxy, ipv6] = await freePorts(5);
    ports = { sasl, saslProxy, plain, plainProxy, ipv6 };
    const more = (saslPort, plainPort) =>
      `,SASL_PLAINTEXT://127.0.0.1:${saslPort},PROXIED://127.0.0.1:${plainPort}${hasIpv6 ? `,SIX://[::1]:${ipv6}` : ''}`;
    cluster = await startCluster({
      spareBroker: true,
      classPath: folder,
      configure: (defaults) => ({
        listeners: defaults.listeners + more(sasl, plain),
        'advertised.listeners': defaults['advertised.listeners'] + more(saslProxy, plainProxy),
        'listener.security.protocol.map': `${defaults['listener.security.protocol.map']},SASL_PLAINTEXT:SASL_PLAINTEXT,PROXIED:PLAINTEXT,SIX:PLAINTEXT`,
        'sasl.enabled.mechanisms': 'PLAIN',
        'listener.name.sasl_plaintext.plain.sasl.jaas.config':
          'org.apache.kafka.common.security.plain.PlainLoginModule required user_ada="secret";',
        ...(hasJavac && { 'create.topic.policy.class.name': 'HostedPolicy' }),
        'transaction.max.timeout.ms': 300_000,
      }),
    });
    brokers = cluster.brokers.slice(0, 1);
    const replicaAssignment = [0, 1].map((partition) => ({ partition, replicas: [partition] }));
    const topics = [{ topic: 'half-offline', replicaAssignment }];
    await withKafkajs(brokers, 'admin', (admin) => admin.createTopics({ topics, waitForLeaders: false }));
    await cluster.kill(1, 'SIGTERM');
    await until('a partition without a leader', async () => {
      const { partitions } = await connected((c) => c.query('look', () => c.lookUp('half-offline')));
      return partitions[1]?.leader === -1;
    });
  }, 300_000);

  afterAll(async () => {
    killWorkers();
    for (const server of servers) server.close();
    await cluster?.stop();
    rmSync(folder, { recursive: true });
  });

  const connected = (work) => Connection.with({ brokers }, undefined, work);

  /** An app that has learned ten events, and whose group holds its offsets. */
  async function usedApp(start, shape) {
    const app = await newApp(brokers, shape);
    await sendJson(brokers, app.events, events(10));
    if (app.labels) await sendJson(brokers, app.labels, [{ id: 'early', label: 1 }]);
    const pipeline = await start(app);
    await until(
      'ten examples',
      () => pipeline.stats().learned === 10 && (!app.labels || pipeline.stats().labels === 11),
    );
    await pipeline.stop();
    return app;
  }

  async function deleteTopic(topic) {
    await connected(async (connection) =>
      (await connection.controller()).deleteTopics({ topics: [topic], timeout: 30_000 }),
    );
    await until('the topic to go', async () => (await connected((c) => countPartitions(c, topic))) === 0);
  }

  async function remake(topic, config) {
    await deleteTopic(topic);
    await createTopics(brokers, { [topic]: 1 }, config);
  }

  /** Passes a listener's traffic on, but breaks the first few connections on which a request with this key is sent. */
  async function cuttingProxy(port, target, apiKey, cuts) {
    const proxy = { cuts };
    const server = createServer((client) => {
      const broker = connect(target, '127.0.0.1');
      const cut = () => [client, broker].forEach((socket) => socket.destroy());
      for (const socket of [client, broker]) socket.on('error', cut).on('close', cut);
      broker.pipe(client);
      client.on('data', (bytes) => {
        if (proxy.cuts === 0 || bytes.length < 6 || bytes.readInt16BE(4) !== apiKey) return void broker.write(bytes);
        proxy.cuts--;
        cut();
      });
    });
    servers.push(server);
    await once(server.listen(port, '127.0.0.1'), 'listening');
    return proxy;
  }

  describe('nothing is skipped or repeated in silence', () => {
    it('refuses an events topic that was made anew and filled past the saved offset', async ({ expect, start }) => {
      const app = await usedApp(start);
      await remake(app.events);
      await sendJson(brokers, app.events, events(30));
      await expect(start(app).then(({ done }) => done)).rejects.toThrow(`"${app.events}" was deleted and made anew`);
      expect(await readRecords(brokers, app.predictions)).toHaveLength(10);
    });

    it('notices that between two fetches too', async ({ expect }) => {
      const { events: topic } = await newApp(brokers);
      await sendJson(brokers, topic, range(2));
      await connected(async (connection) => {
        const reader = new Reader(connection, { topic, partition: 0 }, 0);
        await reader.fill();
        expect(reader.take()).toHaveLength(2);
        await remake(topic);
        await sendJson(brokers, topic, range(5));
        await expect(reader.fill()).rejects.toThrow('was deleted and made anew');
      });
    });

    it('stops when the labels topic is made anew under a running app', async ({ expect, start }) => {
      const app = await usedApp(start, { labelPartitions: 1 });
      const pipeline = await start(app);
      await until('a ready worker', () => pipeline.health().ready);
      await remake(app.labels);
      await expect(pipeline.done).rejects.toThrow(
        new RegExp(`"${app.labels}" (was deleted and made anew|does not exist)`),
      );
    });

    it.for(['offsets', 'model', 'join-state', 'label-offsets'])(
      'refuses an app whose APP.%s is gone, or empty',
      async (name, { expect, start }) => {
        const app = await usedApp(start, { labelPartitions: 1 });
        const topic = `${app.app}.${name}`;
        await deleteTopic(topic);
        await expect(start(app)).rejects.toThrow(`"${topic}" was deleted`);
        await createTopics(brokers, { [topic]: 1 }, { 'cleanup.policy': 'compact' });
        await expect(start(app).then(({ done }) => done)).rejects.toThrow(`"${topic}" has lost the record`);
        expect(await readRecords(brokers, app.predictions)).toHaveLength(10);
      },
    );

    it('fails when examples were deleted before the learner read them', async ({ expect, start }) => {
      const app = await usedApp(start);
      const place = { topic: `${app.app}.examples`, partition: 0 };
      await sendJson(brokers, place.topic, range(3));
      await connected(async (connection) => {
        const offset = await offsetAt(connection, 'end', place);
        const topics = [{ topic: place.topic, partitions: [{ partition: 0, offset: String(offset) }] }];
        await (await connection.leader(place)).deleteRecords({ topics });
      });
      await expect(start(app).then(({ done }) => done)).rejects.toThrow(
        /of .*examples\[0\] were deleted before they were read/,
      );
    });
  });

  describe('what is stuck shows', () => {
    it('keeps the lag of a task that keeps failing, and is not ready until the task gets on', async ({
      expect,
      start,
    }) => {
      const app = await newApp(brokers);
      let isDown = true;
      const decodeEvent = ({ value }) => {
        if (isDown) throw Object.assign(new Error('refused'), { code: 'ECONNREFUSED' });
        return JSON.parse(value);
      };
      const pipeline = await start({ ...app, codec: { decodeEvent } });
      await sendJson(brokers, app.events, events(25));
      await until('the lag', () => pipeline.stats().lag.some(({ topic, lag }) => topic === app.events && lag === 25));
      await until('a fault', () => pipeline.stats().stuck.length > 0);
      const { restores } = pipeline.stats();
      await until('another start', () => {
        expect(pipeline.stats()).toMatchObject({
          ready: false,
          stuck: [{ task: 'score-0', cause: expect.stringMatching(/refused/) }],
        });
        return pipeline.stats().restores > restores;
      });
      isDown = false;
      await until('recovery', () => pipeline.health().ready && pipeline.stats().events === 25);
    });

    it('reports a hook that never answers, stops in spite of it, and takes ENOENT for no outage', async ({
      expect,
    }) => {
      const app = await newApp(brokers);
      const codec = join(folder, 'hanging.mjs');
      writeFileSync(
        codec,
        `import { readFileSync } from 'node:fs';
        export const decodeEvent = ({ offset }) =>
          offset === 0 ? readFileSync(${JSON.stringify(join(folder, 'missing'))}) : new Promise(() => setInterval(() => {}, 1000));`,
      );
      await sendJson(brokers, app.events, events(1));
      const worker = startWorker(app, ['--codec', codec, '--metrics-port', '0']);
      const { url } = await worker.logged('Serving metrics');
      await worker.logged('Wrote dead letters');
      await sendJson(brokers, app.events, events(3));
      await worker.logged('A task is stuck', { task: 'score-0', cause: 'A hook has not answered' });
      expect((await fetch(`${url}/readyz`)).ok).toBe(false);
      const metrics = await (await fetch(`${url}/metrics`)).text();
      expect(metrics).toMatch(/^hrvfl_kafka_ready\S* 0$/m);
      expect(metrics).toMatch(/^hrvfl_kafka_stuck_tasks\S* 1$/m);
      expect(await worker.end('SIGTERM')).toBe(0);
      expect(await readJson(brokers, `${app.app}.dead-letters`)).toMatchObject([
        { cause: expect.stringMatching(/ENOENT/) },
      ]);
    });

    it('works on under a produce quota, and says that it is throttled', async ({ expect, start }) => {
      const [app, clientId] = [await newApp(brokers), uniqueName('slow')];
      const rate = Buffer.alloc(8);
      rate.writeDoubleBE(100_000);
      const setQuota = (body) => {
        body.structures([clientId], () => {
          body.structures([clientId], () => body.string('client-id').string(clientId));
          body.structures([rate], () => body.string('producer_byte_rate').raw(rate).int8(0));
        });
        body.int8(0);
      };
      const api = { key: 49, name: 'AlterClientQuotas', version: 0 };
      await connected((c) =>
        c.request('set a quota', async () => exchange(await c.controller(), api, setQuota, () => {})),
      );
      await sendJson(
        brokers,
        app.events,
        events(300).map((event) => ({ ...event, features: { x: 'x'.repeat(5000) } })),
      );
      const pipeline = await start({ ...app, clientId });
      await until('every example', () => pipeline.stats().learned === 300);
      expect(pipeline.stats()).toMatchObject({ events: 300, throttledSeconds: expect.toSatisfy((time) => time > 0) });
      expect(pipeline.logs.map(({ message }) => message)).toContain("A broker's quota is throttling this client");
    });

    it('asks for as long a transaction as the cluster allows, once throttled', async ({ expect }) => {
      const place = { topic: (await newApp(brokers)).events, partition: 0 };
      await connected(async (connection) => {
        const transactor = await Transactor.fence(connection, place.topic, [place], { isThrottled: true });
        await transactor.commit([{ ...place, records: [{ value: '1' }] }]);
      });
      await until('the marker', async () => (await readRecords(brokers, place.topic)).length > 0);
      expect(await readJson(brokers, place.topic)).toEqual([1]);
    });

    it.skipIf(KAFKA_VERSION.startsWith('3.'))(
      "shares no group with the newer protocol's consumers",
      async ({ expect, start }) => {
        const [first, second] = [await newApp(brokers, { partitions: 2 }), await newApp(brokers)];
        const pipeline = await start(first);
        await until('a ready worker', () => pipeline.health().ready);
        const [latecomer, occupant] = await Promise.all(
          [first, second].map((app) => javaJoinGroup(brokers, app.app, app.events)),
        );
        try {
          await until('the latecomer to be refused', () => latecomer.errors.includes('custom assignor'));
          await sendJson(brokers, first.events, events(40));
          await until('every event', () => pipeline.stats().events === 40);
          await sendJson(brokers, second.events, events(1));
          await until('the occupant to read', () => occupant.output.includes('features'));
          await expect(start(second).then(({ done }) => done)).rejects.toThrow('is in use by another program');
        } finally {
          for (const consumer of [latecomer, occupant]) consumer.kill();
        }
      },
    );
  });

  describe('a refusal comes with its reason, or is worked around', () => {
    it.skipIf(!hasJavac)(
      'leaves out the settings that the cluster refuses, and keeps the rest',
      async ({ expect, start }) => {
        const app = { ...(await newApp(brokers)), app: uniqueName('hosted') };
        await sendJson(brokers, app.events, events(10));
        const pipeline = await start(app);
        await until('ten examples', () => pipeline.stats().learned === 10);
        expect((await exportModel(app)).version).toBe(10);
        const topic = `${app.app}.model`;
        expect(await connected((c) => describeTopic(c, topic))).toMatchObject({
          cleanupPolicy: 'compact',
          maxBytes: 2 ** 22,
        });
        expect(pipeline.logs.filter((entry) => entry.topic === topic)).toMatchObject([
          { without: ['segment.bytes', 'segment.ms'], cause: expect.stringMatching(/segment\.\w+ cannot be set here/) },
          { message: expect.stringMatching(/seldom compacted/) },
        ]);
      },
    );

    it.skipIf(!hasJavac)("passes on the broker's own words", async ({ expect, start }) => {
      const app = await newApp(brokers);
      await expect(start({ ...app, app: 'banned' })).rejects.toThrow(/"banned\.offsets".*Ask the platform team first/);
      const name = uniqueName();
      await connected(async (connection) => {
        await createTopic(connection, { name, partitions: 1, config: { 'cleanup.policy': 'compact' } });
        const keyless = produce(connection, [{ topic: name, partition: 0, records: [{ value: 'x' }] }]);
        await expect(keyless).rejects.toThrow(/Compacted topic cannot accept message without key/);
      });
    });

    it("splits a batch that is over a topic's limit, and writes each record once", async ({ expect }) => {
      const topic = uniqueName();
      await createTopics(brokers, { [topic]: 1 }, { 'max.message.bytes': '20000' });
      const messages = range(3000).map((index) => ({ value: { index, pad: 'x'.repeat(200) } }));
      await lastValueFrom(from(messages).pipe(toKafka({ brokers, topic })));
      expect((await readJson(brokers, topic)).map(({ index }) => index)).toEqual(range(3000));
    });
  });

  describe('the way to the cluster', () => {
    it('writes keyless messages to the partitions that have a leader', async ({ expect }) => {
      const topic = 'half-offline';
      await lastValueFrom(from(range(10).map((value) => ({ value }))).pipe(toKafka({ brokers, topic })));
      expect(await connected((connection) => offsetAt(connection, 'end', { topic, partition: 0 }))).toBe(10);
    });

    it('tries again when the connection drops during authentication', async ({ expect }) => {
      const proxy = await cuttingProxy(ports.saslProxy, ports.sasl, SASL_AUTHENTICATE, 3);
      const { events: topic } = await newApp(brokers);
      const sasl = Object.freeze({ mechanism: 'plain', username: 'ada', password: 'secret' });
      await lastValueFrom(
        from([{ value: 1 }]).pipe(toKafka({ brokers: [`127.0.0.1:${ports.saslProxy}`], sasl, topic })),
      );
      expect([proxy.cuts, await readJson(brokers, topic)]).toEqual([0, [1]]);
    });

    it('gets past a listed broker that is silent, and repeats a fetch whose socket broke', async ({ expect }) => {
      const proxy = await cuttingProxy(ports.plainProxy, ports.plain, FETCH, 2);
      const silent = createServer((socket) => socket.on('error', () => {}).resume());
      servers.push(silent);
      await once(silent.listen(0, '127.0.0.1'), 'listening');
      const { events: topic } = await newApp(brokers);
      await sendJson(brokers, topic, [1]);
      const listed = [...Array(3).fill(silent.address().port), ports.plainProxy].map((port) => `127.0.0.1:${port}`);
      expect([await readJson(listed, topic), proxy.cuts]).toEqual([[1], 0]);
    });

    it.skipIf(!hasIpv6)('takes an IPv6 address', async ({ expect }) => {
      const { events: topic } = await newApp(brokers);
      await lastValueFrom(from([{ value: 1 }]).pipe(toKafka({ brokers: [`[::1]:${ports.ipv6}`], topic })));
      expect(await readJson(brokers, topic)).toEqual([1]);
    });

    it('falls back to the requests of a broker without topic ids', async ({ expect }) => {
      const place = { topic: (await newApp(brokers)).events, partition: 0 };
      await connected(async (connection) => {
        const { versions } = await connection.query('connect', () => connection.controller());
        for (const [key, version] of Object.entries({ 0: 7, 1: 11, 3: 7 })) versions[key].maxVersion = version;
        await produce(connection, [{ ...place, records: [{ value: 'old' }] }]);
        const reader = new Reader(connection, place, 0);
        await reader.fill();
        expect([reader.topicId, String(reader.peek().value)]).toEqual([null, 'old']);
      });
    });
  });
});

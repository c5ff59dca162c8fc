import { setTimeout as sleep } from 'node:timers/promises';
import { exportModel, runPipeline } from '../../connectors/kafka/index.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { evenNoise, Scores, syntheticStream } from '../../src/stream/index.ts';
import { createTopics, describeKafka, useBrokers } from './support/broker.ts';
import { it } from './support/fixtures.ts';
import {
  newApp,
  readJson,
  readRecords,
  sendJson,
  sendJsonAt,
  sendRecords,
  until,
  withKafkajs,
} from './support/kafka.ts';

const noisyRows = (rows) => [...evenNoise(syntheticStream({ rows }), { rate: 0.2, classes: [0, 1] })];
const labelled = ({ id, features, label }) => ({ id, features, label });
const unlabelled = ({ id, features }) => ({ id, features });
const labelOf = ({ id, label }) => ({ id, label });
const sum = (pipelines, read) => pipelines.reduce((total, pipeline) => total + read(pipeline.stats()), 0);

describeKafka('runPipeline', { concurrent: true }, () => {
  const brokers = useBrokers();

  const serves = (pipeline, version) => until(`model ${version}`, () => pipeline.stats().served?.version === version);
  const sendAt = (...args) => sendJsonAt(brokers, ...args);

  it('scores a backlog on two workers nearly as well as one process does, and counts it once', async ({
    expect,
    start,
  }) => {
    const rows = noisyRows(24_000);
    const app = { ...(await newApp(brokers, { partitions: 6 })), modelOptions: {} };
    await sendRecords(
      brokers,
      app.events,
      rows.map((row) => ({ key: `k${row.id}`, value: JSON.stringify(labelled(row)) })),
    );
    const workers = await Promise.all([start(app), start(app)]);
    await Promise.all(workers.map((worker) => serves(worker, rows.length)));

    const outputs = (await readRecords(brokers, app.predictions)).map(({ key, value }) => ({
      key: String(key),
      ...JSON.parse(value),
    }));
    expect(outputs.map(({ id }) => id).sort((a, b) => a - b)).toEqual(rows.map(({ id }) => id));
    expect(outputs.filter(({ id, key }) => key !== `k${id}`)).toEqual([]);
    const model = new OnlineClassifier();
    const alone = rows.map(({ features, label, truth }) => model.learn(features, label).prediction.label === truth);
    const late = outputs.filter(({ id }) => id >= rows.length / 2);
    const accuracy = late.filter(({ id, prediction }) => prediction.label === rows[id].truth).length / late.length;
    expect(accuracy).toBeGreaterThan(alone.slice(rows.length / 2).filter(Boolean).length / late.length - 0.03);

    await until('ready workers', () => workers.every((worker) => worker.health().ready));
    expect(sum(workers, ({ roles }) => roles.partitions.length)).toBe(6);
    expect(sum(workers, ({ learner }) => learner?.examples ?? 0)).toBe(rows.length);
    await until('no lag', () => workers.every((worker) => worker.stats().lag.every(({ lag }) => lag === 0)));
    await Promise.all(workers.map((worker) => worker.stop()));
    expect(workers[0].health()).toEqual({ healthy: false, ready: false });
    // A commit whose answer is lost to a takeover goes uncounted, never twice.
    expect(sum(workers, ({ events }) => events)).toBeLessThanOrEqual(rows.length);
    const [{ partitions }] = await withKafkajs(brokers, 'admin', (admin) =>
      admin.fetchOffsets({ groupId: app.app, topics: [app.events] }),
    );
    expect(partitions.map(({ offset }) => offset)).toEqual(Array(6).fill('4000'));
  });

  it('reports totals that agree with its topics', async ({ expect, start }) => {
    const rows = noisyRows(6000).map((row) => (row.id < 3000 ? row : { ...row, label: 1 - row.label }));
    const app = { ...(await newApp(brokers)), modelOptions: {} };
    await sendJson(brokers, app.events, rows.map(labelled));
    const pipeline = await start(app);
    await serves(pipeline, rows.length);
    await pipeline.stop();
    const [outputs, suspects, drifts] = await Promise.all(
      [app.predictions, `${app.app}.suspects`, `${app.app}.drift`].map((topic) => readJson(brokers, topic)),
    );
    const count = (test) => outputs.filter(({ id, prediction }) => test(prediction.label, rows[id].label)).length;
    expect(pipeline.stats()).toMatchObject({
      events: 6000,
      labels: 6000,
      learned: 6000,
      suspects: suspects.length,
      drifts: drifts.length,
      abstentions: count((served) => served === null),
      predicted: { 1: count((served) => served === 1) },
      scores: {
        rows: 6000,
        correct: count((served, given) => served === given),
        hits: { 0: count((served, given) => served === 0 && given === 0) },
      },
    });
    const served = new Scores();
    for (const { id, prediction } of outputs) served.add(rows[id].label, prediction);
    const { sum, count: scored } = pipeline.stats().logLoss;
    expect(scored).toBe(outputs.filter(({ prediction }) => prediction.label !== null).length);
    expect(sum / scored).toBeCloseTo(served.summary().logLoss, 9);
    expect(drifts[0].examples).toBeGreaterThan(3000);
    const { id, label, suggested, offset, topic } = suspects[0];
    expect([label, suggested, offset, topic]).toEqual([rows[id].label, 1 - rows[id].label, id, app.events]);
  });

  it('joins a backlog larger than the join, in order of time, from topics that are not co-partitioned', async ({
    expect,
    start,
  }) => {
    const rows = noisyRows(12_000);
    const app = await newApp(brokers, { partitions: 3, labelPartitions: 2 });
    const epoch = Date.now() - 3_600_000;
    await sendAt(app.labels, rows.map(labelOf), ({ id }) => epoch + id + 200);
    await sendAt(app.events, rows.map(unlabelled), ({ id }) => epoch + id);
    const pipeline = await start({ ...app, join: { maxPending: 500 } });
    await serves(pipeline, rows.length);
    expect(pipeline.stats().join).toMatchObject({
      matched: rows.length,
      evicted: 0,
      early: 0,
      delay: { sum: expect.closeTo(0.2 * rows.length) },
    });
    const outputs = await readJson(brokers, app.predictions);
    const lateVersions = outputs.filter(({ id }) => id > 9000).map(({ prediction }) => prediction.modelVersion);
    expect(Math.min(...lateVersions)).toBeGreaterThan(2000);
  });

  it('keeps pending joins through a restart, and accounts for every label', async ({ expect, start }) => {
    const app = { ...(await newApp(brokers, { labelPartitions: 1 })), join: { ttl: 60_000 } };
    const now = Date.now();
    const event = (id) => ({ id, features: { x: 1 } });
    await sendAt(app.events, [event('old')], () => now - 500_000);
    await sendAt(
      app.labels,
      [
        { id: 'old', label: 'a' },
        { id: 'orphan', label: 'a' },
      ],
      () => now - 400_000,
    );
    await sendJson(brokers, app.events, [event('waits')]);
    await sendJson(brokers, app.labels, [{ id: 'early', label: 'b' }]);
    const first = await start(app);
    await until('the labels', () => first.stats().join.labels === 3 && first.stats().join.events === 2);
    await first.stop();

    const second = await start(app);
    await sendJson(brokers, app.events, [event('early')]);
    await sendJson(
      brokers,
      app.labels,
      ['a', 'a', 'b'].map((label) => ({ id: 'waits', label })),
    );
    await serves(second, 3);
    expect(second.stats().join).toMatchObject({ matched: 2, duplicateLabels: 1, corrections: 1 });
    expect(second.stats().pending).toEqual({ events: 0, labels: 0 });
    const letters = await readJson(brokers, `${app.app}.dead-letters`);
    expect(letters.sort((a, b) => a.offset - b.offset)).toMatchObject([
      { stage: 'join', topic: app.labels, offset: 0, cause: expect.stringMatching(/event has left the join/) },
      { stage: 'join', topic: app.labels, offset: 1, cause: expect.stringMatching(/No event with this id/) },
    ]);
  });

  it('turns each kind of poison into a dead letter and goes on', async ({ expect, start }) => {
    const app = await newApp(brokers);
    const model = new OnlineClassifier({ classes: [0, 1] });
    const values = [
      Buffer.from([0xff, 0xfe]),
      null,
      `{"features":${'['.repeat(200_000)}${']'.repeat(200_000)}}`,
      '{"id":"bad label","features":{"x":1},"label":[]}',
      '{"id":"new class","features":{"x":1},"label":"one too many"}',
      '{"id":"bad weight","features":{"x":1},"label":1,"weight":-1}',
      JSON.stringify({ id: 'large', features: { x: 1 }, label: 1, note: '"'.repeat(500_000) }),
    ];
    await sendRecords(
      brokers,
      app.events,
      values.map((value) => ({ key: 'k', value })),
    );
    await serves(await start({ ...app, model }), 1);
    expect((await readJson(brokers, app.predictions)).map(({ id }) => id)).toEqual([
      'bad label',
      'new class',
      'bad weight',
      'large',
    ]);
    expect(await readJson(brokers, `${app.app}.dead-letters`)).toMatchObject([
      { stage: 'score', topic: app.events, partition: 0, offset: 0, key: 'k', valueBase64: '//4=' },
      { stage: 'score', offset: 1, cause: 'The record has no value' },
      { stage: 'score', offset: 2, truncated: true },
      { stage: 'score', offset: 3, value: values[3] },
      { stage: 'score', offset: 5, cause: expect.stringMatching(/weight/) },
      { stage: 'learn', offset: 4, cause: expect.stringMatching(/class/) },
    ]);
  });

  it('resumes bit for bit from a snapshot of many messages, after the model topic is compacted', async ({
    expect,
    start,
  }) => {
    const rows = noisyRows(1500);
    const app = { ...(await newApp(brokers)), modelOptions: { hidden: 1024 } };
    const topic = `${app.app}.model`;
    const eager = { 'segment.ms': '100', 'min.cleanable.dirty.ratio': '0', 'delete.retention.ms': '100' };
    await createTopics(brokers, { [topic]: 1 }, { 'cleanup.policy': 'compact', ...eager });
    for (const end of [500, 1000, 1500]) {
      await sendJson(brokers, app.events, rows.slice(end - 500, end).map(labelled));
      const pipeline = await start(app);
      await serves(pipeline, end);
      await pipeline.stop();
      await until('compaction', async () => (await readRecords(brokers, topic))[0].offset > 0, { interval: 500 });
    }
    const twin = new OnlineClassifier(app.modelOptions);
    for (const { features, label } of rows) twin.learn(features, label, { late: true });
    expect(twin.snapshot().length).toBeGreaterThan(500_000);
    expect(Buffer.from((await exportModel(app)).snapshot()).equals(twin.snapshot())).toBe(true);
  });

  it('keeps its place while an encoder stalls past the session timeout', async ({ expect, start }) => {
    const app = await newApp(brokers);
    await sendJson(brokers, app.events, noisyRows(200).map(labelled));
    const encoded = [];
    const encodePrediction = async ({ id }) => (encoded.push(id), id === 100 && (await sleep(6000)), String(id));
    const pipeline = await start({ ...app, sessionTimeout: 4000, codec: { encodePrediction } });
    await serves(pipeline, 200);
    expect([encoded.length, pipeline.stats().restores]).toEqual([200, 2]);
    expect(await readJson(brokers, app.predictions)).toEqual(encoded);
  });

  it("serves another app's live model without learning", async ({ expect, start }) => {
    const rows = noisyRows(500);
    const [teacher, follower] = [await newApp(brokers), await newApp(brokers)];
    await start(teacher);
    const pipeline = await start({ ...follower, predictOnly: true, follow: teacher.app });
    await sendJson(brokers, teacher.events, rows.map(labelled));
    await serves(pipeline, rows.length);
    await sendJson(brokers, follower.events, rows.map(labelled));
    await until('predictions', () => pipeline.stats().events === rows.length);
    const model = await exportModel(teacher);
    expect(await readJson(brokers, follower.predictions)).toEqual(
      rows.map(({ id, features }) => ({ id, prediction: model.predict(features) })),
    );
  });

  it('takes up partitions that are added while it runs', async ({ expect, start }) => {
    const app = await newApp(brokers, { labelPartitions: 1 });
    const pipeline = await start(app);
    await until('a ready worker', () => pipeline.health().ready);
    const topicPartitions = [app.events, app.labels].map((topic) => ({ topic, count: 3 }));
    await withKafkajs(brokers, 'admin', (admin) => admin.createPartitions({ topicPartitions }));
    await until('the new partitions', () => pipeline.stats().roles.partitions.length === 3);
    const rows = noisyRows(300);
    await sendJson(brokers, app.events, rows.map(unlabelled));
    await sendJson(brokers, app.labels, rows.map(labelOf).reverse());
    await serves(pipeline, rows.length);
    expect(await readJson(brokers, app.predictions)).toHaveLength(rows.length);
  });

  it('refuses a state topic that would not keep its state, and an app whose topics have changed', async ({
    expect,
    start,
  }) => {
    const [app, other] = [await newApp(brokers), await newApp(brokers)];
    await createTopics(brokers, { [`${other.app}.model`]: 1 });
    await expect(runPipeline(other)).rejects.toThrow(`"${other.app}.model" needs cleanup.policy=compact, not delete`);

    const first = await start(app);
    await until('a commit from each task', () => first.stats().commits >= 2);
    const changed = { ...app, events: other.events };
    await expect((await start(changed)).done).rejects.toThrow(
      /in use by another program, or by workers with other topics/,
    );
    await first.stop();
    await expect((await start(changed)).done).rejects.toThrow(
      `has been reading "${app.events}", not "${other.events}"`,
    );
  });
});

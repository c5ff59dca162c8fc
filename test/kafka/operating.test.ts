import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Registry } from 'prom-client';
import { firstValueFrom, of } from 'rxjs';
import { expect, it, onTestFinished } from 'vitest';
import {
  changeModel,
  exportModel,
  followModel,
  modelHistory,
  rollBack,
  runPipeline,
} from '../../connectors/kafka/index.ts';
import { registerMetrics } from '../../connectors/prometheus/index.ts';
import { OnlineClassifier, withOptions } from '../../src/index.ts';
import { classify } from '../../src/operators/index.ts';
import { syntheticStream } from '../../src/stream/index.ts';
import { describeKafka, kafkajsClient, useBrokers } from './support/broker.ts';
import { newApp, readJson, readRecords, sendJson, until } from './support/kafka.ts';
import { startCommand, startWorker } from './support/worker.ts';

const ROWS = [...syntheticStream({ rows: 4000 })].map(({ id, features, label }) => ({ id, features, label }));
const rows = (from, to, extra = {}) => ROWS.slice(from, to).map((row) => ({ ...row, ...extra }));
const inverted = (from, to, extra) => rows(from, to, extra).map((row) => ({ ...row, label: 1 - row.label }));
const unlabelled = (from, to) => rows(from, to, { label: undefined });

function twinOf(examples, twin = new OnlineClassifier()) {
  for (const { features, label, source } of examples) twin.learn(features, label, { source, late: true });
  return twin;
}

const changed = (model, options) => OnlineClassifier.restore(withOptions(model.snapshot(), options));
const isSame = (a, b) => Buffer.from(a.snapshot()).equals(b.snapshot());

/** A time that nothing shares. */
async function moment() {
  await sleep(3);
  const now = new Date();
  await sleep(3);
  return now;
}

describeKafka('operating an app', () => {
  const brokers = useBrokers();

  async function start(options) {
    const pipeline = await runPipeline(options);
    onTestFinished(() => pipeline.stop().catch(() => {}));
    await until('a ready worker', () => pipeline.health().ready);
    return pipeline;
  }

  /** A running app with one partition, so that the order of learning is that of sending. */
  async function running(options = {}, shape = {}) {
    const app = { ...(await newApp(brokers, shape)), ...options };
    const pipeline = await start(app);
    async function teach(examples) {
      const { learned } = pipeline.stats();
      await sendJson(brokers, app.events, examples);
      await until('the labels', () => pipeline.stats().learned === learned + examples.length);
      return moment();
    }
    return { app, pipeline, teach, holds: async (twin) => isSame(await exportModel(app), twin) };
  }

  function command({ app }, words, env) {
    return startCommand(['kafka', '--brokers', brokers.join(','), '--app', app, ...words], env);
  }

  it('rolls back to any time, undoes that, and relearns without a span or a source', async () => {
    const { app, pipeline, teach, holds } = await running();
    const [good, bad, later] = [rows(0, 300), inverted(300, 500, { source: 'job' }), rows(500, 700)];
    const before = await teach(good);
    const after = await teach(bad);
    await teach(later);

    const first = await rollBack(app, { to: before });
    expect(await holds(twinOf(good))).toBe(true);
    await until('the scorers', () => pipeline.stats().served.version === 300);
    await rollBack(app, { to: first.undo });
    expect(await holds(twinOf([...good, ...bad, ...later]))).toBe(true);

    for (const without of [{ leaveOutSources: ['job'] }, { leaveOut: [{ from: before, to: after }] }]) {
      const { description } = await rollBack(app, { to: before, ...without });
      expect(description).toMatch(/200 relearned, 200 left out$/);
      expect(await holds(twinOf([...good, ...later]))).toBe(true);
    }
    await teach(rows(700, 800));
    expect(await holds(twinOf([...good, ...later, ...rows(700, 800)]))).toBe(true);

    const { models, changes } = await modelHistory(app);
    expect(models.map(({ examples }) => examples)).toEqual([0, 700, 300, 700, 500, 500]);
    expect(models[2].accuracy).toBe(twinOf(good).stats().accuracy.observed);
    expect([changes.length, pipeline.stats().changes]).toEqual([4, 4]);
    expect((await readJson(brokers, app.predictions)).map(({ id }) => id)).toEqual(rows(0, 800).map(({ id }) => id));
  });

  it('relearns changes of options in their places, and nothing that an earlier rollback took out', async () => {
    const { app, teach, holds } = await running();
    const early = await teach(rows(0, 100));
    const before = await teach(rows(100, 200));
    await teach(inverted(200, 300));
    await rollBack(app, { to: before });
    await changeModel(app, { options: { ignore: ['x0'] } });
    await teach(rows(300, 400));
    await rollBack(app, { to: early, relearn: true });
    expect(await holds(twinOf(rows(300, 400), changed(twinOf(rows(0, 200)), { ignore: ['x0'] })))).toBe(true);
  });

  it('refuses what cannot be done, says why, and goes on unchanged', async () => {
    const { app, teach, holds } = await running();
    const time = await teach(rows(0, 100));
    await expect(rollBack(app, { to: 0 })).rejects.toThrow(/does not hold the model of 1970.*nearest is of 2/);
    await expect(rollBack(app, { to: Date.now() + 3_600_000 })).rejects.toThrow(/in the future/);
    await expect(rollBack(app, { to: time, leaveOutSources: ['typo'] })).rejects.toThrow(/None of the 0 labels/);
    await expect(changeModel(app, {})).rejects.toThrow(/nothing to change/);
    await expect(changeModel(app, { options: { hidden: 8 } })).rejects.toThrow(/"hidden" is not an option/);
    const options = { abstainBelow: 0.9, threshold: { label: 'typo', probability: 0.1 } };
    await expect(changeModel(app, { options })).rejects.toThrow(/no class "typo"/);
    expect(await holds(twinOf(rows(0, 100)))).toBe(true);
    expect((await modelHistory(app)).changes).toMatchObject([{ undo: null }, { undo: null }]);

    await changeModel(app, { options: { balance: true } });
    const admin = await kafkajsClient(brokers, 'admin');
    await admin.fetchTopicOffsets(`${app.app}.examples`);
    await admin.deleteTopicRecords({ topic: `${app.app}.examples`, partitions: [{ partition: 0, offset: '2' }] });
    await expect(rollBack(app, { to: time })).rejects.toThrow(/no longer has the labels of that time/);
    await rollBack(app, { to: (await modelHistory(app)).models[0].time });
    expect(await holds(new OnlineClassifier())).toBe(true);
  });

  it('takes a model, options and a retirement from the command, but not from its settings', async () => {
    const { app, teach, holds } = await running();
    await teach(rows(0, 100));
    const folder = mkdtempSync(join(tmpdir(), 'hrvfl-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, 'model.hrvfl');
    const given = twinOf(rows(1000, 1600).map((row) => (row.id % 3 ? row : { ...row, label: 'junk' })));
    writeFileSync(file, given.snapshot());

    const threshold = { label: '1', probability: 0 };
    expect(await command(app, ['--change', '--threshold', '1=0'], { HRVFL_MODEL: file }).exited).toBe(0);
    expect(await holds(changed(twinOf(rows(0, 100)), { threshold }))).toBe(true);
    await teach(rows(100, 150));
    const outputs = await readJson(brokers, app.predictions);
    expect(new Set(outputs.slice(100).map(({ prediction }) => prediction.label))).toEqual(new Set([1]));

    const change = command(app, ['--change', '--model', file, '--retire', 'junk']);
    expect(await change.exited).toBe(0);
    given.retire('junk');
    expect(await holds(given)).toBe(true);
    expect(await command(app, change.output.match(/--rollback \S+/)[0].split(' ')).exited).toBe(0);
    expect((await exportModel(app)).version).toBe(150);
    const history = command(app, ['--history']);
    expect(await history.exited).toBe(0);
    expect(history.output).toMatch(
      /Z +150 +\d+\.\d%.*set threshold to.*put in a new model, retire "junk".*roll back to/s,
    );
  });

  it('finishes a rollback, and writes each review once, through killed workers', async () => {
    const app = await newApp(brokers);
    const flags = ['--session-timeout', '2s', '--budget', '10', '--out-of', '300'];
    const workers = [];
    onTestFinished(() => Promise.all(workers.map((worker) => worker.end('SIGKILL'))));
    async function replaceWorker() {
      await workers.at(-1)?.end('SIGKILL');
      workers.push(startWorker(app, flags));
      await workers.at(-1).logged('Started a task', { task: 'learn' });
    }
    const reaches = (version) =>
      until(`model ${version}`, async () => (await exportModel(app).catch(() => null))?.version === version, {
        interval: 300,
      });
    await sendJson(brokers, app.events, rows(0, 1000));
    await replaceWorker();
    await reaches(1000);
    const to = await moment();
    await replaceWorker();
    await sendJson(brokers, app.events, inverted(1000, 3000));
    await reaches(3000);

    const rollback = rollBack(app, { to });
    await sleep(100);
    await replaceWorker();
    await rollback;
    await sendJson(brokers, app.events, rows(3000, 3300));
    await reaches(1300);
    expect(isSame(await exportModel(app), twinOf([...rows(0, 1000), ...rows(3000, 3300)]))).toBe(true);
    expect((await modelHistory(app)).changes).toHaveLength(1);
    expect((await readJson(brokers, app.predictions)).map(({ id }) => id)).toEqual(rows(0, 3300).map(({ id }) => id));
    const rounds = (await readJson(brokers, `${app.app}.review`)).map(({ id }) => Math.floor(id / 300));
    expect(rounds).toEqual(Array.from({ length: 110 }, (_, index) => Math.floor(index / 10)));
  });

  it('says so when the examples since its checkpoint are lost, or its history is', async () => {
    const { app, pipeline, teach } = await running();
    await teach(rows(0, 50));
    const admin = await kafkajsClient(brokers, 'admin');
    const [{ high: offset }] = await admin.fetchTopicOffsets(`${app.app}.examples`);
    await admin.deleteTopicRecords({
      topic: `${app.app}.examples`,
      partitions: [{ partition: 0, offset: String(offset - 1) }],
    });
    await expect(exportModel(app)).rejects.toThrow(/since its last checkpoint.*--skip-lost/);
    expect((await exportModel({ ...app, skipLost: true })).version).toBe(0);
    await pipeline.stop();
    expect((await exportModel(app)).version).toBe(50);

    await admin.deleteTopics({ topics: [`${app.app}.history`] });
    await until('the deletion', async () => !(await admin.listTopics()).includes(`${app.app}.history`));
    await expect((await runPipeline(app)).done).rejects.toThrow(/history" was deleted or emptied/);
  });

  it('publishes a few labels in a small part of the size of the model', async () => {
    const { app, pipeline, teach } = await running({ model: twinOf(rows(0, 3000)) });
    const { publishedBytes } = pipeline.stats();
    await teach(rows(3000, 3005));
    const model = await exportModel(app);
    expect(pipeline.stats().publishedBytes - publishedBytes).toBeLessThan(model.snapshot().length / 20);
    await until('the scorers', () => pipeline.stats().served.version === 3005);
    await sendJson(brokers, app.events, unlabelled(0, 1));
    const [last] = await until('a prediction', async () => {
      const outputs = (await readJson(brokers, app.predictions)).slice(5);
      return outputs.length > 0 && outputs;
    });
    expect(last.prediction).toEqual(model.predict(ROWS[0].features));
  });

  it('is followed from another process, through updates and a rollback', async () => {
    const { app, teach } = await running();
    const to = await teach(rows(0, 200));
    await teach(rows(200, 210));
    const live = await followModel({ brokers, app: app.app });
    onTestFinished(() => live.close());
    const registry = new Registry();
    registerMetrics(live, { registry });
    const { features } = ROWS[3999];
    expect(live.explain(features)).toEqual(twinOf(rows(0, 210)).explain(features));
    expect(live.predict(features).modelVersion).toBe(210);

    await teach(rows(210, 220));
    await until('the update', () => live.version === 220);
    const { prediction } = await firstValueFrom(of({ features }).pipe(classify(live)));
    expect(prediction).toEqual(twinOf(rows(0, 220)).predict(features));
    await rollBack(app, { to });
    await until('the rollback', () => live.version === 200);
    expect(await registry.metrics()).toMatch(/^hrvfl_events_total\S* 2$/m);
    expect(live.isCurrent).toBe(true);
    await live.close();
    expect([live.isCurrent, live.predict(features).modelVersion]).toEqual([false, 200]);
    await expect(followModel({ brokers, app: 'no-such-app' })).rejects.toThrow(/"no-such-app.model" does not exist/);
  });

  it('starts from the end or a time, once, and reads a later partition from its beginning', async () => {
    const names = await newApp(brokers);
    await sendJson(brokers, names.events, unlabelled(0, 10));
    const time = await moment();
    await sendJson(brokers, names.events, unlabelled(10, 20));
    const apps = [time, 'end'].map((startFrom, index) => ({
      ...names,
      startFrom,
      app: names.app + index,
      predictions: names.predictions + index,
    }));
    await Promise.all(apps.map(async (app) => (await start(app)).stop()));
    await (await kafkajsClient(brokers, 'admin')).createPartitions({
      topicPartitions: [{ topic: names.events, count: 2 }],
    });
    await until('the new partition', async () => {
      const { topics } = await (await kafkajsClient(brokers, 'admin')).fetchTopicMetadata({ topics: [names.events] });
      return topics[0].partitions.length === 2;
    });
    await sendJson(brokers, names.events, unlabelled(20, 30));
    await Promise.all(apps.map(start));
    for (const [index, first] of [10, 20].entries()) {
      const ids = async () => (await readJson(brokers, apps[index].predictions)).map(({ id }) => id);
      await until('the predictions', async () => (await ids()).length >= 30 - first);
      expect((await ids()).sort((a, b) => a - b)).toEqual(rows(first, 30).map(({ id }) => id));
    }
  });

  it('scores a frozen challenger on the same events and labels, with reasons and chosen fields', async () => {
    const model = twinOf(rows(1000, 1500));
    const { app, pipeline: live } = await running({}, { labelPartitions: 1 });
    const shadow = { ...app, app: `${app.app}-shadow`, predictions: `${app.predictions}-shadow`, model, frozen: true };
    const challenger = await start({ ...shadow, reasons: 2, carry: ['features.x1', 'absent'] });
    await sendJson(brokers, app.events, unlabelled(0, 200));
    await sendJson(brokers, app.labels, rows(0, 200, { features: undefined }));
    await until('the scores', () => live.stats().learned === 200 && challenger.stats().logLoss.count === 200);

    const correct = rows(0, 200).filter(({ features, label }) => model.predict(features).label === label).length;
    expect(challenger.stats()).toMatchObject({
      isFrozen: true,
      learned: 0,
      learner: null,
      scores: { rows: 200, correct },
    });
    expect(await readJson(brokers, shadow.predictions)).toEqual(
      rows(0, 200).map(({ id, features }) => {
        const { prediction, against, inputs } = model.explain(features);
        const reasons = { against, inputs: inputs.slice(0, 2) };
        return { id, prediction, reasons, fields: { 'features.x1': features.x1, absent: null } };
      }),
    );
    await expect(changeModel(shadow, { options: { balance: true } })).rejects.toThrow(/frozen/);
  });

  it('learns sources and audits, and takes checked rows back after their events have left the join', async () => {
    const review = { budget: 100, outOf: 400, auditShare: 0.5 };
    const { app, pipeline, teach } = await running(
      { review, fields: { flat: true, source: 'by' } },
      { labelPartitions: 1 },
    );
    // Without ids, so that the join never has them.
    await teach(rows(0, 400).map(({ features, label }) => ({ ...features, label, by: 7 })));
    const queue = await readJson(brokers, `${app.app}.review`);
    const truthOf = ({ hrvflReview }) => ROWS[hrvflReview.offset];
    expect(queue.map(({ features }) => features)).toEqual(queue.map((row) => truthOf(row).features));
    expect(queue.filter(({ source, auditOf }) => source === '7' && auditOf !== undefined)).toHaveLength(50);

    await sendJson(brokers, app.labels, [...queue.map((row) => ({ ...row, label: truthOf(row).label })), queue[0]]);
    await until('the answers', () => pipeline.stats().learned === 500 && pipeline.stats().deadLetters === 1);
    expect(pipeline.stats()).toMatchObject({
      reviews: 100,
      learner: { trustedExamples: 100, audit: { labels: 50 }, sources: [{ source: '7' }] },
    });
  });

  it('names a broken input in its stats and its log, across swaps of the model', async () => {
    const logs = [];
    const { pipeline, teach } = await running({ model: twinOf(rows(0, 2000)), log: (entry) => logs.push(entry) });
    for (const from of [2000, 2015, 2030]) {
      await teach(rows(from, from + 15).map((row) => ({ ...row, features: { ...row.features, x3: null } })));
    }
    await until('the log', () => logs.some(({ inputs }) => inputs));
    const broken = [{ input: 'x3', status: 'missing' }];
    expect(logs.find(({ inputs }) => inputs)).toMatchObject({ level: 'warn', inputs: broken });
    expect(pipeline.stats().inputs.filter(({ status }) => status !== 'ok')).toMatchObject(broken);
  });

  it('names no suspects while the model has no skill', async () => {
    const { app, pipeline, teach } = await running();
    await teach(rows(0, 1500).map((row) => ({ ...row, label: Number((row.id * 7919) % 101 < 10) })));
    expect(pipeline.stats().learner.canSuspect).toBe(false);
    expect(await readRecords(brokers, `${app.app}.suspects`)).toEqual([]);
  });
});

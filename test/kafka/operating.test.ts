import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { changeModel, exportModel, modelHistory, rollBack, runPipeline } from '../../connectors/kafka/index.ts';
import { OnlineClassifier, withOptions } from '../../src/index.ts';
import { describeKafka, useBrokers } from './support/broker.ts';
import { newApp, readJson, sendJson, until, withKafkajs } from './support/kafka.ts';
import { isSame, moment, newModel, rows, testsOn, twinOf, unlabelled } from './support/operating.ts';
import { startCommand, startWorker } from './support/worker.ts';

const inverted = (from, to, extra) => rows(from, to, extra).map((row) => ({ ...row, label: 1 - row.label }));
const changed = (model, options) => OnlineClassifier.restore(withOptions(model.snapshot(), options));

describeKafka('undoing and changing an app', { concurrent: true }, () => {
  const brokers = useBrokers();
  const it = testsOn(brokers);

  function command({ app }, words, env) {
    return startCommand(['kafka', '--brokers', brokers.join(','), '--app', app, ...words], env);
  }

  function loseExamples({ app }, upTo) {
    const topic = `${app}.examples`;
    return withKafkajs(brokers, 'admin', async (admin) => {
      const [{ high }] = await admin.fetchTopicOffsets(topic);
      await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: String(upTo(high)) }] });
    });
  }

  it('finishes a rollback, and writes each review once, through killed workers', async ({ expect, onTestFinished }) => {
    const app = await newApp(brokers);
    const flags = ['--session-timeout', '2s', '--hidden', '8', '--budget', '10', '--out-of', '300'];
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

  it('rolls back to any time, undoes that, and relearns without a span or a source', async ({ expect, running }) => {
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

  it('relearns changes of options in their places, and nothing that an earlier rollback took out', async ({
    expect,
    running,
  }) => {
    const { app, teach, holds } = await running();
    const early = await teach(rows(0, 100));
    const before = await teach(rows(100, 200));
    await teach(inverted(200, 300));
    await rollBack(app, { to: before });
    await teach(rows(0, 5, { label: 'junk', source: 'job' }));
    await changeModel(app, { options: { ignore: ['x0'] }, retire: ['junk'] });
    await teach(rows(300, 400));
    await rollBack(app, { to: early, leaveOutSources: ['job'] });
    expect(await holds(twinOf(rows(300, 400), changed(twinOf(rows(0, 200)), { ignore: ['x0'] })))).toBe(true);
  });

  it('refuses what cannot be done, says why, and goes on unchanged', async ({ expect, running }) => {
    const { app, teach, holds } = await running();
    const time = await teach(rows(0, 100));
    await expect(rollBack(app, { to: 0 })).rejects.toThrow(/does not hold the model of 1970.*nearest is of 2/);
    await expect(rollBack(app, { to: Date.now() + 3_600_000 })).rejects.toThrow(/in the future/);
    await expect(rollBack(app, { to: time, leaveOutSources: ['typo'] })).rejects.toThrow(/None of the 0 labels/);
    await expect(changeModel(app, {})).rejects.toThrow(/nothing to change/);
    await expect(changeModel(app, { options: { hidden: 8 } })).rejects.toThrow(/"hidden" is not an option/);
    const options = { abstainBelow: 0.9, threshold: { label: 'typo', probability: 0.1 } };
    await expect(changeModel(app, { options })).rejects.toThrow(/no class "typo"/);
    await expect(changeModel(app, { options: { ignore: ['typo'] } })).rejects.toThrow(/no input "typo", only "x0"/);
    expect(await holds(twinOf(rows(0, 100)))).toBe(true);
    expect((await modelHistory(app)).changes.map(({ undo }) => undo)).toEqual([null, null, null]);

    await changeModel(app, { options: { balance: true } });
    await loseExamples(app, () => 2);
    await expect(rollBack(app, { to: time })).rejects.toThrow(/no longer has the labels of that time/);
    await rollBack(app, { to: (await modelHistory(app)).models[0].time });
    expect(await holds(newModel())).toBe(true);
  });

  it('takes a model, options and a retirement from the command, but not from its settings', async ({
    expect,
    running,
    onTestFinished,
  }) => {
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

  it('says so when the examples since its checkpoint are lost, or its history is', async ({ expect, running }) => {
    const { app, pipeline, teach } = await running();
    await teach(rows(0, 50));
    await loseExamples(app, (end) => end - 1);
    await expect(exportModel(app)).rejects.toThrow(/since its last checkpoint.*--skip-lost/);
    expect((await exportModel({ ...app, skipLost: true })).version).toBe(0);
    await pipeline.stop();
    expect((await exportModel(app)).version).toBe(50);

    await withKafkajs(brokers, 'admin', async (admin) => {
      await admin.deleteTopics({ topics: [`${app.app}.history`] });
      await until('the deletion', async () => !(await admin.listTopics()).includes(`${app.app}.history`));
    });
    await expect((await runPipeline(app)).done).rejects.toThrow(/history" was deleted or emptied/);
  });

  it('starts from the end or a time, once, and reads a later partition from its beginning', async ({
    expect,
    ready,
  }) => {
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
    await Promise.all(apps.map(async (app) => (await ready(app)).stop()));
    await withKafkajs(brokers, 'admin', async (admin) => {
      await admin.createPartitions({ topicPartitions: [{ topic: names.events, count: 2 }] });
      await until('the new partition', async () => {
        const { topics } = await admin.fetchTopicMetadata({ topics: [names.events] });
        return topics[0].partitions.length === 2;
      });
    });
    await sendJson(brokers, names.events, unlabelled(20, 30));
    await Promise.all(apps.map(ready));
    for (const [index, first] of [10, 20].entries()) {
      const ids = async () => (await readJson(brokers, apps[index].predictions)).map(({ id }) => id);
      await until('the predictions', async () => (await ids()).length >= 30 - first);
      expect((await ids()).sort((a, b) => a - b)).toEqual(rows(first, 30).map(({ id }) => id));
    }
  });
});

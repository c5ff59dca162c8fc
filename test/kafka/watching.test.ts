import { Registry } from 'prom-client';
import { firstValueFrom, of } from 'rxjs';
import { changeModel, exportModel, followModel, rollBack } from '../../connectors/kafka/index.ts';
import { registerMetrics } from '../../connectors/prometheus/index.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { classify } from '../../src/operators/index.ts';
import { describeKafka, useBrokers } from './support/broker.ts';
import { readJson, readRecords, sendJson, until } from './support/kafka.ts';
import { ROWS, rows, testsOn, twinOf, unlabelled } from './support/operating.ts';

describeKafka('following, comparing and reviewing an app', { concurrent: true }, () => {
  const brokers = useBrokers();
  const it = testsOn(brokers);

  it('publishes a few labels in a small part of the size of the model', async ({ expect, running }) => {
    const { app, pipeline, teach } = await running({ model: twinOf(rows(0, 3000), new OnlineClassifier()) });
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

  it('is followed from another process, through updates and a rollback', async ({
    expect,
    running,
    onTestFinished,
  }) => {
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

  it('scores a frozen challenger on the same events and labels, with reasons and chosen fields', async ({
    expect,
    running,
    ready,
  }) => {
    const model = twinOf(rows(1000, 1500));
    const { app, pipeline: live } = await running({}, { labelPartitions: 1 });
    const shadow = { ...app, app: `${app.app}-shadow`, predictions: `${app.predictions}-shadow`, model, frozen: true };
    const challenger = await ready({ ...shadow, reasons: 2, carry: ['features.x1', 'absent'] });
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
    await expect(followModel(shadow)).rejects.toThrow(/frozen app cannot be followed/);
  });

  it('learns sources and audits, and takes checked rows back after their events have left the join', async ({
    expect,
    running,
  }) => {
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
    // The audited accuracy is that of the predictions served, although the model has since learned those rows.
    const served = (await readJson(brokers, app.predictions)).map(({ prediction }) => prediction.label);
    const audits = queue.filter(
      ({ auditOf, hrvflReview }) => auditOf !== undefined && served[hrvflReview.offset] !== null,
    );
    expect(audits.length).toBeGreaterThan(25);
    expect(audits.map(({ answered }) => answered)).toEqual(audits.map(({ hrvflReview }) => served[hrvflReview.offset]));
    expect(pipeline.logs.find(({ message }) => message.startsWith('Audits'))).toHaveProperty('noiseRate.estimate', 0);
  });

  it('names a bad source and a flood of junk labels in its log', async ({ expect, running }) => {
    const { pipeline, teach } = await running();
    const guessed = (row) => ({ ...row, label: Math.floor(row.id / 4) % 2, source: 'guesser' });
    await teach(rows(0, 3000).map((row) => (row.id % 4 ? { ...row, source: `ann-${row.id % 4}` } : guessed(row))));
    await teach(rows(3000, 3200).map((row) => ({ ...row, label: `id-${row.id}` })));
    await until('the log', () => pipeline.logs.some(({ message }) => /classes that hardly recur/.test(message)));
    expect(pipeline.logs.findLast(({ sources }) => sources)).toMatchObject({
      level: 'warn',
      sources: [{ source: 'guesser' }],
    });
  });

  it('names a broken input in its stats and its log, across swaps of the model', async ({ expect, running }) => {
    const { pipeline, teach } = await running({ model: twinOf(rows(0, 2000)) });
    const { logs } = pipeline;
    for (const from of [2000, 2015, 2030]) {
      await teach(rows(from, from + 15).map((row) => ({ ...row, features: { ...row.features, x3: null } })));
    }
    await until('the log', () => logs.some(({ inputs }) => inputs));
    const broken = [{ input: 'x3', status: 'missing' }];
    expect(logs.find(({ inputs }) => inputs)).toMatchObject({ level: 'warn', inputs: broken });
    expect(pipeline.stats().inputs.filter(({ status }) => status !== 'ok')).toMatchObject(broken);
  });

  it('names no suspects while the model has no skill', async ({ expect, running }) => {
    const { app, pipeline, teach } = await running();
    await teach(rows(0, 1500).map((row) => ({ ...row, label: Number((row.id * 7919) % 101 < 10) })));
    expect(pipeline.stats().learner.canSuspect).toBe(false);
    expect(await readRecords(brokers, `${app.app}.suspects`)).toEqual([]);
  });
});

import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe } from 'vitest';
import { exportModel } from '../../connectors/kafka/index.ts';
import { unpackParcel } from '../../connectors/kafka/stored/parcels.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { describeKafka, useBrokers } from './support/broker.ts';
import { it } from './support/fixtures.ts';
import { newApp, readJson, readRecords, sendJson, sendJsonAt, until } from './support/kafka.ts';
import { killWorkers, startWorker } from './support/worker.ts';

const [MINUTE, DAY] = [60_000, 86_400_000];
const range = (length, first = 0) => Array.from({ length }, (_, index) => first + index);
const eventOf = (id) => ({ id, features: { x: id % 10 } });
const labelOf = (id) => ({ id, label: id % 2 });
const isFraud = (id) => id % 10 === 0;

describeKafka('late labels', { concurrent: true }, () => {
  const brokers = useBrokers();
  afterAll(killWorkers);

  const sendAt = (...args) => sendJsonAt(brokers, ...args);
  const examplesOf = async ({ app }) =>
    (await readRecords(brokers, `${app}.examples`))
      .map(unpackParcel)
      .flatMap(({ topic, items }) => items.map((item) => ({ ...item, topic: item.topic ?? topic })));
  const taught = async (app) => (await examplesOf(app)).map(({ id, given }) => [id, given.label]);
  const hasRead = (pipeline, events, labels) =>
    until(`${events} events and ${labels} labels`, () => {
      const { join } = pipeline.stats();
      return join.events === events && join.labels === labels;
    });

  describe('with a default label', () => {
    it('learns events in their order once their time is up, with no further record, through a restart', async ({
      expect,
      start,
    }) => {
      const app = await newApp(brokers, { labelPartitions: 1 });
      const events = range(30).map((id) => (id === 20 ? { ...eventOf(id), label: 1 } : eventOf(id)));
      await sendJson(
        brokers,
        app.labels,
        [10, 0].map((id) => ({ id, label: 1 })),
      );
      await sendJson(brokers, app.events, events);
      const first = await start({ ...app, join: { defaultLabel: 0, ttl: DAY } });
      await hasRead(first, 30, 3);
      await first.stop();
      expect(await taught(app)).toEqual([]);

      const worker = startWorker(app, ['--default-label', '0', '--label-ttl', '2s', '--max-pending-bytes', '5MB']);
      await until('every event to mature', async () => (await taught(app)).length >= 30, { interval: 300 });
      expect(await worker.end()).toBe(0);
      expect(await taught(app)).toEqual(range(30).map((id) => [id, Number(isFraud(id))]));
      const places = (await examplesOf(app)).map(({ topic, offset }) => [topic, offset]);
      expect([places[0], places[1], places[20]]).toEqual([
        [app.labels, 1],
        [app.events, 1],
        [app.events, 20],
      ]);
    });

    it.for(['as a backlog', 'events first', 'labels first'])(
      'learns a replay without bias: %s',
      async (order, { expect, start }) => {
        const app = {
          ...(await newApp(brokers, { partitions: 2, labelPartitions: 2 })),
          join: { defaultLabel: 'fine', ttl: 21 * DAY },
        };
        const epoch = Date.now() - 400 * DAY;
        const eventTime = (id) => epoch + (id * DAY) / 50;
        const labelTime = (id) => epoch + (Math.floor(id / 50) + 3 + ((id / 10) % 18)) * DAY;
        const ids = range(3000);
        const labels = ids
          .filter((id) => isFraud(id) && labelTime(id) <= eventTime(3000))
          .sort((a, b) => labelTime(a) - labelTime(b))
          .map((id) => ({ id, label: 'fraud' }));
        const sendEvents = () => sendAt(app.events, ids.map(eventOf), ({ id }) => eventTime(id));
        const sendLabels = () => sendAt(app.labels, labels, ({ id }) => labelTime(id));

        if (order !== 'labels first') await sendEvents();
        if (order !== 'events first') await sendLabels();
        const pipeline = await start(app);
        if (order === 'events first') await hasRead(pipeline, 3000, 0).then(sendLabels);
        if (order === 'labels first') await hasRead(pipeline, 0, labels.length).then(sendEvents);
        await until('39 days of events', () => pipeline.stats().learned >= 1949);
        await pipeline.stop();
        const examples = await taught(app);
        expect(examples.length).toBeLessThanOrEqual(1951);
        expect(examples.toSorted(([a], [b]) => a - b)).toEqual(
          range(examples.length).map((id) => [id, isFraud(id) ? 'fraud' : 'fine']),
        );
        expect(pipeline.stats().deadLetters).toBe(0);
        if (order !== 'as a backlog') return;
        const lastDays = (await readJson(brokers, app.predictions)).filter(({ id }) => id >= 2900);
        expect(Math.min(...lastDays.map(({ prediction }) => prediction.modelVersion))).toBeGreaterThan(500);
      },
    );

    it('is suggested by an app that gets labels of one class', async ({ expect, start }) => {
      const app = await newApp(brokers, { labelPartitions: 1 });
      await sendJson(brokers, app.events, range(300).map(eventOf));
      await sendJson(
        brokers,
        app.labels,
        range(300)
          .filter(isFraud)
          .map((id) => ({ id, label: 'fraud' })),
      );
      const { logs } = await start(app);
      const warning = await until('a warning', () => logs.find(({ message }) => message.includes('only one class')));
      expect(warning).toMatchObject({ level: 'warn', message: expect.stringContaining('--default-label') });
    });
  });

  describe('with a backlog of six times its room', () => {
    const hour = 60 * MINUTE;
    it.for([
      ['one event stamped hours ahead', (id) => (id === 100 ? 2 * hour : 0), () => 0],
      ['a run of events stamped hours ahead', (id) => (id >= 100 && id < 700 ? 2 * hour : 0), () => 0],
      ['a run of labels stamped hours ahead', () => 0, (id) => (id >= 100 && id < 700 ? 2 * hour : 0)],
      ['a label clock that is slow', () => 0, () => -10 * MINUTE],
      ['a label clock that is fast', () => 0, () => 10 * MINUTE],
      ['labels without timestamps', () => 0, () => null],
    ])('matches every label in spite of %s', async ([, eventError, labelError], { expect, start }) => {
      const app = await newApp(brokers, { partitions: 2, labelPartitions: 2 });
      const epoch = Date.now() - 3 * hour;
      const ids = range(3000);
      await sendAt(app.events, ids.map(eventOf), ({ id }) => epoch + id + eventError(id));
      await sendAt(app.labels, ids.map(labelOf), ({ id }) =>
        labelError(id) === null ? -1 : epoch + id + 50 + labelError(id),
      );
      const pipeline = await start({ ...app, join: { maxPending: 500 } });
      await hasRead(pipeline, 3000, 3000);
      await pipeline.stop();
      expect(pipeline.stats()).toMatchObject({ deadLetters: 0, join: { matched: 3000, evicted: 0 } });
    });
  });

  describe('in its room', () => {
    it('learns about half the labels with room for half the waiting events, and says so', async ({ expect, start }) => {
      const app = await newApp(brokers, { labelPartitions: 1 });
      const pipeline = await start({ ...app, join: { maxPending: 500 } });
      // Each label comes 1,000 events after its own.
      for (let step = 0; step < 15; step++) {
        const labels = step < 5 ? [] : range(200, (step - 5) * 200);
        await sendJson(brokers, app.labels, labels.map(labelOf));
        await hasRead(pipeline, step * 200, Math.max(0, step - 4) * 200);
        await sendJson(brokers, app.events, range(200, step * 200).map(eventOf));
        await hasRead(pipeline, (step + 1) * 200, Math.max(0, step - 4) * 200);
      }
      const { join, joinRoom } = pipeline.stats();
      expect(Math.abs(join.matched / 2000 - 0.5)).toBeLessThan(0.1);
      expect(Math.abs(joinRoom.keptShare - 0.5)).toBeLessThan(0.15);
      expect(pipeline.logs).toContainEqual(expect.objectContaining({ level: 'warn', keptShare: expect.any(Number) }));
    });

    it('holds more than its heap could, and samples when it takes over with less room', async ({ expect, start }) => {
      const app = await newApp(brokers, { labelPartitions: 1 });
      const large = (id) => ({ id, features: { x: id % 10, scan: String(id).padEnd(50_000, '.') } });
      await sendJson(brokers, app.events, range(1500).map(large));
      const roomy = await start(app);
      await hasRead(roomy, 1500, 0);
      await roomy.stop();
      const heap = { NODE_OPTIONS: '--max-old-space-size=64 --max-semi-space-size=4' };
      const worker = startWorker(app, ['--max-pending-bytes', '10MB'], heap);
      expect((await worker.logged('Started a task', { task: 'join-0' })).pending.events).toBe(1500);
      await until('the sample', () => worker.output.includes('The join is full'));
      await sendJson(brokers, app.labels, range(1500).map(labelOf));
      const counts = async () => [await taught(app), await readJson(brokers, `${app.app}.dead-letters`)];
      await until('every label', async () => (await counts()).flat().length === 1500, { interval: 500 });
      expect(await worker.end()).toBe(0);
      expect((await taught(app)).length).toBeGreaterThan(190);
      expect((await taught(app)).length).toBeLessThan(210);
    });

    it('keeps only what learning needs of an event', async ({ expect, start }) => {
      const app = await newApp(brokers, { labelPartitions: 1 });
      await sendJson(brokers, app.events, [{ id: 1, features: { x: 1, card: 'unused' }, receipt: 'unused' }]);
      await hasRead(await start({ ...app, modelOptions: { hidden: 8, ignore: ['card'] } }), 1, 0);
      const held = (await readRecords(brokers, `${app.app}.join-state`)).map(({ value }) => String(value)).join();
      expect([held.includes('{"features":{"x":1}}'), held.includes('unused')]).toEqual([true, false]);
    });

    it('learns a late label that corrects a carried one, whichever is read first, and no repeat', async ({
      expect,
      start,
    }) => {
      const app = await newApp(brokers, { labelPartitions: 1 });
      await sendJson(brokers, app.labels, [
        { id: 0, label: 'fraud' },
        { id: 1, label: 'fine' },
      ]);
      await sleep(5);
      await sendJson(
        brokers,
        app.events,
        [0, 1, 2, 3, 3].map((id) => ({ ...eventOf(id), label: 'fine' })),
      );
      const pipeline = await start(app);
      await until('the first correction', () => pipeline.stats().learned === 6);
      await sendJson(brokers, app.labels, [
        { id: 3, label: 'fine' },
        { id: 2, label: 'fraud' },
      ]);
      await until('the second', () => pipeline.stats().learned === 7);
      await pipeline.stop();
      expect(await taught(app)).toEqual([...[0, 1, 2, 3, 3].map((id) => [id, 'fine']), [0, 'fraud'], [2, 'fraud']]);
      expect(pipeline.stats()).toMatchObject({ labels: 9, join: { corrections: 2, duplicateLabels: 2 } });
      expect(await readJson(brokers, `${app.app}.dead-letters`)).toEqual([]);
    });
  });

  it("gives the learner a label's source and audit, with the answer that was served unless it states one", async ({
    expect,
    start,
  }) => {
    const app = await newApp(brokers, { labelPartitions: 1 });
    const model = new OnlineClassifier({ hidden: 8 });
    for (const id of range(200)) model.learn(eventOf(id).features, Number(id % 10 > 4));
    const ids = range(60);
    await sendJson(brokers, app.events, ids.map(eventOf));
    const pipeline = await start({ ...app, model });
    await hasRead(pipeline, 60, 0);
    const notesOf = (id) => ({
      source: `rule-${id % 2}`,
      ...(id >= 20 && { auditOf: 0 }),
      ...(id >= 50 && { answered: 0 }),
    });
    const labels = ids.map((id) => ({ id, label: Number(id % 10 <= 4), ...notesOf(id) }));
    await sendJson(brokers, app.labels, [...labels, { id: 0, label: 0, auditOf: 1, answered: {} }]);
    await until('every label', () => pipeline.stats().learned === 60 && pipeline.stats().deadLetters === 1);
    await pipeline.stop();

    const served = await readJson(brokers, app.predictions);
    for (const { id, label, ...notes } of labels) {
      const answered = notes.auditOf === undefined ? undefined : served[id].prediction.label;
      model.learn(eventOf(id).features, label, { answered, ...notes, late: true });
    }
    expect(model.stats().audit.labels).toBe(40);
    expect(Buffer.from((await exportModel(app)).snapshot()).equals(model.snapshot())).toBe(true);
  });
});

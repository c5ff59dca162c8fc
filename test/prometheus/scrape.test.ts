import { readFileSync } from 'node:fs';
import { Registry } from 'prom-client';
import { Subject } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { changeModel } from '../../connectors/kafka/index.ts';
import { registerJoinMetrics, registerMetrics, serveMetrics } from '../../connectors/prometheus/index.ts';
import { DASHBOARD_FILE } from '../../scripts/dashboard/build.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { classify, joinLabels, learnOnline } from '../../src/operators/index.ts';
import { demoStream, LabelJoin } from '../../src/stream/index.ts';
import { describeKafka, useBrokers } from '../kafka/support/broker.ts';
import { newApp, readJson, sendJson, sendRecords, until } from '../kafka/support/kafka.ts';
import { startWorker } from '../kafka/support/worker.ts';
import { hasPrometheus, parseMetrics, promtool } from './programs.ts';
import { startPrometheus } from './prometheus.ts';

const { panels, annotations } = JSON.parse(readFileSync(DASHBOARD_FILE, 'utf8'));
const [ROWS, ROWS_A_SCRAPE] = [16_000, 2000];

function dashboardOn(prometheus, model, challenger = model) {
  const variables = {
    $job: 'hrvfl',
    $model: model,
    $challenger_job: 'hrvfl',
    $challenger: challenger,
    $__rate_interval: '1h',
    $__range: '1h',
  };
  const filled = (expr) => expr.replace(/\$\w+/g, (name) => variables[name]);
  return {
    queryOf: (title, target = 0) => filled(panels.find((panel) => panel.title === title).targets[target].expr),
    expectFilled: async (wanted = (_query) => true) => {
      const queries = [...panels.flatMap(({ targets = [] }) => targets), ...annotations.list].map(({ expr }) => expr);
      for (const query of queries.filter(wanted)) {
        // A series that has just begun may not yet reach a step of the range.
        const values = await until(query, async () => {
          const found = await prometheus.history(filled(query));
          return found.length > 0 && found;
        });
        expect(values.every(Number.isFinite), query).toBe(true);
      }
    },
  };
}

describe.skipIf(!hasPrometheus())('a real Prometheus', { tags: 'slow' }, () => {
  test("scraping an embedded model and join fills every panel but Kafka's, with the join's accuracy", async () => {
    const [registry, model, join] = [new Registry(), new OnlineClassifier(), new LabelJoin()];
    registerMetrics(model, { registry });
    registerJoinMetrics(join, { registry });
    const rival = new OnlineClassifier({ ignore: ['amount'] });
    registerMetrics(rival, { registry, name: 'rival' });
    const server = await serveMetrics({ port: 0, registry });
    onTestFinished(() => server.close());
    const prometheus = await startPrometheus([server.url]);
    const { queryOf, expectFilled } = dashboardOn(prometheus, 'default', 'rival');
    const [events$, labels$] = [new Subject(), new Subject()];
    events$.pipe(classify(model), joinLabels(labels$, join), learnOnline(model)).subscribe();

    const examples = [...demoStream({ rows: ROWS })];
    for (let start = 0; start <= ROWS; start += ROWS_A_SCRAPE) {
      const scraped = async () => (await prometheus.now('hrvfl_learned_total')) === start;
      await until('a scrape', scraped);
      for (const { id, features } of examples.slice(start, start + ROWS_A_SCRAPE)) events$.next({ id, features });
      for (const label of examples.slice(start, start + ROWS_A_SCRAPE)) labels$.next(label);
      for (const { features, label } of examples.slice(start, start + 200)) rival.learn(features, label);
    }
    // One source in five guesses, and one label in 49 is audited.
    for (const [row, { features, label }] of examples.slice(-3000).entries()) {
      const [source, given] = [`source-${row % 5}`, row % 5 ? label : ['fraud', 'legitimate'][row % 2]];
      model.learn(features, row % 49 ? given : label, { source, auditOf: row % 49 ? undefined : given });
    }
    for (const { features } of examples.slice(0, 1000)) model.predict({ ...features, amount: null });
    await until('the fault', async () => (await prometheus.history(queryOf('Faulty inputs'))).includes(1));
    await expectFilled((query) => !/hrvfl_(kafka|follower)_/.test(query));
    const learned = (target) => prometheus.now(queryOf('Examples learned, side by side', target));
    expect([await learned(0), await learned(1)]).toEqual([model.version, rival.version]);
    const overall = await prometheus.now(queryOf('Accuracy and baselines', 1));
    expect(overall).toBeCloseTo(join.scores.summary().accuracy, 2);
    const logLoss = await prometheus.now(queryOf('Log loss'));
    expect(logLoss).toBeCloseTo(join.scores.summary().logLoss, 2);
    const constant = await prometheus.now(queryOf('Log loss', 1));
    expect(constant).toBeCloseTo(join.scores.summary().constantLogLoss, 1);
    for (const [title, name] of [
      ['AUC by class', 'auc'],
      ['Average precision by class', 'average_precision'],
    ]) {
      expect(await prometheus.now(`min(${queryOf(title)}) - min(hrvfl_join_${name}_ratio)`)).toBe(0);
    }
  });

  describeKafka('scraping two workers on a real broker', () => {
    const brokers = useBrokers();

    test('fills every panel, follows noise and drift, and counts each record once', async () => {
      const app = await newApp(brokers, { partitions: 2, labelPartitions: 1 });
      const flags = [
        '--metrics-port',
        '0',
        '--hidden',
        '32',
        '--budget',
        '10',
        '--out-of',
        '2000',
        '--audit-share',
        '1',
      ];
      const workers = [startWorker(app, flags), startWorker(app, flags)];
      onTestFinished(() => Promise.all(workers.map((worker) => worker.end('SIGKILL'))));
      const origins = await Promise.all(workers.map(async (worker) => (await worker.logged('Serving metrics')).url));
      const prometheus = await startPrometheus(origins);
      const { queryOf, expectFilled } = dashboardOn(prometheus, app.app);
      // On a busy machine a scrape can time out, which blanks that worker until the next.
      const settled = (query) => expect.poll(() => prometheus.now(query), { timeout: 60_000, message: query });
      await settled('count(hrvfl_kafka_tasks{role="scorer"} > 0)').toBe(2);

      await sendRecords(brokers, app.events, [{ value: 'not JSON' }]);
      const rows = [...demoStream({ rows: ROWS })];
      for (let start = 0; start < ROWS; start += ROWS_A_SCRAPE) {
        const part = rows.slice(start, start + ROWS_A_SCRAPE);
        const events = part.map(({ id, features }) => ({ id, features }));
        const labels = part.map(({ id, label }) => ({ id, label, source: id < ROWS - 500 ? undefined : 'analyst' }));
        await Promise.all([sendJson(brokers, app.events, events), sendJson(brokers, app.labels, labels)]);
        await settled('sum(hrvfl_learned_total)').toBe(start + ROWS_A_SCRAPE);
      }
      const noise = await prometheus.history(queryOf('Visible noise and suspects'));
      expect(Math.max(...noise)).toBeGreaterThan(0.2);
      expect(noise.at(-1)).toBeLessThan(0.1);
      const drifts = await prometheus.history(queryOf('Drifts'));
      expect([drifts[0], drifts.at(-1) >= 1]).toEqual([0, true]);

      const answers = (await readJson(brokers, `${app.app}.review`)).map((row) => ({
        ...row,
        label: rows[row.id].truth,
      }));
      await sendJson(brokers, app.labels, answers);
      await changeModel(app, { options: { balance: true } });
      const broken = rows.slice(0, 1000).map(({ features }) => ({ features: { ...features, amount: null } }));
      await sendJson(brokers, app.events, broken);
      await settled(queryOf('Faulty inputs')).toBe(1);
      await settled('hrvfl_audit_labels').toBe(80);
      await settled('sum(hrvfl_kafka_changes_total)').toBe(1);
      await settled(queryOf('Lag')).toBe(0);
      // No source is bad, and nothing follows the app.
      await expectFilled((query) => !/ and max by \(source\)|hrvfl_follower/.test(query));

      const counted = {
        hrvfl_events_total: ROWS + 1000,
        hrvfl_labels_total: ROWS + 80,
        hrvfl_learned_total: ROWS + 80,
      };
      for (const [name, count] of Object.entries(counted)) await settled(`sum(${name})`).toBe(count);
      await settled('sum(hrvfl_predictions_total) + sum(hrvfl_abstentions_total)').toBe(ROWS + 1000);
      await settled('sum(hrvfl_log_loss_count)').toBeGreaterThan(0.5 * ROWS);
      await settled('count(hrvfl_auc_ratio > 0.7)').toBe(2);
      await settled('sum(hrvfl_rejects_total)').toBe(1);
      await settled('count(hrvfl_noise_ratio)').toBe(1);

      const pages = await Promise.all(origins.map(async (origin) => (await fetch(`${origin}/metrics`)).text()));
      for (const page of pages) expect(promtool(['check', 'metrics'], page)).toEqual({ status: 0, output: '' });

      // The other worker restores the model and the join. Its gauges take over, and its counters stay where they were.
      const learner = pages.findIndex((page) => page.includes('\nhrvfl_noise_ratio{'));
      const before = parseMetrics(pages[1 - learner]);
      await workers[learner].end();
      const after = await until('the handover', async () => {
        const page = await (await fetch(`${origins[1 - learner]}/metrics`)).text();
        return page.includes('\nhrvfl_noise_ratio{') && parseMetrics(page);
      });
      const of = (name) => `${name}{model="${app.app}"}`;
      for (const name of [...Object.keys(counted), 'hrvfl_drifts_total'])
        expect(after[of(name)], name).toBe(before[of(name)]);
      expect(after[of('hrvfl_kafka_restores_total')]).toBeGreaterThan(before[of('hrvfl_kafka_restores_total')]);
    });
  });
});

import { readFileSync } from 'node:fs';
import { Registry } from 'prom-client';
import { Subject } from 'rxjs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { registerJoinMetrics, registerMetrics, serveMetrics } from '../../connectors/prometheus/index.ts';
import { DASHBOARD_FILE } from '../../scripts/dashboard/build.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { classify, joinLabels, learnOnline } from '../../src/operators/index.ts';
import { DEMO_ROWS, demoStream, LabelJoin } from '../../src/stream/index.ts';
import { describeKafka, useBrokers } from '../kafka/support/broker.ts';
import { newApp, sendRecords, until } from '../kafka/support/kafka.ts';
import { startCommand, startWorker } from '../kafka/support/worker.ts';
import { hasPrometheus, parseMetrics, promtool } from './programs.ts';
import { startPrometheus } from './prometheus.ts';

const { panels, annotations } = JSON.parse(readFileSync(DASHBOARD_FILE, 'utf8'));
const SCRAPE = { HRVFL_METRICS_PORT: '0' };

function dashboardOn(prometheus, model, challenger = model) {
  const variables = {
    $job: 'hrvfl',
    $model: model,
    $challenger_job: 'hrvfl',
    $challenger: challenger,
    $__rate_interval: '5s',
    $__range: '1h',
  };
  const filled = (expr) => expr.replace(/\$\w+/g, (name) => variables[name]);
  return {
    queryOf: (title, target = 0) => filled(panels.find((panel) => panel.title === title).targets[target].expr),
    expectFilled: async (wanted = (_query) => true) => {
      const queries = [...panels.flatMap(({ targets = [] }) => targets), ...annotations.list].map(({ expr }) => expr);
      for (const query of queries.filter(wanted)) {
        const values = await prometheus.history(filled(query));
        expect(values.length, query).toBeGreaterThan(0);
        expect(values.every(Number.isFinite), query).toBe(true);
      }
    },
  };
}

describe.skipIf(!hasPrometheus())('a real Prometheus', () => {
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

    // One source in five guesses, and one label in 49 is audited.
    const examples = Array.from(demoStream(), (example, row) => {
      const source = `source-${row % 5}`;
      const given = row % 5 ? example.label : ['fraud', 'legitimate'][row % 2];
      return { ...example, source, ...(row % 49 ? { label: given } : { label: example.truth, auditOf: given }) };
    });
    for (let start = 0; start <= DEMO_ROWS; start += 10_000) {
      const scraped = async () => (await prometheus.now('hrvfl_learned_total')) === start;
      await until('a scrape', scraped);
      for (const { id, features } of examples.slice(start, start + 10_000)) events$.next({ id, features });
      for (const label of examples.slice(start, start + 10_000)) labels$.next(label);
      for (const { features, label } of examples.slice(start, start + 1000)) rival.learn(features, label);
    }
    for (const { features } of examples.slice(0, 1000)) model.predict({ ...features, amount: null });
    await until('the fault', async () => (await prometheus.history(queryOf('Faulty inputs'))).includes(1));
    await expectFilled((query) => !/hrvfl_(kafka|follower)_/.test(query));
    const learned = (target) => prometheus.now(queryOf('Examples learned, side by side', target));
    expect([await learned(0), await learned(1)]).toEqual([model.version, rival.version]);
    const overall = await prometheus.now(queryOf('Accuracy and baselines', 1).replaceAll('[5s]', '[1h]'));
    expect(overall).toBeCloseTo(join.scores.summary().accuracy, 2);
    const logLoss = await prometheus.now(queryOf('Log loss').replaceAll('[5s]', '[1h]'));
    expect(logLoss).toBeCloseTo(join.scores.summary().logLoss, 2);
    const constant = await prometheus.now(queryOf('Log loss', 1).replaceAll('[5s]', '[1h]'));
    expect(constant).toBeCloseTo(join.scores.summary().constantLogLoss, 2);
    for (const [title, name] of [
      ['AUC by class', 'auc'],
      ['Average precision by class', 'average_precision'],
    ]) {
      expect(await prometheus.now(`min(${queryOf(title)}) - min(hrvfl_join_${name}_ratio)`)).toBe(0);
    }
  });

  describeKafka('scraping two workers on a real broker', () => {
    const brokers = useBrokers();

    test('fills every panel, follows noise and drift, and counts each record once', { timeout: 240_000 }, async () => {
      const app = await newApp(brokers, { partitions: 4, labelPartitions: 2 });
      const workers = [startWorker(app, [], SCRAPE), startWorker(app, [], SCRAPE)];
      onTestFinished(() => Promise.all(workers.map((worker) => worker.end('SIGKILL'))));
      const origins = await Promise.all(workers.map(async (worker) => (await worker.logged('Serving metrics')).url));
      const prometheus = await startPrometheus(origins);
      const { queryOf, expectFilled } = dashboardOn(prometheus, app.app);
      await until('both workers to be scraped, each with partitions', async () => {
        return (await prometheus.now('count(hrvfl_kafka_tasks{role="scorer"} > 0)')) === 2;
      });

      await sendRecords(brokers, app.events, [{ value: 'not JSON' }]);
      const topics = ['--events', app.events, '--labels', app.labels];
      const demo = startCommand(['demo', '--brokers', brokers.join(), ...topics, '--rate', '3000']);
      onTestFinished(() => demo.end('SIGKILL'));
      expect(await demo.exited, demo.output).toBe(0);
      await until('the last label', async () => (await prometheus.now('sum(hrvfl_learned_total)')) >= DEMO_ROWS);
      await until('the lag to be gone', async () => (await prometheus.now(queryOf('Lag'))) === 0);

      // The demo names no sources, has no audits and breaks no input, and nothing follows or changes the app.
      await expectFilled(
        (query) => !/hrvfl_(source_|audit_\w+_ratio|input_fault|follower)|changes_total.* > 0/.test(query),
      );

      const noise = await prometheus.history(queryOf('Noise rate'));
      const burst = noise.findIndex((rate) => rate > 0.24);
      expect(burst).toBeGreaterThan(0);
      expect(Math.min(...noise.slice(0, burst))).toBeLessThan(0.05);
      expect(noise.at(-1)).toBeLessThan(0.1);
      const drifts = await prometheus.history(queryOf('Drifts'));
      expect(drifts[0]).toBe(0);
      expect(drifts.at(-1)).toBeGreaterThanOrEqual(1);
      expect(Math.max(...(await prometheus.history(queryOf('Drifts confirmed'))))).toBeGreaterThanOrEqual(1);

      // On a busy machine a scrape can time out, which blanks that worker until the next.
      const settled = (query) => expect.poll(() => prometheus.now(query), { timeout: 30_000, message: query });
      const counted = ['hrvfl_events_total', 'hrvfl_labels_total', 'hrvfl_learned_total'];
      for (const name of counted) await settled(`sum(${name})`).toBe(DEMO_ROWS);
      await settled('sum(hrvfl_predictions_total) + sum(hrvfl_abstentions_total)').toBe(DEMO_ROWS);
      await settled('sum(hrvfl_log_loss_count)').toBeGreaterThan(0.5 * DEMO_ROWS);
      await settled('count(hrvfl_auc_ratio > 0.8)').toBe(2);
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
      for (const name of [...counted, 'hrvfl_drifts_total']) expect(after[of(name)], name).toBe(before[of(name)]);
      expect(after[of('hrvfl_kafka_restores_total')]).toBeGreaterThan(before[of('hrvfl_kafka_restores_total')]);
    });
  });
});

import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DASHBOARD_FILE } from '../../scripts/dashboard/build.ts';
import { DEMO_ROWS } from '../../src/stream/index.ts';
import { describeKafka, useBrokers } from '../kafka/support/broker.ts';
import { newApp, sendRecords, until } from '../kafka/support/kafka.ts';
import { startCommand, startWorker } from '../kafka/support/worker.ts';
import { hasPrometheus, parseMetrics, promtool } from './programs.ts';
import { startPrometheus } from './prometheus.ts';

const { panels, annotations } = JSON.parse(readFileSync(DASHBOARD_FILE, 'utf8'));
const SCRAPE = { HRVFL_METRICS_PORT: '0' };

describe.skipIf(!hasPrometheus())('a real Prometheus', () => {
  describeKafka('scraping two workers on a real broker', () => {
    const brokers = useBrokers();

    test('fills every panel, follows noise and drift, and counts each record once', { timeout: 240_000 }, async () => {
      const app = await newApp(brokers, { partitions: 4, labelPartitions: 2 });
      const workers = [startWorker(app, [], SCRAPE), startWorker(app, [], SCRAPE)];
      onTestFinished(() => Promise.all(workers.map((worker) => worker.end('SIGKILL'))));
      const origins = await Promise.all(workers.map(async (worker) => (await worker.logged('Serving metrics')).url));
      const prometheus = await startPrometheus(origins);
      const filled = (expr) =>
        expr
          .replaceAll('$job', 'hrvfl')
          .replaceAll('$model', app.app)
          .replaceAll('$__rate_interval', '3s')
          .replaceAll('$__range', '1h');
      const queryOf = (title, target = 0) => filled(panels.find((panel) => panel.title === title).targets[target].expr);
      await until('both workers to be scraped, each with partitions', async () => {
        return (await prometheus.now('count(hrvfl_kafka_tasks{role="scorer"} > 0)')) === 2;
      });

      await sendRecords(brokers, app.events, [{ value: 'not JSON' }]);
      const topics = ['--events', app.events, '--labels', app.labels];
      const demo = startCommand(['demo', '--brokers', brokers.join(), ...topics, '--rate', '3000']);
      onTestFinished(() => demo.end('SIGKILL'));
      expect(await demo.exited, demo.output).toBe(0);
      const total = (name) => prometheus.now(`sum(${name})`);
      await until('every label to be learned', async () => (await total('hrvfl_learned_total')) >= DEMO_ROWS);
      await until('the lag to be gone', async () => (await prometheus.now(queryOf('Lag'))) === 0);

      for (const { title, name, targets = [], expr } of [...panels, ...annotations.list]) {
        for (const query of expr ? [expr] : targets.map((target) => target.expr)) {
          const values = await prometheus.history(filled(query));
          expect(values.length, `${title ?? name}: ${query}`).toBeGreaterThan(0);
          expect(values.every(Number.isFinite), `${title ?? name}: ${query}`).toBe(true);
        }
      }

      const noise = await prometheus.history(queryOf('Noise rate'));
      const burst = noise.findIndex((rate) => rate > 0.24);
      expect(burst).toBeGreaterThan(0);
      expect(Math.min(...noise.slice(0, burst))).toBeLessThan(0.05);
      expect(noise.at(-1)).toBeLessThan(0.1);
      const drifts = await prometheus.history(queryOf('Drifts'));
      expect([drifts[0], drifts.at(-1)]).toEqual([0, 1]);
      expect(Math.max(...(await prometheus.history(queryOf('Drifts confirmed'))))).toBeGreaterThanOrEqual(1);

      const counted = ['hrvfl_events_total', 'hrvfl_labels_total', 'hrvfl_learned_total'];
      for (const name of counted) expect(await total(name), name).toBe(DEMO_ROWS);
      expect((await total('hrvfl_predictions_total')) + (await total('hrvfl_abstentions_total'))).toBe(DEMO_ROWS);
      expect(await total('hrvfl_rejects_total')).toBe(1);
      expect(await prometheus.now('count(hrvfl_noise_ratio)')).toBe(1);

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

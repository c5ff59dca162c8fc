// No Docker engine or Grafana runs here, so these tests check what they can of the files.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { workspace } from '../cli/run.ts';
import { describeKafka, useBrokers } from '../kafka/support/broker.ts';
import { until } from '../kafka/support/kafka.ts';
import { startCommand } from '../kafka/support/worker.ts';
import { hasPrometheus, parseMetrics, promtool } from '../prometheus/programs.ts';

const [FOLDER, DEPLOY] = ['examples/docker', 'connectors/prometheus/deploy'];
const read = (...path) => readFileSync(join(...path), 'utf8');
const { services } = parse(read(FOLDER, 'compose.yaml'), { merge: true });
const prometheus = parse(read(FOLDER, 'prometheus.yml'));
const mounts = (service) => (service.volumes ?? []).map((volume) => volume.split(':'));

test('every file that Compose names exists, and every published port is on loopback', () => {
  for (const service of Object.values(services)) {
    const { build, ports = [] } = service;
    const paths = [
      ...mounts(service).map(([source]) => source),
      ...(build ? [join(build.context, build.dockerfile)] : []),
    ];
    expect(paths.filter((path) => !existsSync(join(FOLDER, path)))).toEqual([]);
    expect(ports.filter((port) => !port.startsWith('127.0.0.1:'))).toEqual([]);
  }
  expect(read(FOLDER, 'Dockerfile')).toContain(`["node", "${JSON.parse(read('package.json')).bin.hrvfl}"]`);
});

test('Grafana, Prometheus and the workers agree on addresses, paths and the scrape interval', () => {
  const [source] = parse(read(DEPLOY, 'provisioning/datasources/prometheus.yml')).datasources;
  const [provider] = parse(read(DEPLOY, 'provisioning/dashboards/hrvfl.yml')).providers;
  const [discovery] = prometheus.scrape_configs[0].dns_sd_configs;
  expect(services).toHaveProperty(new URL(source.url).hostname);
  expect(source.jsonData.timeInterval).toBe(prometheus.global.scrape_interval);
  expect(mounts(services.grafana)).toContainEqual([`../../${DEPLOY}/dashboards`, provider.options.path, 'ro']);
  expect(services[discovery.names[0]].environment.HRVFL_METRICS_PORT).toBe(discovery.port);
});

describe.skipIf(!hasPrometheus())('promtool check config', () => {
  test('accepts the configuration with the rules mounted beside it', () => {
    const { path } = workspace({
      'prometheus.yml': read(FOLDER, 'prometheus.yml'),
      'alerts.yml': read(DEPLOY, 'alerts.yml'),
    });
    const result = promtool(['check', 'config', path('prometheus.yml')]);
    expect(result).toMatchObject({ status: 0, output: expect.stringContaining('rules found') });
  });
});

describeKafka("the services' commands", () => {
  const brokers = useBrokers();

  test('work together outside their containers', async ({ onTestFinished }) => {
    const start = ({ command }, env?) => {
      const process = startCommand(command.replace('kafka:9092', brokers.join()).split(' '), env);
      onTestFinished(() => process.end('SIGKILL'));
      return process;
    };
    const demo = start(services.demo);
    await until('the topics', () => demo.output.includes('feeding Kafka'));
    const { url } = await start(services.hrvfl, { HRVFL_METRICS_PORT: '0' }).logged('Serving metrics');
    const learned = await until('some labels to be learned', async () => {
      return parseMetrics(await (await fetch(`${url}/metrics`)).text())['hrvfl_learned_total{model="payments"}'];
    });
    expect(learned).toBeGreaterThan(0);
  });
});

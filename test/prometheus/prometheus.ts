import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { workspace } from '../cli/run.ts';
import { until } from '../kafka/support/kafka.ts';

/** A real Prometheus that scrapes these origins twice a second, for the length of one test. */
export async function startPrometheus(origins: string[]) {
  const job = { job_name: 'hrvfl', static_configs: [{ targets: origins.map((origin) => new URL(origin).host) }] };
  const { path } = workspace({
    'config.yml': stringify({ global: { scrape_interval: '500ms' }, scrape_configs: [job] }),
  });
  const flags = [`--config.file=${path('config.yml')}`, `--storage.tsdb.path=${path('data')}`];
  const server = spawn('prometheus', [...flags, '--web.listen-address=127.0.0.1:0']);
  onTestFinished(async () => {
    if (server.kill('SIGKILL')) await once(server, 'close');
  });
  let log = '';
  server.stderr.on('data', (text) => (log += text));
  await until('Prometheus to start', () => log.includes('Server is ready'));
  const [, address] = /"Listening on" .*address=(\S+)/.exec(log);

  async function ask(endpoint, parameters) {
    const body = new URLSearchParams(parameters);
    const reply = await (await fetch(`http://${address}/api/v1/${endpoint}`, { method: 'POST', body })).json();
    if (reply.status !== 'success') throw new Error(`${parameters.query}: ${reply.error}`);
    return reply.data.result;
  }
  const start = Date.now() / 1000;
  return {
    /** The first series' value at this moment. */
    now: async (query) => Number((await ask('query', { query }))[0]?.value[1]),
    /** The values of all series since the server started. */
    async history(query) {
      const series = await ask('query_range', { query, start, end: Date.now() / 1000, step: 0.5 });
      return series.flatMap(({ values }) => values.map(([, value]) => Number(value)));
    },
  };
}

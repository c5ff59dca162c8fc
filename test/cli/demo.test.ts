import { describe, expect, test } from 'vitest';
import { demoStream } from '../../src/stream/index.ts';
import { describeKafka, useBrokers } from '../kafka/support/broker.ts';
import { readJson, uniqueName, until } from '../kafka/support/kafka.ts';
import { parseMetrics } from '../prometheus/programs.ts';
import { MAIN, workspace } from './run.ts';

test('the model holds through the noise, measures it, and reports the drift alone', () => {
  const { phases, rows } = workspace().json('demo');
  const [clean, noise, , drift] = phases;
  expect(rows).toBe(60_000);
  expect(noise.accuracy).toBeGreaterThan(0.9);
  expect(noise.observedAccuracy).toBeLessThan(0.72);
  expect(noise.estimatedWrongLabels).toBeCloseTo(noise.wrongLabels, 1);
  expect(clean.estimatedWrongLabels).toBeLessThan(0.05);
  expect(phases.map(({ drifts }) => drifts)).toEqual([0, 0, 0, 1]);
  expect(drift.accuracy).toBeGreaterThan(0.9);
});

test('without a terminal it prints plain lines and a summary', () => {
  const { status, stdout, stderr } = workspace().run('demo --rows 20000');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).toMatch(/row 5,001: 30% of the labels are wrong\n.*the model reports a drift\n.*It noticed/s);
  expect(stdout).not.toContain('\x1b');
});

describe.skipIf(process.platform !== 'linux')('on a terminal', () => {
  test('it draws charts, in place, and leaves the terminal as it was', async () => {
    const command = `stty cols 80 rows 24; "${process.execPath}" "${MAIN}" demo --rows 20000 --rate 1000000`;
    const { output, status } = workspace().start('script', ['-qec', command, '/dev/null']);
    expect(await status).toBe(0);
    expect(output.stdout).toMatch(/Row 20,000 of 20,000.*[▁▂▃▄▅▆▇█]{50}.*▲.*Try your own rows/s);
    expect(output.stdout).toContain('\x1b[9A\x1b[0J');
    expect(output.stdout.lastIndexOf('\x1b[?7h')).toBeGreaterThan(output.stdout.lastIndexOf('\x1b[?7l'));
  });
});

test('it serves metrics while it loops, and sums up when interrupted', async () => {
  const { child, output, status } = workspace().launch('demo --rows 1000 --loop --metrics-port 0');
  const [origin] = await until('the address', () => /http:\/\/127\.0\.0\.1:\d+/.exec(output.stderr));
  await until('a second lap', async () => {
    const values = parseMetrics(await (await fetch(`${origin}/metrics`)).text());
    return values['hrvfl_learned_total{model="demo"}'] > 1000;
  });
  for (const path of ['healthz', 'readyz']) expect((await fetch(`${origin}/${path}`)).status).toBe(200);
  child.kill('SIGINT');
  expect(await status).toBe(130);
  expect(output.stdout).toContain('Try your own rows');
});

test.each([
  ['--rows 5', 'at least 100'],
  ['--rate 0', 'above 0'],
  ['--metrics-port 70000', '0 to 65535'],
  ['--labels reviews', 'need --brokers'],
])('%s is refused', (flags, message) => {
  expect(workspace().run(`demo ${flags}`)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
});

describeKafka('--brokers', () => {
  const brokers = useBrokers();

  test('makes the topic and feeds it the same stream, without the true labels', async () => {
    const topic = uniqueName();
    const { output, status } = workspace().launch(`demo --rows 500 --brokers ${brokers.join()} --events ${topic}`);
    expect(await status, output.stderr).toBe(0);
    const row = ({ id }) => Number(id.split('-')[1]);
    const sent = (await readJson(brokers, topic)).sort((a, b) => row(a) - row(b));
    const stream = [...demoStream({ rows: 500 })];
    expect(sent).toEqual(stream.map(({ features, label }) => ({ id: expect.any(String), features, label })));
  });
});

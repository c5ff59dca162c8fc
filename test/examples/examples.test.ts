import { execFile, execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { workspace } from '../cli/run.ts';
import { describeKafka, useBrokers } from '../kafka/support/broker.ts';
import { until } from '../kafka/support/kafka.ts';
import { parseMetrics } from '../prometheus/programs.ts';

const run = (name) => execFileSync(process.execPath, [`examples/${name}`], { encoding: 'utf8' });

test('every example has a test: here or in docker.test.ts', () => {
  expect(readdirSync('examples').sort()).toEqual(['docker', 'kafka.js', 'late-labels.js', 'operator.js', 'payments']);
});

test('operator.js', () => {
  expect(run('operator.js')).toMatch(/is labelled \w+, but looks \w+\n.*drift after 4\d{4} .*kind="observed"} 0\.9/s);
});

test('late-labels.js', () => {
  expect(run('late-labels.js')).toMatch(/59500 labels came, and 500 are still to come\n.* 8\d\.\d% of them/);
});

describeKafka('on a broker', () => {
  const brokers = useBrokers();

  test('kafka.js', async () => {
    const { launch, start } = workspace();
    expect(await launch(`demo --rows 1000 --brokers ${brokers.join()}`).status).toBe(0);
    const { child, output, status } = start(process.execPath, [resolve('examples/kafka.js'), brokers.join()]);
    const [url] = await until('the address', () => /http\S+metrics/.exec(output.stdout));
    await until('the labels to be learned', async () => {
      return parseMetrics(await (await fetch(url)).text())['hrvfl_learned_total{model="demo"}'] >= 1000;
    });
    child.kill('SIGTERM');
    expect(await status, output.stderr).toBe(0);
    expect(output.stdout).toMatch(/predicted \d+000 events and learned \d+000 labels/);
  });

  // It starts a broker of its own, since its topics have fixed names.
  test('payments/story.js', async () => {
    const words = ['--import', 'tsx', 'examples/payments/story.js'];
    const { stdout } = await promisify(execFile)(process.execPath, words);
    const [before, harmed, after] = Array.from(stdout.matchAll(/declines (\d+)% of frauds and (\d+)%/g), (found) => ({
      caught: Number(found[1]),
      wronglyDeclined: Number(found[2]),
    }));
    expect(harmed.wronglyDeclined).toBeGreaterThan(20);
    for (const { caught, wronglyDeclined } of [before, after])
      expect([caught > 70, wronglyDeclined < 6]).toEqual([true, true]);
    expect(stdout).toMatch(/have checked [1-9]\d+ payments.*without source "importer": \d+ relearned/s);
  });
});

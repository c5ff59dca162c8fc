import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { until } from './kafka.ts';

const MAIN = fileURLToPath(new URL('../../../dist/src/cli/main.js', import.meta.url));

export function appFlags({ brokers, app, events, labels, predictions, stateDir }) {
  const flags = ['--brokers', brokers.join(','), '--app', app, '--events', events, '--predictions', predictions];
  return labels ? [...flags, '--labels', labels, '--state-dir', stateDir] : flags;
}

const running = new Set();

/** For a test that has timed out. */
export function killWorkers() {
  for (const child of running) child.kill('SIGKILL');
}
process.on('exit', killWorkers);

/** The built command, as a process of its own. */
export function startCommand(words, env = {}) {
  const child = spawn(process.execPath, [MAIN, ...words], { env: { ...process.env, NODE_ENV: 'production', ...env } });
  running.add(child);
  const worker = {
    pid: child.pid,
    output: '',
    /** The exit status, or the signal that ended it. */
    status: undefined,
    exited: once(child, 'close').then(([code, signal]) => {
      running.delete(child);
      return (worker.status = code ?? signal);
    }),
    logs: () =>
      worker.output
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    logged: (message, fields = {}) =>
      until(`"${message}" in the log`, () => {
        const matches = (entry) => Object.entries({ message, ...fields }).every(([key, value]) => entry[key] === value);
        const entry = worker.logs().find(matches);
        if (!entry && worker.status !== undefined) throw new Error(`The worker ended:\n${worker.output}`);
        return entry;
      }),
    signal: (name) => child.kill(name),
    end(name = 'SIGTERM') {
      child.kill(name);
      return worker.exited;
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (worker.output += text));
  return worker;
}

export const startWorker = (app, flags = [], env = {}) => startCommand(['kafka', ...appFlags(app), ...flags], env);

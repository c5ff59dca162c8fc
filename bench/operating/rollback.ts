import { setTimeout as sleep } from 'node:timers/promises';
import { followModel, fromKafka, rollBack } from 'hrvfl/kafka';
import { map } from 'rxjs';
import { until } from '../../test/kafka/support/kafka.ts';
import { startWorker } from '../../test/kafka/support/worker.ts';
import { uniqueName } from '../kafka/setting.ts';
import { numberRows } from '../peers/generated.ts';
import { percent, table } from '../table.ts';
import { labelled, newApp } from './setting.ts';

const [GOOD, BAD, PROBES] = [30_000, 2000, 1000];
const EXAMPLES = [...numberRows(GOOD + BAD + PROBES)];
const HELD_OUT = EXAMPLES.slice(-PROBES);
/** Long enough for the learner to have begun, and too short for it to finish. */
const KILL_AFTER_MS = 150;

const CASES = { 'no worker killed': 0, "the learner's worker killed": 1, 'both killed and started again': 2 };

async function measure(brokers: string[], kills: number): Promise<string[]> {
  const app = await newApp(brokers);
  const names = { brokers, app: app.app };
  const workers = [startWorker(app), startWorker(app)];
  const answers = new Map<string, string[]>();
  const note = map(({ value }: { value: Buffer | null }) => {
    const { id, prediction } = JSON.parse(String(value));
    answers.set(id, [...(answers.get(id) ?? []), prediction.label]);
  });
  const reading = fromKafka({ brokers, groupId: uniqueName('watch'), topics: [app.predictions] }, note).subscribe();
  let sent = 0;
  const send = (events: object[]): Promise<unknown> =>
    app.send(events.map((event) => ({ id: `e${sent++}`, ...event })));

  /** The accuracy of the app's own predictions for the held-out rows. */
  async function probe(): Promise<number> {
    const first = sent;
    await send(HELD_OUT.map(({ features }) => ({ features })));
    await until('the predictions', () => answers.size === sent, { interval: 10 });
    return HELD_OUT.filter(({ truth }, index) => answers.get(`e${first + index}`)?.[0] === truth).length / PROBES;
  }

  await Promise.all(workers.map((worker) => worker.logged('Started a task')));
  const live = await followModel(names);
  async function teach(events: object[]): Promise<number> {
    const version = live.version + events.length;
    await send(events);
    await until('the model', () => live.version === version);
    await sleep(300);
    return probe();
  }
  const before = await teach(EXAMPLES.slice(0, GOOD).map(labelled));
  const to = new Date();
  const harmed = await teach(
    EXAMPLES.slice(GOOD, GOOD + BAD).map(({ features, label }) => ({ features, label: String(1 - Number(label)) })),
  );
  await live.close();

  const holdsLearner = (worker: (typeof workers)[0]): boolean =>
    worker
      .logs()
      .findLast(({ partitions }) => partitions)
      .partitions.includes(`${app.app}.examples[0]`);
  const victims = kills === 1 ? workers.filter(holdsLearner) : workers.slice(0, kills);
  const started = performance.now();
  const rollback = rollBack(names, { to });
  await sleep(KILL_AFTER_MS);
  await Promise.all(victims.map((worker) => worker.end('SIGKILL')));
  if (kills === 2) workers.push(startWorker(app), startWorker(app));
  await rollback;
  let after = await probe();
  while (after < before - 0.005) after = await probe();
  const seconds = (performance.now() - started) / 1000;

  await Promise.all(workers.map((worker) => worker.end()));
  reading.unsubscribe();
  const once = [...answers.values()].filter(({ length }) => length === 1).length;
  return [...[before, harmed, after].map(percent), seconds.toFixed(1), `${once} of ${sent}`];
}

export async function rollbackTable(brokers: string[]): Promise<string> {
  const rows = [];
  for (const [name, kills] of Object.entries(CASES)) rows.push([name, ...(await measure(brokers, kills))]);
  return table(
    [
      'During the rollback',
      'accuracy before',
      'after the bad labels',
      'after the rollback',
      'seconds',
      'events with one prediction',
    ],
    rows,
  );
}

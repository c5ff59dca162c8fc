// Events a second through Kafka, beside two plain loops. Usage: npm run build && npx tsx bench/kafka-throughput.ts [events] [rounds]
import { execFile, execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { STATE_DIR } from '../scripts/broker/state-dir.ts';
import { fill, newTopic, records, runner, uniqueName, withBrokers } from './kafka/setting.ts';
import { ensureInstalled, PYTHON, river } from './peers/toolkits.ts';
import { median, medianAndRange, rounded, table } from './table.ts';

const EVENTS = Number(process.argv[2] ?? 1_000_000);
const ROUNDS = Number(process.argv[3] ?? 2);
const CONFLUENT_VERSION = '2.16.2';
/** The Python loop runs at a steady pace from its start, so it takes a part of the backlog. */
const SHORT = Math.ceil(EVENTS / 8);

ensureInstalled(river);
ensureInstalled({
  name: 'confluent-kafka',
  version: CONFLUENT_VERSION,
  install: () =>
    void execFileSync(PYTHON, ['-m', 'pip', 'install', '--quiet', `confluent-kafka==${CONFLUENT_VERSION}`]),
  runner: [],
});

await withBrokers(async (brokers) => {
  const [events, unlabelled, labels] = await Promise.all(
    ['events', 'unlabelled', 'labels'].map((stem) => newTopic(brokers, stem)),
  );
  await fill(brokers, EVENTS, { [events]: records.labelled });
  await fill(brokers, EVENTS, { [unlabelled]: records.unlabelled, [labels]: records.label });

  let learning = '';
  const python = fileURLToPath(new URL('kafka/run_river.py', import.meta.url));
  const contenders: [name: string, command: (job: { app: string }) => [string, string[]]][] = [
    ['kafkajs: consume, parse and produce; no model', (job) => runner('run-kafkajs.js', job)],
    [
      `Python: confluent-kafka ${CONFLUENT_VERSION} and River ${river.version}'s logistic regression`,
      (job) => [PYTHON, [python, JSON.stringify({ ...job, count: SHORT })]],
    ],
    ['hrvfl: every event carries a label', (job) => ((learning = job.app), runner('run-hrvfl.js', job))],
    [
      'hrvfl: every label comes late, through the join',
      (job) => runner('run-hrvfl.js', { ...job, events: unlabelled, labels, stateDir: STATE_DIR }),
    ],
    ['hrvfl: predict-only', (job) => runner('run-hrvfl.js', { ...job, predictOnly: true, follow: learning })],
  ];

  const rates = contenders.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, [, command]] of contenders.entries()) {
      const job = {
        brokers,
        app: uniqueName('app'),
        events,
        predictions: await newTopic(brokers, 'out'),
        count: EVENTS,
      };
      const { stdout } = await promisify(execFile)(...command(job));
      const { done, seconds } = JSON.parse(stdout.trim().split('\n').at(-1) as string);
      rates[index].push(done / seconds);
    }
  }

  const ratio = (own: number[], peer: number): string => `${rounded(median(own) / median(rates[peer]))}×`;
  const rows = contenders.map(([name], index) => [
    name,
    medianAndRange(rates[index]),
    ratio(rates[index], 0),
    ratio(rates[index], 1),
  ]);
  console.log(table(['One process', 'events/s', 'of kafkajs', 'of Python'], rows));
});

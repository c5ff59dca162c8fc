// One worker's memory over a long backlog. Usage: npm run build && npx tsx bench/kafka-memory.ts [events] [late]
// It needs about 5 GB of temporary disk.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { STATE_DIR } from '../scripts/broker/state-dir.ts';
import { fill, newTopic, records, runner, uniqueName, withBrokers } from './kafka/setting.ts';
import { median, rounded, table } from './table.ts';

const EVENTS = Number(process.argv[2] ?? 5_000_000);
const LATE = process.argv[3] === 'late';
const PARTS = 5;

await withBrokers(async (brokers) => {
  const events = await newTopic(brokers, 'events');
  const labels = LATE ? await newTopic(brokers, 'labels') : undefined;
  await fill(
    brokers,
    EVENTS,
    labels ? { [events]: records.unlabelled, [labels]: records.label } : { [events]: records.labelled },
  );
  const job = { brokers, app: uniqueName('app'), events, labels, predictions: uniqueName('out'), count: EVENTS };
  const { stdout } = await promisify(execFile)(
    ...runner('run-hrvfl.js', { ...job, ...(labels && { stateDir: STATE_DIR }) }),
    { maxBuffer: 2 ** 26 },
  );
  const samples: { done: number; seconds: number; rss: number }[] = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

  const rows = Array.from({ length: PARTS }, (_, part) => {
    const [from, to] = [part, part + 1].map((edge) => (edge * EVENTS) / PARTS);
    const own = samples.filter(({ done }) => done > from && done <= to);
    const megabytes = own.map(({ rss }) => rss / 2 ** 20);
    return [`${rounded(from)} to ${rounded(to)}`, rounded(median(megabytes)), rounded(Math.max(...megabytes))];
  });
  console.log(table(['Events', 'median resident MB', 'peak MB'], rows));
});

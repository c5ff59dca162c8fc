// Accuracy through Kafka against one process. Usage: npm run build && npx tsx bench/kafka-accuracy.ts DATA_FOLDER [cases...]
import { OnlineClassifier } from 'hrvfl';
import { fromKafka } from 'hrvfl/kafka';
import { lastValueFrom, map, take, toArray } from 'rxjs';
import { startWorker } from '../test/kafka/support/worker.ts';
import { type Example, loadCase } from './cases.ts';
import { fill, newTopic, uniqueName, withBrokers } from './kafka/setting.ts';
import { mean, meanAndDeviation, percent, table } from './table.ts';

const [folder, ...names] = process.argv.slice(2);
if (!folder) throw new Error('Give the data folder');
const SEEDS = [0, 1, 2];

/** The answers in the order of the rows. The whole case is waiting as a backlog when the two workers start. */
async function throughKafka(brokers: string[], rows: Example[]): Promise<unknown[]> {
  const [events, predictions] = [await newTopic(brokers, 'events'), await newTopic(brokers, 'out')];
  await fill(brokers, rows.length, {
    [events]: (id) => JSON.stringify({ id, features: rows[id].features, label: rows[id].label }),
  });
  const app = { brokers, app: uniqueName('app'), events, predictions };
  const workers = [startWorker(app), startWorker(app)];
  const source = fromKafka(
    { brokers, groupId: uniqueName('watch'), topics: [predictions] },
    map(({ value }) => JSON.parse(String(value))),
  );
  const outputs = await lastValueFrom(source.pipe(take(rows.length), toArray()));
  await Promise.all(workers.map((worker) => worker.end()));
  if (workers.some((worker) => !worker.logs().at(-1).scored)) throw new Error('Only one worker took part');
  return outputs.sort((a, b) => a.id - b.id).map(({ prediction }) => prediction.label);
}

function secondHalf(rows: Example[], answers: unknown[]): number {
  return mean(rows.map(({ truth }, row) => Number(answers[row] === truth)).slice(rows.length / 2));
}

await withBrokers(async (brokers) => {
  const lines = [];
  for (const name of names.length > 0 ? names : ['adult', 'electricity']) {
    const [alone, kafka]: number[][] = [[], []];
    for (const seed of SEEDS) {
      const rows = loadCase(folder, name, { noise: 0.2, seed });
      const model = new OnlineClassifier();
      alone.push(
        secondHalf(
          rows,
          rows.map(({ features, label }) => model.learn(features, label).prediction.label),
        ),
      );
      kafka.push(secondHalf(rows, await throughKafka(brokers, rows)));
    }
    lines.push([name, meanAndDeviation(alone), meanAndDeviation(kafka), percent(mean(kafka) - mean(alone))]);
  }
  console.log(table(['Second half, 20% wrong labels', 'in process', '6 partitions, 2 workers', 'difference'], lines));
});

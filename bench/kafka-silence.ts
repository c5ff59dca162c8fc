// A stream whose only labels are late chargebacks, replayed a day at a time through Kafka.
// Usage: npm run build && npx tsx bench/kafka-silence.ts DATA_FOLDER
import { OnlineClassifier, type Prediction } from 'hrvfl';
import { runPipeline } from 'hrvfl/kafka';
import { Scores } from 'hrvfl/stream';
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { STATE_DIR } from '../scripts/broker/state-dir.ts';
import { readJson, until } from '../test/kafka/support/kafka.ts';
import { loadCase, uniform } from './cases.ts';
import { newTopic, uniqueName, withBrokers } from './kafka/setting.ts';
import { mean, percent, table } from './table.ts';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Give the data folder');
const DAY = 86_400_000;
const [DAYS, WINDOW_DAYS, LEAST_DELAY, MOST_DELAY] = [60, 21, 3, 20];
/** The first day that starts with a day's events matured. */
const FIRST_SCORED_DAY = WINDOW_DAYS + 1;

const examples = loadCase(folder, 'rare_adult');
const common = examples.filter(({ truth }) => truth === examples[0].truth).length > examples.length / 2;
const random = uniform(1);
const epoch = Date.now() - (DAYS + 1) * DAY;
const rows = examples.map(({ features, truth }, id) => {
  const days = (id * DAYS) / examples.length;
  const label = (truth === examples[0].truth) === common ? 'genuine' : 'fraud';
  const reportDay = Math.floor(days) + LEAST_DELAY + Math.floor(random() * (MOST_DELAY - LEAST_DELAY + 1));
  return { id, features, label, day: Math.floor(days), time: epoch + Math.floor(days * DAY), reportDay };
});
const days = Array.from({ length: DAYS }, (_, day) => rows.filter((row) => row.day === day));
const rate = mean(rows.map(({ label }) => Number(label === 'fraud')));

/** Before each day it is given the true labels of the day whose window has just closed. */
function inProcess(model: OnlineClassifier): Prediction[] {
  return days.flatMap((today, day) => {
    for (const { features, label } of days[day - FIRST_SCORED_DAY] ?? []) model.learn(features, label, { late: true });
    return today.map(({ features }) => model.predict(features));
  });
}

/** Each day's file of chargebacks is written as the day begins. */
async function throughKafka(brokers: string[]): Promise<Prediction[]> {
  const [events, labels, predictions] = await Promise.all(
    ['events', 'labels', 'out'].map((stem) => newTopic(brokers, stem)),
  );
  const join = { defaultLabel: 'genuine', ttl: WINDOW_DAYS * DAY };
  const pipeline = await runPipeline({
    brokers,
    app: uniqueName('app'),
    events,
    labels,
    predictions,
    join,
    stateDir: STATE_DIR,
  });
  const producer = new Kafka({ brokers, logLevel: logLevel.NOTHING }).producer({
    createPartitioner: Partitioners.DefaultPartitioner,
  });
  await producer.connect();
  const sent = { events: 0, labels: 0 };
  const caughtUp = (): Promise<unknown> =>
    until('the app to catch up', () => {
      const { join: counts, pending, served } = pipeline.stats();
      const due = counts.events - (pending?.events ?? 0);
      return counts.events === sent.events && counts.labels === sent.labels && served?.version === due;
    });
  for (const [day, today] of days.entries()) {
    const file = rows.filter(({ label, reportDay }) => label === 'fraud' && reportDay === day);
    const chargebacks = file.map(({ id, label }) => ({
      value: JSON.stringify({ id, label }),
      timestamp: String(epoch + day * DAY),
    }));
    if (file.length > 0) await producer.send({ topic: labels, messages: chargebacks });
    sent.labels += file.length;
    await caughtUp();
    const messages = today.map(({ id, features, time }) => ({
      value: JSON.stringify({ id, features }),
      timestamp: String(time),
    }));
    await producer.send({ topic: events, messages });
    sent.events += today.length;
    await until('the predictions', () => pipeline.stats().join.events === sent.events);
  }
  await Promise.all([pipeline.stop(), producer.disconnect()]);
  if (pipeline.stats().deadLetters > 0) throw new Error('Some labels were lost');
  return (await readJson(brokers, predictions)).sort((a, b) => a.id - b.id).map(({ prediction }) => prediction);
}

function summarise(name: string, answers: Prediction[]): string[] {
  const scores = new Scores();
  const ratios = days.slice(FIRST_SCORED_DAY).map((today) => {
    for (const { id, label } of today) scores.add(label, answers[id]);
    return mean(today.map(({ id }) => answers[id].probabilities.fraud ?? 0)) / rate;
  });
  const precision = scores.summary().classes.find(({ label }) => label === 'fraud')?.averagePrecision ?? Number.NaN;
  const close = ratios.filter((ratio) => Math.abs(ratio - 1) <= 0.2).length;
  const [least, average, most] = [Math.min(...ratios), mean(ratios), Math.max(...ratios)].map((ratio) =>
    ratio.toFixed(2),
  );
  return [name, percent(precision), `${average} (${least}–${most})`, `${close} of ${ratios.length}`];
}

await withBrokers(async (brokers) => {
  const model = new OnlineClassifier();
  const lines = [
    summarise('in process, given the matured labels in order', inProcess(model)),
    summarise('Kafka, with `--default-label`', await throughKafka(brokers)),
    // It has learned some of these rows, so its precision would flatter it.
    summarise(
      'the last model, on every day',
      rows.map(({ features }) => model.predict(features)),
    ).with(1, ''),
  ];
  console.log(
    table(['rare_adult', 'average precision, %', "a day's mean probability over the rate", 'days within 20%'], lines),
  );
});

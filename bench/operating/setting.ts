import { setTimeout as sleep } from 'node:timers/promises';
import { toKafka } from 'hrvfl/kafka';
import { from, lastValueFrom } from 'rxjs';
import type { Example } from '../cases.ts';
import { newTopic, uniqueName } from '../kafka/setting.ts';

export interface BenchApp {
  brokers: string[];
  app: string;
  events: string;
  predictions: string;
  send: (events: object[]) => Promise<unknown>;
}

export async function newApp(brokers: string[]): Promise<BenchApp> {
  const [events, predictions] = [await newTopic(brokers, 'events'), await newTopic(brokers, 'out')];
  const sink = toKafka({ brokers, topic: events });
  let key = 0;
  const send = (values: object[]): Promise<unknown> =>
    lastValueFrom(from(values.map((value) => ({ key: String(key++), value }))).pipe(sink));
  return { brokers, app: uniqueName('app'), events, predictions, send };
}

export const labelled = ({ features, label }: Example): object => ({ features, label });

/** Sends them one by one at a steady rate, and gives the time at which each was due. */
export async function trickle({ send }: BenchApp, examples: Example[], perSecond: number): Promise<number[]> {
  const started = Date.now();
  const times = examples.map((_, index) => started + (1000 * index) / perSecond);
  for (const [index, example] of examples.entries()) {
    await sleep(times[index] - Date.now());
    await send([labelled(example)]);
  }
  return times;
}

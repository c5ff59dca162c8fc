import type { Reader } from '../client/reader.ts';
import type { KafkaRecord } from '../client/types.ts';

/** Enough to keep the thread busy while this process's scorers hold the event loop. */
export const EXAMPLES_FETCH_BYTES: number = 2 ** 22;

/** Removes the records in hand up to the first that `belongs` is false of. */
export function takeWhile(reader: Reader, belongs: (record: KafkaRecord) => boolean): KafkaRecord[] {
  const records: KafkaRecord[] = [];
  for (let next = reader.peek(); next && belongs(next); next = reader.peek()) records.push(...reader.take(1));
  return records;
}

/** The records before `end`, a fetch at a time. */
export async function* recordsBefore(reader: Reader, end: number): AsyncGenerator<KafkaRecord[]> {
  for await (const records of reader.until(end)) yield records.filter(({ offset }) => offset < end);
}

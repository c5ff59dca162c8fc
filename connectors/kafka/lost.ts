import type { ReaderOptions } from './client/reader.ts';
import type { TopicPartition } from './client/types.ts';
import type { Log } from './log.ts';

/** What a reader should do about records that retention deleted before it got to them. */
export function lostRecords(skip: boolean, { topic, partition }: TopicPartition, log: Log): ReaderOptions {
  if (!skip) return {};
  return {
    onLost: (from, to) => log({ level: 'error', message: 'Skipped deleted records', topic, partition, from, to }),
  };
}

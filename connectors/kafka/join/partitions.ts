import { rankOf } from '../../../src/stream/join-sampling.ts';
import type { TopicPartition } from '../client/types.ts';

export type JoinTopics = Record<
  'eventsById' | 'labelsById' | 'labelOffsets' | 'joinState' | 'soleJoin' | 'solePending',
  string
>;

/** Every commit of a scorer writes to every join task, and this many keep the one learner more than busy. */
export const MOST_JOIN_TASKS = 16;

/** The last two are those of 0.1.0. */
export function joinTopics(app: string): JoinTopics {
  return {
    eventsById: `${app}.events-by-id`,
    labelsById: `${app}.labels-by-id`,
    labelOffsets: `${app}.label-offsets`,
    joinState: `${app}.join-state`,
    soleJoin: `${app}.join`,
    solePending: `${app}.pending`,
  };
}

/** The join task of an id. It takes the hash's low bits, so each task has ids of every rank. */
export function joinTaskOf(id: string | number, tasks: number): number {
  return (rankOf(String(id)) * 2 ** 32) % tasks;
}

export function placesOf(topic: string, length: number): TopicPartition[] {
  return Array.from({ length }, (_, partition) => ({ topic, partition }));
}

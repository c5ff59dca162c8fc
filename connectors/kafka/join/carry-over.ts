import { countPartitions, offsetAt, partitionsOf } from '../client/topics.ts';
import type { Task } from '../pipeline/task.ts';
import type { Entry } from '../stored/join-pages.ts';
import { type ParcelItem, readParcel } from '../stored/parcels.ts';
import { soleJoinCheckpoint, soleJoinEntries } from '../stored/sole-join.ts';
import { EventFeed } from './event-feed.ts';
import { LabelFeed } from './label-feed.ts';
import { joinTaskOf } from './partitions.ts';

interface Heir {
  adopt(id: string, entry: Entry): void;
  addEvent(item: ParcelItem, isLabelJoined: boolean): void;
}

/**
 * Gives a new join task its share of what 0.1.0's one joiner held or had yet to read, if there was such a joiner. The task
 * commits it all at once, or nothing if it has been told to stop.
 */
export async function carryOver(task: Task, heir: Heir): Promise<void> {
  const { connection, claim, worker } = task;
  const { own } = worker.settings;
  if ((await countPartitions(connection, own.solePending)) === 0) return;
  const places = await partitionsOf(connection, own.solePending);
  // Once the scorers and the router have been heard from, they have fenced all who wrote to the old topics.
  const [events, labels] = [own.eventsById, own.labelsById].map((topic) => task.open({ ...claim, topic }, 0));
  await hear(new EventFeed(events, undefined), places.length, claim.signal);
  await hear(new LabelFeed(labels, undefined), 1, claim.signal);
  if (claim.signal.aborted) return;

  const isOwn = (id: string | number): boolean => joinTaskOf(id, worker.limits.joinTasks) === claim.partition;
  const saved = await soleJoinCheckpoint(connection, own);
  for (const [id, entry] of saved ? await soleJoinEntries(connection, own, isOwn) : []) heir.adopt(id, entry);
  for (const place of places) {
    const { parcel = 0, next = 0 } = saved?.events[place.partition] ?? {};
    for await (const records of task.open(place, parcel).until(await offsetAt(connection, 'end', place))) {
      for (const { items, joined } of records.map(readParcel)) {
        for (const item of items) if (item.offset >= next && isOwn(item.id as string)) heir.addEvent(item, joined);
      }
    }
  }
}

/** Each writer's first parcel has only its progress. */
async function hear(feed: EventFeed | LabelFeed, partitions: number, signal: AbortSignal): Promise<void> {
  for (let partition = 0; partition < partitions; partition++) {
    while (!(partition in feed.progress) && !signal.aborted) await feed.fetch();
  }
}

import { randomInt } from 'node:crypto';
import type { ResolvedLimits } from '../../../src/stream/join-options.ts';
import { nameOf } from '../client/types.ts';
import { SetupError, START_ANEW } from '../errors.ts';
import type { Task } from '../pipeline/task.ts';
import { carryOver } from './carry-over.ts';
import { Changelog } from './changelog.ts';
import { DamagedDisk, Disk } from './disk.ts';
import { EventFeed } from './event-feed.ts';
import { Joiner } from './joiner.ts';
import { LabelFeed } from './label-feed.ts';
import { PagedStore } from './paged-store.ts';
import { runRounds } from './rounds.ts';

/** Opens a join task's file, brings it up to date with Kafka, and works until the task is told to stop. */
export async function runJoiner(task: Task): Promise<void> {
  const { own, stateDir } = task.worker.settings;
  const place = { topic: own.joinState, partition: task.claim.partition };
  await task.checkTopics([place.topic]);
  const disk = await Disk.open(stateDir, `${nameOf(place)} ${task.topicIds[place.topic]}`);
  try {
    const joiner = await restore(task, new Changelog(task, place, disk), disk);
    if (joiner) await runRounds(task, joiner);
  } catch (error) {
    if (error instanceof DamagedDisk) disk.discard();
    throw error;
  } finally {
    disk.close();
  }
}

/** Undefined if the task was told to stop meanwhile. */
async function restore(task: Task, log: Changelog, disk: Disk): Promise<Joiner | undefined> {
  const { claim, worker } = task;
  const [{ own, join }, { joinTasks }] = [worker.settings, worker.limits];
  const saved = await log.lastCheckpoint();
  await task.checkTopics([own.eventsById, own.labelsById, own.joinState], saved?.topicIds);
  if (saved && saved.tasks !== joinTasks) {
    throw new SetupError(`"${own.joinState}" had ${saved.tasks} partitions, and now has ${joinTasks}. ${START_ANEW}`);
  }
  const { partition } = claim;
  const events = new EventFeed(await task.resume(claim, saved?.events.parcel), saved?.events);
  const labels = new LabelFeed(
    await task.resume({ topic: own.labelsById, partition }, saved?.labels.parcel),
    saved?.labels,
  );
  const share = (limit: number | undefined): number => Math.ceil((limit as number) / joinTasks);
  const limits = { ...join, maxPending: share(join.maxPending), maxBytes: share(join.maxBytes) } as ResolvedLimits;
  const pages = saved?.pages ?? { salt: randomInt(2 ** 31), rows: 0, digest: 0 };
  const store = await log.restore(() => PagedStore.load(log, pages, limits.maxPending, limits.maxBytes));
  if (store === undefined) return undefined;

  const joiner = new Joiner({ task, log, disk, store, events, labels }, limits, saved);
  if (saved === undefined) await carryOver(task, joiner);
  if (claim.signal.aborted) return undefined;
  await joiner.start();
  return joiner;
}

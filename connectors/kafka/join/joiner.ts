import type { ResolvedLimits } from '../../../src/stream/join-options.ts';
import { offsetsAt, partitionsOf } from '../client/topics.ts';
import type { TopicPartition } from '../client/types.ts';
import { joinTotals, scoreTotals } from '../pipeline/meter.ts';
import type { Task } from '../pipeline/task.ts';
import { type Entry, heldLabel } from '../stored/join-pages.ts';
import { type ParcelItem, ParcelPacker } from '../stored/parcels.ts';
import type { Changelog, JoinCheckpoint } from './changelog.ts';
import { JoinClock } from './clock.ts';
import type { Disk } from './disk.ts';
import { DiskJoin } from './disk-join.ts';
import type { EventFeed } from './event-feed.ts';
import type { LabelFeed } from './label-feed.ts';
import { nextFeed } from './next-feed.ts';
import { deadLetterOf, examplesOf, type Result, type Topics } from './output.ts';
import type { PagedStore } from './paged-store.ts';
import { isCommitFull, RECORD_BYTES } from './rounds.ts';

const MANY_LABELS = 100;
/** The join stops growing before it leaves a disk less than this. */
const SPARE_DISK_BYTES = 2 ** 28;
const LEAST_ROOM_BYTES = 2 ** 22;

interface Parts {
  task: Task;
  log: Changelog;
  disk: Disk;
  store: PagedStore;
  events: EventFeed;
  labels: LabelFeed;
}

/** Matches the late labels of a share of the ids to their scored events, and passes the examples on to the learner. */
export class Joiner {
  readonly #parts: Parts;
  readonly #topics: Topics;
  readonly #join: DiskJoin;
  readonly #clock: JoinClock;
  /** The partitions of the labels and of the events. */
  #inputs: TopicPartition[][] = [];
  /** By the wall clock. Whatever had been written by then falls within the round. */
  #roundStarted = Date.now();
  #examples = new ParcelPacker();
  #uncommittedBytes = 0;
  #committed = { text: '', at: 0, evicted: 0, bytes: 0 };

  constructor(parts: Parts, limits: ResolvedLimits, saved: JoinCheckpoint | undefined) {
    const { task, store } = parts;
    const { events, labels } = task.worker.settings;
    this.#parts = parts;
    this.#topics = { events, labels: labels as string };
    this.#clock = new JoinClock(saved?.clock ?? null);
    this.#join = new DiskJoin(
      {
        ...limits,
        copy: (event) => event,
        predicted: ({ predicted }) => predicted,
        onDrop: (drop) => {
          const letter = deadLetterOf(drop, this.#topics);
          if (letter) task.deadLetters.push(letter);
        },
      },
      store,
    );
    this.#join.lostLabels = saved?.lostLabels ?? null;
  }

  async start(): Promise<void> {
    const { task, events, labels } = this.#parts;
    for (const feed of [events, labels]) task.report(feed.reader, feed);
    await this.upkeep();
    await this.#commit();
    task.restored({ pending: task.status.gauges.pending });
  }

  async upkeep(): Promise<void> {
    const { task, events, labels } = this.#parts;
    const { connection } = task;
    this.#inputs = [
      await partitionsOf(connection, this.#topics.labels),
      await partitionsOf(connection, this.#topics.events),
    ];
    // Even an idle task writes a parcel when it starts. Left unread, its expiry would look like lost records.
    for (const feed of [events, labels]) if (feed.position === feed.reader.position) await feed.fetch(0);
  }

  async round(): Promise<boolean> {
    const { task, events, labels } = this.#parts;
    this.#roundStarted = Date.now();
    // Labels first: an event that was written before one of them then falls within the same round.
    labels.startRound(await offsetsAt(task.connection, 'committed', this.#inputs[0]));
    events.startRound(await offsetsAt(task.connection, 'committed', this.#inputs[1]));
    let feed = nextFeed(events, labels, this.#join);
    const hasWork = feed !== undefined;
    for (; feed && !task.claim.signal.aborted; feed = nextFeed(events, labels, this.#join)) {
      if (!feed.hasNext) await this.#fetch(feed);
      else if (feed === labels) this.#takeLabel();
      else this.#takeEvent();
      if (isCommitFull(task, this.#uncommittedBytes)) await this.#advanceAndCommit();
      if (task.shouldYield) await task.yield();
    }
    await this.#advanceAndCommit();
    return hasWork;
  }

  adopt(id: string, entry: Entry): void {
    this.#join.adopt(id, entry);
    if (entry.state === 'expired') return;
    for (const side of ['events', 'labels'] as const) this.#clock.reach(side, entry.since);
  }

  addEvent({ id, predicted, partition, offset, given, event: text, time }: ParcelItem, isLabelJoined: boolean): void {
    const event = { id: id as string, predicted, partition, offset, text };
    const own = given && heldLabel(given, partition, offset, true);
    const [join, at] = [this.#join, this.#timeOf(time)];
    if (time > 0) this.#clock.include(at);
    this.#uncommittedBytes += RECORD_BYTES + text.length;
    this.#collect(
      own && !isLabelJoined ? join.addLearned(event.id, event, own, at) : join.addEvent(event.id, event, at, own),
      at,
    );
  }

  #takeEvent(): void {
    const { events } = this.#parts;
    const { isLabelJoined } = events;
    this.addEvent(events.take(), isLabelJoined);
  }

  #takeLabel(): void {
    const { id, given, partition, offset, time } = this.#parts.labels.take();
    const at = this.#timeOf(time);
    if (time > 0) this.#clock.include(at);
    this.#uncommittedBytes += RECORD_BYTES;
    this.#collect(this.#join.addLabel(id, heldLabel(given, partition, offset), at), at);
  }

  async #fetch(feed: EventFeed | LabelFeed): Promise<void> {
    const commitDue = this.#committed.at + this.#parts.task.worker.settings.commitInterval;
    if (await feed.fetch(Math.max(0, Math.ceil(commitDue - performance.now())))) return;
    // The scorer that is missing may itself be waiting for the learner to get what is held here.
    await this.#advanceAndCommit();
    await feed.fetch();
  }

  /** The present, if a timestamp is missing or in the future. */
  #timeOf(timestamp: number): number {
    if (timestamp <= 0) return Date.now();
    return timestamp <= this.#roundStarted ? timestamp : Math.min(timestamp, Date.now());
  }

  #collect(result: Result, time: number): void {
    for (const example of examplesOf(result, time, this.#topics)) {
      this.#examples.add(example);
      this.#uncommittedBytes += example.event.length;
    }
  }

  /** No wait ends while its partner may be among the round's unread records. */
  #now(): number {
    const { events, labels } = this.#parts;
    const wall = this.#roundStarted;
    // The clock starts at the earliest record, which a scorer that is waited for may have.
    if (this.#clock.checkpoint === null && !events.isDone && !events.hasHeardFromAll) return 0;
    this.#clock.reach('labels', Math.min(labels.reached, wall));
    this.#clock.reach('events', Math.min(events.takeLatest(), wall));
    return Math.min(this.#clock.read(wall), labels.isDone ? wall : (labels.nextTime ?? 0));
  }

  async #advanceAndCommit(): Promise<void> {
    const { task, store, events } = this.#parts;
    const [now, keepEarly] = [this.#now(), !events.isDone];
    store.seal();
    store.maxBytes = Math.min(this.#join.maxBytes, this.#roomOnDisk());
    while (!task.claim.signal.aborted) {
      const step = this.#join.advanceOne(now, keepEarly) || this.#join.evictOne();
      if (step === false) break;
      if (step !== true) this.#collect(step, now);
      this.#uncommittedBytes += RECORD_BYTES;
      if (isCommitFull(task, this.#uncommittedBytes / 2)) await this.#commit();
      if (task.shouldYield) await task.yield();
    }
    await this.#commit();
  }

  /** What the join may grow to, if every other task grows on the same disk and pages are only half full. */
  #roomOnDisk(): number {
    const { task, disk } = this.#parts;
    const { shared, own } = disk.freeBytes;
    const free = own + Math.max(0, shared - SPARE_DISK_BYTES) / task.worker.limits.joinTasks;
    return Math.max(LEAST_ROOM_BYTES, this.#committed.bytes + free / 2);
  }

  async #commit(): Promise<void> {
    const { task, log, store, events, labels } = this.#parts;
    const checkpoint = {
      tasks: task.worker.limits.joinTasks,
      topicIds: task.topicIds,
      events: events.checkpoint,
      labels: labels.checkpoint,
      clock: this.#clock.checkpoint,
      lostLabels: this.#join.lostLabels,
      pages: store.save(),
    };
    const text = JSON.stringify(checkpoint);
    if (!log.hasChanges && text === this.#committed.text) return;
    const records = this.#examples.pack({ topic: this.#topics.labels, joined: true, progress: events.progress });
    task.counts.join = joinTotals(this.#join);
    task.counts.labels = task.counts.join.labels;
    task.counts.scores = scoreTotals(this.#join.scores);
    await log.commit(checkpoint, [{ topic: task.worker.settings.own.examples, partition: 0, records }]);
    if (this.#uncommittedBytes > 0) task.status.progressed();
    this.#report();
    [this.#examples, this.#uncommittedBytes] = [new ParcelPacker(), 0];
    this.#committed = { text, at: performance.now(), evicted: task.counts.join.evicted, bytes: store.bytes };
  }

  #report(): void {
    const { task, store, events } = this.#parts;
    const { evicted, keptShare, matched, pendingEvents, pendingLabels, bytes } = this.#join.stats();
    task.status.gauges.pending = { events: pendingEvents, labels: pendingLabels };
    task.status.gauges.joinRoom = { bytes, keptShare, holdsLabels: this.#join.defaultLabel !== undefined };
    // Either trouble reaches the dead letters only later, or never.
    if (evicted > this.#committed.evicted) {
      const remedy = store.maxBytes < this.#join.maxBytes ? 'its disk is short of space' : 'see --max-pending-bytes';
      const message = `The join is full, so only a sample of the events can get a label; ${remedy}`;
      task.warn(message, { keptShare: Number(keptShare.toPrecision(3)), evicted });
    } else if (evicted === 0 && pendingLabels > Math.max(MANY_LABELS, matched) && events.isDone) {
      task.warn('Most labels have found no event so far; check that their ids agree', { pendingLabels, matched });
    }
  }
}

// A join task's two inputs, and the order in which it takes from them.
import type { LabelJoin } from '../../../src/stream/index.ts';
import type { Reader } from '../client/reader.ts';
import type { KafkaRecord } from '../client/types.ts';
import { type LabelParcel, unpackLabels } from '../stored/label-parcels.ts';
import { headerOf, type Parcel, type ParcelItem, readParcel } from '../stored/parcels.ts';
import type { JoinCheckpoint } from './changelog.ts';
import { earliestFromEach } from './label-sources.ts';

type Saved = JoinCheckpoint['labels'];
type Progress = Record<number, number>;

/** From here on, a side of the join is spared if the other has records to take. */
const NEARLY_FULL = 0.8;
/** How much of the other scorers' events is held while one scorer is waited for. */
const MOST_HELD_BYTES = 2 ** 24;

/** The parcels of one writer that have been fetched and not used up. */
class Lane<P extends Parcel | LabelParcel> {
  readonly records: KafkaRecord[] = [];
  parcel: P | undefined;
  /** For each row of the parcel, its place in the order of time. */
  times: number[] = [];
  row = 0;
  lastTime = Number.POSITIVE_INFINITY;
}

/**
 * The task's share of an input topic, as other tasks pass it on. Its round ends at offsets of that topic, so it waits for
 * a task that is behind.
 */
abstract class Feed<P extends Parcel | LabelParcel> {
  readonly reader: Reader;
  /** By partition of the input topic, the offset before which all has been taken. Absent until it is heard from. */
  readonly progress: Progress;
  isDone = true;
  /** The time of the round's oldest record, or undefined if only a fetch can tell. */
  nextTime: number | undefined;
  protected readonly lanes: Lane<P>[] = [];
  protected next: Lane<P> | undefined;
  protected heldBytes = 0;
  protected ends: number[] = [];
  #roundStart: Progress = {};

  constructor(reader: Reader, saved: Saved | undefined) {
    this.reader = reader;
    this.progress = { ...saved?.progress };
  }

  /** If not, the feed must fetch. */
  get hasNext(): boolean {
    return this.next?.parcel !== undefined;
  }

  /** The first parcel that is not used up. A successor reads on from there, and skips what `progress` covers. */
  get position(): number {
    return this.lanes.reduce(
      (least, { records }) => Math.min(least, records[0]?.offset ?? least),
      this.reader.position,
    );
  }

  get checkpoint(): Saved {
    return { parcel: this.position, progress: { ...this.progress } };
  }

  /** How much of the round has been taken of these partitions. */
  shareTaken(partitions: number[] = [...this.ends.keys()]): number {
    const since = (marks: Progress): number =>
      partitions.reduce((sum, partition) => sum + (marks[partition] ?? 0) - (this.#roundStart[partition] ?? 0), 0);
    return since(this.progress) / since(this.ends);
  }

  startRound(ends: number[]): void {
    [this.ends, this.#roundStart] = [ends, { ...this.progress }];
    this.choose();
  }

  /** Gives whether anything came. */
  async fetch(wait?: number): Promise<boolean> {
    await this.reader.fill(wait);
    const records = this.reader.take();
    for (const record of records) {
      (this.lanes[this.laneOf(record)] ??= new Lane()).records.push(record);
      this.heldBytes += record.value?.length ?? 0;
    }
    this.lanes.forEach((lane) => this.#step(lane));
    this.choose();
    return records.length > 0;
  }

  /** Call only if `hasNext`. */
  take(): P['items'][number] {
    const lane = this.next as Lane<P>;
    lane.lastTime = lane.times[lane.row];
    const item = (lane.parcel as P).items[lane.row++];
    this.progress[item.partition] = item.offset + 1;
    this.#step(lane);
    this.choose();
    return item;
  }

  protected isBehind(partition: number): boolean {
    return (this.progress[partition] ?? 0) < this.ends[partition];
  }

  /** Moves a lane on to its next row that has not been taken, if it has one. */
  #step(lane: Lane<P>): void {
    const { progress } = this;
    while (lane.records.length > 0) {
      lane.parcel ??= this.open(lane);
      const { parcel } = lane;
      for (const { items } = parcel; lane.row < items.length; lane.row++) {
        if (items[lane.row].offset >= (progress[items[lane.row].partition] ?? 0)) return;
      }
      for (const [partition, next] of Object.entries(parcel.progress))
        progress[Number(partition)] = Math.max(progress[Number(partition)] ?? 0, next);
      this.heldBytes -= lane.records.shift()?.value?.length ?? 0;
      [lane.parcel, lane.row] = [undefined, 0];
      this.closed(parcel);
    }
  }

  protected abstract laneOf(record: KafkaRecord): number;
  /** Reads a lane's first record, and sets its `times`. */
  protected abstract open(lane: Lane<P>): P;
  protected abstract closed(parcel: P): void;
  /** Sets `isDone`, `next` and `nextTime`. */
  protected abstract choose(): void;
}

/** From the router, which has put them in the order of time. */
export class LabelFeed extends Feed<LabelParcel> {
  #reached = 0;

  /** The time before which all labels have been taken, also those of the other tasks; 0 if unknown. */
  get reached(): number {
    return this.nextTime === undefined ? this.#reached : Math.min(this.nextTime, this.next?.parcel?.reached as number);
  }

  protected laneOf(): number {
    return 0;
  }

  protected open(lane: Lane<LabelParcel>): LabelParcel {
    const parcel = unpackLabels(lane.records[0]);
    lane.times = parcel.items.map(({ order }) => order);
    return parcel;
  }

  protected closed({ progress, reached }: LabelParcel): void {
    // Otherwise more of the same commit follows.
    if (Object.keys(progress).length > 0) this.#reached = reached;
  }

  protected choose(): void {
    const lane = (this.next = this.lanes.at(0));
    this.isDone = !this.ends.some((_, partition) => this.isBehind(partition));
    this.nextTime = lane?.parcel && lane.times[lane.row];
  }
}

/** From all the scorers, merged here in the order of time. Only what is taken lets a scorer go on, so they keep in step. */
export class EventFeed extends Feed<Parcel> {
  /** No scorer that is behind can give an event older than all that have come. */
  hasHeardFromAll = false;
  /** The latest time that a scorer has got to in this round. */
  #latest = 0;
  #hasMoved = false;
  /** The oldest event in hand, though a scorer that is behind may yet give an older one. */
  #inHand: Lane<Parcel> | undefined;

  /** Whether the next event's own label, if it has one, is left for the join to pass on. */
  get isLabelJoined(): boolean {
    return this.next?.parcel?.joined as boolean;
  }

  override startRound(ends: number[]): void {
    if (!this.#hasMoved) this.#latest = 0;
    super.startRound(ends);
  }

  override take(): ParcelItem {
    const { times, row } = this.next as Lane<Parcel>;
    this.#reach(times[row]);
    return super.take();
  }

  /** Takes next an event in hand that is no later than `time`, without waiting for the other scorers. */
  upTo(time: number): this {
    const lane = this.#inHand;
    if (lane !== undefined && lane.times[lane.row] <= time) this.next = lane;
    return this;
  }

  /** Takes next from the partition that is furthest behind, whatever the times say. Call only if there is a `nextTime`. */
  keptLevel(): this {
    const open = [...this.ends.keys()].filter((each) => this.isBehind(each) && this.lanes[each]?.parcel);
    const shares = open.map((partition) => this.shareTaken([partition]));
    this.next = this.lanes[open[shares.indexOf(Math.min(...shares))]] ?? this.next;
    return this;
  }

  /** How far the events have got; 0 if none has come since the last call. */
  takeLatest(): number {
    const latest = this.#hasMoved ? this.#latest : 0;
    this.#hasMoved = false;
    return latest;
  }

  protected laneOf(record: KafkaRecord): number {
    return headerOf(record).scorer?.partition ?? 0;
  }

  protected open(lane: Lane<Parcel>): Parcel {
    const parcel = readParcel(lane.records[0]);
    lane.times = earliestFromEach(parcel.items.map(({ time }) => time));
    return parcel;
  }

  protected closed({ progress, scorer }: Parcel): void {
    if (scorer?.lastTime && scorer.partition in progress) this.#reach(scorer.lastTime);
  }

  protected choose(): void {
    const isCrowded = this.heldBytes > MOST_HELD_BYTES;
    let oldest = Number.POSITIVE_INFINITY;
    let isWaiting = false;
    this.isDone = true;
    this.#inHand = undefined;
    for (let partition = 0; partition < Math.max(this.ends.length, this.lanes.length); partition++) {
      const lane = this.lanes[partition];
      if (this.isBehind(partition)) this.isDone = false;
      else if (!isCrowded) continue;
      if (lane?.parcel === undefined) {
        isWaiting ||= !isCrowded;
        continue;
      }
      const { times, row, lastTime } = lane;
      // What follows a parcel's last event may not be scored yet, so that one goes with the event before it.
      const time = row === times.length - 1 ? Math.min(times[row], lastTime) : times[row];
      if (time >= oldest) continue;
      oldest = time;
      this.#inHand = lane;
    }
    this.next = isWaiting ? undefined : this.#inHand;
    this.nextTime = this.next && oldest;
    this.hasHeardFromAll ||= this.next !== undefined;
  }

  #reach(time: number): void {
    this.#latest = Math.max(this.#latest, time);
    this.#hasMoved = true;
  }
}

/**
 * The feed to turn to, or undefined when both have reached the round's end. That is one that must fetch before the order
 * can be known, or else the one whose next record is oldest. But timestamps may be wrong, so before one side overflows the
 * other is read, whatever they say.
 */
export function nextFeed(
  events: EventFeed,
  labels: LabelFeed,
  join: Pick<LabelJoin, 'fullness' | 'defaultLabel'>,
): EventFeed | LabelFeed | undefined {
  const eventTime = events.nextTime;
  const labelTime = labels.nextTime;
  if (events.isDone) return labels.isDone ? undefined : labels;
  if (!labels.isDone && labelTime === undefined) return labels;
  const horizon = labels.isDone ? Number.POSITIVE_INFINITY : (labelTime as number);
  const manyEvents = !labels.isDone && join.fullness('events') > NEARLY_FULL;
  // Unless events mature or crowd the join, their order matters only beside the labels.
  if (eventTime === undefined) return join.defaultLabel === undefined && !manyEvents ? events.upTo(horizon) : events;
  if (labels.isDone) return events;
  if (manyEvents !== join.fullness('labels') > NEARLY_FULL) return manyEvents ? labels : events.keptLevel();
  // Without timestamps, the two are kept level.
  if (labelTime === 0) return events.shareTaken() <= labels.shareTaken() ? events.keptLevel() : labels;
  return eventTime <= horizon ? events : labels;
}

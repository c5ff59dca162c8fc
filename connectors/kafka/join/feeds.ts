// A join task's two inputs, and the order in which it takes from them.
import type { LabelJoin } from '../../../src/stream/index.ts';
import type { Reader } from '../client/reader.ts';
import type { KafkaRecord } from '../client/types.ts';
import { type LabelParcel, unpackLabels } from '../stored/label-parcels.ts';
import { type Parcel, readParcel } from '../stored/parcels.ts';
import type { JoinCheckpoint } from './changelog.ts';
import { earliestFromEach } from './label-sources.ts';

type Saved = JoinCheckpoint['labels'];

/** From here on, a side of the join is spared if the other has records to take. */
const NEARLY_FULL = 0.8;

/**
 * The task's share of an input topic, as other tasks pass it on. Its round ends at offsets of that topic, so it waits for
 * a task that is behind.
 */
abstract class Feed<P extends Parcel | LabelParcel> {
  readonly reader: Reader;
  /** By partition of the input topic, the offset before which all has been taken. Absent until it is heard from. */
  readonly progress: Record<number, number>;
  isDone = true;
  protected parcel: P | undefined;
  protected row: number;
  protected ends: number[] = [];
  #roundStart = 0;
  readonly #firstParcel: number;

  constructor(reader: Reader, saved: Saved | undefined) {
    this.reader = reader;
    this.progress = { ...saved?.progress };
    this.row = saved?.row ?? 0;
    this.#firstParcel = reader.position;
  }

  get checkpoint(): Saved {
    return { parcel: this.reader.position, row: this.row, progress: { ...this.progress } };
  }

  /** Whether a record is in hand. A parcel stays in the reader until it is used up, so a checkpoint can fall within it. */
  get hasNext(): boolean {
    for (let record = this.reader.peek(); record !== undefined; record = this.reader.peek()) {
      if (this.parcel === undefined) {
        if (record.offset !== this.#firstParcel) this.row = 0;
        this.parcel = this.open(record);
      }
      if (this.row < this.parcel.items.length) return true;
      const { parcel } = this;
      for (const [partition, next] of Object.entries(parcel.progress)) this.progress[Number(partition)] = next;
      this.reader.take(1);
      [this.parcel, this.row] = [undefined, 0];
      this.closed(parcel);
      this.review();
    }
    return false;
  }

  /** How much of the round has been taken. */
  get shareTaken(): number {
    const start = this.#roundStart;
    return (sum(Object.values(this.progress)) - start) / (sum(this.ends) - start);
  }

  startRound(ends: number[]): void {
    [this.ends, this.#roundStart] = [ends, sum(Object.values(this.progress))];
    this.review();
  }

  /** Gives whether anything came. */
  async fetch(wait?: number): Promise<boolean> {
    await this.reader.fill(wait);
    return this.reader.peek() !== undefined;
  }

  /** Call only if `hasNext`. */
  take(): P['items'][number] {
    const item = (this.parcel as P).items[this.row++];
    this.progress[item.partition] = item.offset + 1;
    return item;
  }

  protected isBehind(partition: number): boolean {
    return (this.progress[partition] ?? 0) < this.ends[partition];
  }

  protected review(): void {
    this.isDone = !this.ends.some((_, partition) => this.isBehind(partition));
  }

  protected abstract open(record: KafkaRecord): P;
  protected abstract closed(parcel: P): void;
}

/** From the router, in the order of time. */
export class LabelFeed extends Feed<LabelParcel> {
  #reached = 0;

  /** Undefined if the feed must fetch first. */
  get nextTime(): number | undefined {
    return this.hasNext ? (this.parcel as LabelParcel).items[this.row].order : undefined;
  }

  /** The time before which all labels have been taken, also those of the other tasks; 0 if unknown. */
  get reached(): number {
    const next = this.nextTime;
    return next === undefined ? this.#reached : Math.min(next, (this.parcel as LabelParcel).reached);
  }

  protected open(record: KafkaRecord): LabelParcel {
    return unpackLabels(record);
  }

  protected closed({ progress, reached }: LabelParcel): void {
    // Otherwise more of the same commit follows.
    if (Object.keys(progress).length > 0) this.#reached = reached;
  }
}

/** From all the scorers, a parcel of one after a parcel of another. */
export class EventFeed extends Feed<Parcel> {
  /** The time that each scorer has got to. */
  readonly #reached: number[] = [];
  /** The latest time that any has got to in this round. */
  #latest = 0;
  #hasMoved = false;
  #times: number[] = [];
  /** The earliest time among the scorers that are behind, but for the one whose parcel is in hand. */
  #othersReached = 0;

  /** No event that the round has yet to take is thought to be earlier. It is 0 if one may have no time. */
  get nextTime(): number {
    return this.hasNext ? Math.min(this.#times[this.row], this.#othersReached) : this.#othersReached;
  }

  /** Whether the next event's own label, if it has one, is left for the join to pass on. */
  get isLabelJoined(): boolean {
    return (this.parcel as Parcel).joined;
  }

  override take(): Parcel['items'][number] {
    const time = this.#times[this.row];
    const item = super.take();
    this.#reach(item.partition, time);
    return item;
  }

  override startRound(ends: number[]): void {
    if (!this.#hasMoved) this.#latest = 0;
    super.startRound(ends);
  }

  /** How far the events have got; 0 if none has come since the last call. */
  takeLatest(): number {
    const latest = this.#hasMoved ? this.#latest : 0;
    this.#hasMoved = false;
    return latest;
  }

  protected open(record: KafkaRecord): Parcel {
    const parcel = readParcel(record);
    // The last event may be stamped ahead of those that are not scored yet, so it goes with the one before.
    this.#times = earliestFromEach([...parcel.items.map(({ time }) => time), ...(parcel.lastTimes ?? [])]);
    this.#findOthersReached(parcel);
    return parcel;
  }

  protected closed({ progress, lastTimes = [] }: Parcel): void {
    const [partition] = Object.keys(progress);
    if (partition === undefined || lastTimes.length === 0) return;
    this.#reach(Number(partition), Math.min(...lastTimes));
    this.#latest = Math.max(this.#latest, lastTimes.at(-1) as number);
  }

  protected override review(): void {
    super.review();
    this.#findOthersReached(this.parcel);
  }

  #reach(partition: number, time: number): void {
    this.#reached[partition] = time;
    this.#latest = Math.max(this.#latest, time);
    this.#hasMoved = true;
  }

  #findOthersReached(inHand: Parcel | undefined): void {
    const others = [...this.ends.keys()].filter((each) => each !== inHand?.items[0]?.partition && this.isBehind(each));
    this.#othersReached = Math.min(...others.map((partition) => this.#reached[partition] ?? 0));
  }
}

/**
 * The feed to turn to, or undefined when both have reached the round's end. That is the one whose next record is oldest.
 * But timestamps may be wrong, so before one side overflows the other is read, whatever they say.
 */
export function nextFeed(
  events: EventFeed,
  labels: LabelFeed,
  join: Pick<LabelJoin, 'fullness'>,
): EventFeed | LabelFeed | undefined {
  const eventTime = events.nextTime;
  const labelTime = labels.nextTime;
  if (labels.isDone) return events.isDone ? undefined : events;
  if (events.isDone || labelTime === undefined) return labels;
  const manyEvents = join.fullness('events') > NEARLY_FULL;
  if (manyEvents !== join.fullness('labels') > NEARLY_FULL) return manyEvents ? labels : events;
  // Without timestamps, the two are kept level.
  if (labelTime === 0) return events.shareTaken <= labels.shareTaken ? events : labels;
  return eventTime <= labelTime ? events : labels;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

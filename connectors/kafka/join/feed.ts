import type { Reader } from '../client/reader.ts';
import type { KafkaRecord } from '../client/types.ts';
import type { LabelParcel } from '../stored/label-parcels.ts';
import type { Parcel } from '../stored/parcels.ts';
import type { JoinCheckpoint } from './changelog.ts';

type Saved = JoinCheckpoint['labels'];
type Progress = Record<number, number>;

/** The parcels of one writer that have been fetched and not used up. */
export class Lane<P extends Parcel | LabelParcel> {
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
export abstract class Feed<P extends Parcel | LabelParcel> {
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

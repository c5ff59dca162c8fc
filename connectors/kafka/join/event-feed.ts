import type { KafkaRecord } from '../client/types.ts';
import { headerOf, type Parcel, type ParcelItem, readParcel } from '../stored/parcels.ts';
import { Feed, type Lane } from './feed.ts';
import { earliestFromEach } from './label-sources.ts';

/** How much of the other scorers' events is held while one scorer is waited for. */
const MOST_HELD_BYTES = 2 ** 24;

/** A join task's events, merged from all the scorers in the order of time. Only what is taken lets a scorer go on. */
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

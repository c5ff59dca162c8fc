import type { JoinCheckpoint } from './changelog.ts';

type Side = 'events' | 'labels';
type Reading = NonNullable<JoinCheckpoint['clock']>;

/**
 * The join's time: as far as both the events and the labels have got by their own timestamps. A side that is silent moves
 * on with the wall clock from where it was. So on a live stream this is the present, and in a replay it never passes the
 * labels that have been written so far.
 */
export class JoinClock {
  #reading: Reading | null;
  #earliest = Number.POSITIVE_INFINITY;
  #latest = { events: 0, labels: 0 };

  constructor(saved: Reading | null) {
    this.#reading = saved;
  }

  /** It changes only when records do. */
  get checkpoint(): Reading | null {
    return this.#reading;
  }

  /** Notes a record's time. A side that has not been heard from starts at the earliest. */
  include(time: number): void {
    this.#earliest = Math.min(this.#earliest, time);
  }

  /** Notes how far a side has got. A time of 0 stands for none. */
  reach(side: Side, time: number): void {
    if (time <= (side === 'labels' ? (this.#reading?.labels ?? 0) : 0)) return;
    this.include(time);
    this.#latest[side] = Math.max(this.#latest[side], time);
  }

  /** The time when the wall clock showed `wall`. Before any stamped record that is all there is to go by. */
  read(wall: number): number {
    if (Number.isFinite(this.#earliest)) this.#takeInRecords(wall);
    if (this.#reading === null) return wall;
    const { events, labels, at } = this.#reading;
    return Math.min(wall, Math.min(events, labels) + Math.max(0, wall - at));
  }

  #takeInRecords(wall: number): void {
    const { events, labels, at } = this.#reading ?? { events: this.#earliest, labels: this.#earliest, at: wall };
    const elapsed = Math.max(0, wall - at);
    this.#reading = {
      // Events may go back in time, as when a replay follows a trial. Labels may not: some bear their event's time.
      events: this.#latest.events || events + elapsed,
      labels: Math.max(this.#latest.labels, labels + elapsed),
      at: wall,
    };
    [this.#earliest, this.#latest] = [Number.POSITIVE_INFINITY, { events: 0, labels: 0 }];
  }
}

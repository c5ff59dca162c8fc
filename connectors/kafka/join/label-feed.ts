import { type LabelParcel, unpackLabels } from '../stored/label-parcels.ts';
import { Feed, type Lane } from './feed.ts';

/** A join task's labels, from the router, which has put them in the order of time. */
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

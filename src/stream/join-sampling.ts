/** How much of a full group goes to the newest entries, when those are nearly all that is asked for. */
const RECENT_ROOM = 0.9;
const NEARLY_ALL = 0.95;
/** How many look-ups that judgement remembers. */
const LOOK_UPS = 500;
const LEAST_ARRIVALS = 100;

/** Where an id stands in every sample, from 0 to 1. The lower, the longer it is kept. Stored state depends on it. */
export function rankOf(id: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < id.length; index++) hash = Math.imul(hash ^ id.charCodeAt(index), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

/**
 * What a group of entries gives up when it has no room.
 *
 * Giving up the oldest would lose every label that takes longer than the room lasts. So it gives up the highest rank,
 * which leaves an even sample for the whole time limit. But where labels are quick and most events never get one, that
 * would spend the room on waits that are hopeless; then the newest entries are spared, and the rest are sampled.
 */
export class Sampling {
  /** The share of recent arrivals that room was found for. */
  keptShare = 1;
  arrivals = 0;
  /** Roughly the share of ranked entries that is kept. */
  #sampled = 1;
  /** Weighted counts of the entries that were asked for, and of those that were still among the newest. */
  readonly #lookUps = { all: 0, recent: 0 };

  /** Gives the new entry's place in the order of arrival. `count` is the group's size. */
  arrive(count: number): number {
    this.keptShare += (1 - this.keptShare) / Math.max(LEAST_ARRIVALS, count);
    return this.arrivals++;
  }

  /** Spares the newest entries until look-ups show otherwise. */
  presumeQuick(): void {
    if (this.#lookUps.all === 0) Object.assign(this.#lookUps, { all: 1, recent: 1 });
  }

  /** Notes that an entry was asked for. `room` is how many entries the group can hold. */
  found(arrival: number, isRanked: boolean, room: number): void {
    // An entry of the sample stands for those that were given up.
    const weight = isRanked ? 1 / Math.max(this.#sampled, 1e-6) : 1;
    const isRecent = this.arrivals - arrival <= RECENT_ROOM * room;
    const [lookUps, decay] = [this.#lookUps, LOOK_UPS / (LOOK_UPS + weight)];
    lookUps.all = (lookUps.all + weight) * decay;
    lookUps.recent = (lookUps.recent + (isRecent ? weight : 0)) * decay;
  }

  /** How many of the newest entries are not to be ranked. */
  spared(count: number): number {
    const { all, recent } = this.#lookUps;
    return recent > NEARLY_ALL * all ? RECENT_ROOM * count : 0;
  }

  giveUp(rank: number, count: number): void {
    this.#sampled = rank;
    this.keptShare = Math.max(0, this.keptShare - 1 / Math.max(LEAST_ARRIVALS, count));
  }
}

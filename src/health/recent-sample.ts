import { mix } from '../random.ts';
import { Observation } from './observation.ts';
import { rounded, Tally } from './tally.ts';

/** With the mean step, these reach back about 1,000 events. */
const SIZE = 100;
const MEAN_STEP = 10;

/** A sample of the latest events. It is no part of a model, and is never saved. */
export class RecentSample {
  readonly #events: Observation[] = [];
  #taken = 0;

  get size(): number {
    return this.#events.length;
  }

  /** How many events to pass over before the next. It varies, since a fixed step could fall in with a stream's period. */
  get gap(): number {
    return this.#taken < SIZE ? 0 : (mix(this.#taken) >>> 0) % (2 * MEAN_STEP - 1);
  }

  /** The place for the next event, which was the oldest one's. */
  next(): Observation {
    return (this.#events[this.#taken++ % SIZE] ??= new Observation());
  }

  tallies(): Map<string, Tally> {
    const tallies = new Map<string, Tally>();
    for (const { length, inputs, kinds, values } of this.#events) {
      for (let i = 0; i < length; i++) {
        let tally = tallies.get(inputs[i]);
        if (!tally) tallies.set(inputs[i], (tally = new Tally()));
        tally.add(kinds[i], rounded(values[i]));
      }
    }
    return tallies;
  }
}

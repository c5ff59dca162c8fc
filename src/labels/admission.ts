import * as v from 'valibot';
import { hashText } from '../random.ts';
import { check } from '../snapshot/checks.ts';
import { amount, count, integers } from '../snapshot/values.ts';
import type { Label } from '../types.ts';

export const StoredAdmission = v.strictObject({
  version: v.literal(1),
  refused: count,
  oneOffs: amount,
  lastAt: count,
  /** The latest new labels, oldest first, and how often each came. */
  hashes: integers,
  sightings: integers,
});
export type StoredAdmission = v.InferOutput<typeof StoredAdmission>;

export interface AdmissionTuning {
  thinExamples: number;
  youngRoom: number;
  trainedRoom: number;
  youngExamples: number;
  singlesPerThin: number;
  floodLabels: number;
  recurrenceWorth: number;
  memory: number;
  remembered: number;
}

/**
 * Decides which new labels become classes. A real class comes again and an id does not. So the more classes there are
 * that have hardly come again, the more often a new label must.
 */
export class Admission {
  /** Labels that were not learned, since their class was not taken in. */
  refused = 0;
  readonly #tuning: AdmissionTuning;
  /** How often each of the latest new labels came while it had no class. By hash, since such a label may be a user's id. */
  readonly #sightings = new Map<number, number>();
  /** The recent labels that were turned away at first sight, less what those that came again are worth. */
  #oneOffs = 0;
  #lastAt = 0;

  constructor(tuning: AdmissionTuning) {
    this.#tuning = tuning;
  }

  /** Whether new labels have lately been one-offs, so that the classes with one example are likely junk too. */
  get isFlooded(): boolean {
    return this.#oneOffs > this.#tuning.floodLabels;
  }

  /** Counts a label that has no class. `classExamples` has the examples of each class, and `now` those of all. */
  admits(label: Label, classExamples: Float64Array, now: number): boolean {
    const { thinExamples, youngRoom, trainedRoom, youngExamples, singlesPerThin } = this.#tuning;
    const { recurrenceWorth, memory, remembered } = this.#tuning;
    const hash = hashText(String(label), 0);
    const sightings = 1 + (this.#sightings.get(hash) ?? 0);
    const thin = classExamples.reduce((sum, examples) => sum + Number(examples < thinExamples), 0);
    const single = classExamples.reduce((sum, examples) => sum + Number(examples <= 1), 0);
    // In a long tail of real classes, those seen once do not far outnumber those seen a few times.
    const hasOneOffs = now >= youngExamples && single >= trainedRoom + singlesPerThin * (thin - single);
    const room = Math.max(now < youngExamples ? youngRoom : trainedRoom, classExamples.length - thin);
    this.#oneOffs *= Math.exp((this.#lastAt - now) / memory);
    this.#lastAt = now;
    const crowding = Number(this.isFlooded) + Math.floor(thin / room);
    const needed = Math.min(thinExamples, 1 + Math.max(Number(hasOneOffs), crowding));
    if (sightings === 2) this.#oneOffs = Math.max(0, this.#oneOffs - recurrenceWorth);
    this.#sightings.delete(hash);
    if (this.#sightings.size >= remembered) this.#sightings.delete(this.#sightings.keys().next().value as number);
    this.#sightings.set(hash, sightings);
    if (sightings >= needed) return true;
    if (sightings === 1) this.#oneOffs++;
    this.refused++;
    return false;
  }

  /** Whether a class was taken in at first sight, as far as is remembered. */
  cameOnce(label: Label): boolean {
    return this.#sightings.get(hashText(String(label), 0)) === 1;
  }

  save(): StoredAdmission {
    const [hashes, sightings] = [Int32Array.from(this.#sightings.keys()), Int32Array.from(this.#sightings.values())];
    return { version: 1, refused: this.refused, oneOffs: this.#oneOffs, lastAt: this.#lastAt, hashes, sightings };
  }

  load({ refused, oneOffs, lastAt, hashes, sightings }: StoredAdmission): void {
    check(sightings.length === hashes.length, 'its lists have different lengths');
    this.refused = refused;
    this.#oneOffs = oneOffs;
    this.#lastAt = lastAt;
    hashes.forEach((hash, i) => this.#sightings.set(hash, sightings[i]));
  }
}

import type { Stateful } from '../snapshot/state.ts';

const CAPACITY = 65_536;
const MAX_COUNT = 1024;

interface Saved {
  hashes: Int32Array;
  counts: Int32Array;
  inputs: Int32Array;
  hand: number;
}

/**
 * Gives each hashed category value or word a slot. When it is full, a new token takes the slot of one that has not
 * recurred lately, so ids and other one-offs never disturb the tokens that matter.
 */
export class Vocabulary implements Stateful<Saved> {
  /** For each slot, how often its token came, halved whenever the eviction hand passes. */
  counts: number[] = [];
  /** For each slot, the input that indicates its token, or -1. */
  inputs: number[] = [];
  #hashes: number[] = [];
  #slots = new Map<number, number>();
  #hand = 0;

  get size(): number {
    return this.#hashes.length;
  }

  slotOf(hash: number): number | undefined {
    return this.#slots.get(hash);
  }

  hashAt(slot: number): number {
    return this.#hashes[slot];
  }

  count(slot: number): void {
    if (this.counts[slot] < MAX_COUNT) this.counts[slot]++;
  }

  add(hash: number): number {
    const slot = this.size < CAPACITY ? this.size : this.#evict();
    this.#hashes[slot] = hash;
    this.counts[slot] = 1;
    this.inputs[slot] = -1;
    this.#slots.set(hash, slot);
    return slot;
  }

  save(): Saved {
    const [hashes, counts, inputs] = [this.#hashes, this.counts, this.inputs].map((list) => Int32Array.from(list));
    return { hashes, counts, inputs, hand: this.#hand };
  }

  load({ hashes, counts, inputs, hand }: Saved): void {
    [this.#hashes, this.counts, this.inputs] = [hashes, counts, inputs].map((list) => Array.from(list));
    this.#slots = new Map(this.#hashes.map((hash, slot) => [hash, slot]));
    this.#hand = hand;
  }

  #evict(): number {
    for (;;) {
      const slot = this.#hand;
      this.#hand = (slot + 1) % CAPACITY;
      if (this.inputs[slot] >= 0) continue;
      this.counts[slot] >>= 1;
      if (this.counts[slot] > 0) continue;
      this.#slots.delete(this.#hashes[slot]);
      return slot;
    }
  }
}

import { slicewise, stepwise } from '../kernels/steps.ts';
import { check } from '../snapshot/checks.ts';
import type { EncoderTrainer } from '../snapshot/feature-schemas.ts';
import type { Schema } from './schema.ts';
import { SlotIndex } from './slot-index.ts';

const CAPACITY = 65_536;
const MAX_COUNT = 1024;
const TOKENS_A_STEP = 1024;

/**
 * Gives each hashed category value or word a slot. When it is full, a new token takes the slot of one that has not
 * recurred lately, so ids and other one-offs never disturb the tokens that matter.
 */
export class Vocabulary {
  /** For each slot, how often its token came, halved whenever the eviction hand passes. */
  counts: number[] = [];
  /** For each slot, the input that indicates its token, or -1. */
  inputs: number[] = [];
  #hashes: number[] = [];
  readonly #slots = new SlotIndex();
  #hand = 0;

  get size(): number {
    return this.#hashes.length;
  }

  /** The token's slot, or -1. */
  slotOf(hash: number): number {
    return this.#slots.get(hash);
  }

  hasRecurred(hash: number): boolean {
    return this.counts[this.slotOf(hash)] > 1;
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

  saveModel(): Int32Array {
    return Int32Array.from(this.#hashes);
  }

  /** The schema says which tokens have indicators. */
  loadModel(hashes: Int32Array, schema: Schema): void {
    check(hashes.length <= CAPACITY, 'the vocabulary is too large');
    slicewise(hashes.length, TOKENS_A_STEP, (from, to) => {
      for (let slot = from; slot < to; slot++) this.add(hashes[slot]);
    });
    stepwise(() => this.#linkIndicators(schema));
  }

  #linkIndicators(schema: Schema): void {
    check(this.#slots.size === this.size, 'a token comes twice');
    schema.identities.forEach((identity, input) => {
      if (identity === schema.hashes[schema.columnOf[input]]) return;
      const slot = this.slotOf(identity);
      check(slot >= 0, 'an indicator has no token');
      this.inputs[slot] = input;
    });
  }

  saveTrainer(): EncoderTrainer['vocabulary'] {
    return { counts: Int32Array.from(this.counts), hand: this.#hand };
  }

  loadTrainer({ counts, hand }: EncoderTrainer['vocabulary']): void {
    const areCounts = counts.length === this.size && counts.every((count) => count >= 0);
    check(areCounts && hand < CAPACITY, 'the counts do not agree with the vocabulary');
    this.counts = Array.from(counts);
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

import type { Arena, Kernels, Table } from '../kernels/arena.ts';
import { MOST_TOKENS, TokenField, VocabularyStruct } from '../kernels/binary.ts';
import { countOf } from '../kernels/enums.ts';
import { slicewise, stepwise } from '../kernels/steps.ts';
import { check } from '../snapshot/checks.ts';
import type { EncoderTrainer } from '../snapshot/feature-schemas.ts';
import type { Schema } from './schema.ts';

const { Hash: HASH, Count: COUNT, Input: INPUT } = TokenField;
const TOKENS_A_STEP = 4096;

/** The slots of hashed category values and words. The kernels find, count and evict them. */
export class Vocabulary {
  readonly struct: VocabularyStruct;
  readonly #kernels: Kernels;
  readonly #slots: Table<Int32Array>;
  readonly #pairs: Table<Int32Array>;

  constructor(arena: Arena) {
    this.#kernels = arena.kernels;
    this.#slots = arena.table(Int32Array, 0, countOf(TokenField));
    this.#pairs = arena.table(Int32Array, 1, 0);
    // Senders could otherwise make up values that crowd one place. No result depends on it.
    const salt = (Math.random() * 2 ** 32) | 1;
    this.struct = arena.struct(VocabularyStruct, { slots: this.#slots, pairs: this.#pairs, salt });
    this.makeRoom(1);
  }

  get size(): number {
    return this.struct.size;
  }

  /** For each slot, the input that indicates its token, or -1. */
  get inputs(): Int32Array {
    return this.#column(INPUT);
  }

  /** The token's slot, or -1. */
  slotOf(hash: number): number {
    return this.#kernels.slotOf(this.struct.handle, hash);
  }

  hasRecurred(hash: number): boolean {
    const slot = this.slotOf(hash);
    return slot >= 0 && this.countAt(slot) > 1;
  }

  hashAt(slot: number): number {
    return this.#slots.get(slot, HASH);
  }

  countAt(slot: number): number {
    return this.#slots.get(slot, COUNT);
  }

  hasIndicator(slot: number): boolean {
    return this.#slots.get(slot, INPUT) >= 0;
  }

  indicate(slot: number, input: number): void {
    this.#slots.set(slot, INPUT, input);
  }

  /** For so many more tokens. */
  makeRoom(tokens: number): void {
    const needed = Math.min(MOST_TOKENS, this.size + tokens);
    if (needed <= this.#slots.rows) return;
    const capacity = 4 ** Math.ceil(Math.log2(Math.max(16, needed)) / 2);
    this.#slots.reshape(capacity, this.#slots.columns);
    this.#pairs.reshape(1, 0).reshape(1, 4 * capacity);
    this.#kernels.indexSlots(this.struct.handle, 0, this.size);
  }

  saveModel(): Int32Array {
    return this.#column(HASH);
  }

  /** The schema says which tokens have indicators. */
  loadModel(hashes: Int32Array, schema: Schema): void {
    check(hashes.length <= MOST_TOKENS, 'the vocabulary is too large');
    this.makeRoom(hashes.length);
    this.struct.size = hashes.length;
    slicewise(hashes.length, TOKENS_A_STEP, (from, to) => {
      for (let slot = from; slot < to; slot++) {
        check(this.slotOf(hashes[slot]) < 0, 'a token comes twice');
        this.#slots.set(slot, HASH, hashes[slot]);
        this.#slots.set(slot, COUNT, 1);
        this.indicate(slot, -1);
        this.#kernels.indexSlots(this.struct.handle, slot, slot + 1);
      }
    });
    stepwise(() => this.#linkIndicators(schema));
  }

  saveTrainer(): EncoderTrainer['vocabulary'] {
    return { counts: this.#column(COUNT), hand: this.struct.hand };
  }

  loadTrainer({ counts, hand }: EncoderTrainer['vocabulary']): void {
    const areCounts = counts.length === this.size && counts.every((count) => count >= 0);
    check(areCounts && hand < MOST_TOKENS, 'the counts do not agree with the vocabulary');
    counts.forEach((count, slot) => this.#slots.set(slot, COUNT, count));
    this.struct.hand = hand;
  }

  #linkIndicators(schema: Schema): void {
    schema.identities.forEach((identity, input) => {
      if (identity === schema.hashes[schema.columnOf[input]]) return;
      const slot = this.slotOf(identity);
      check(slot >= 0, 'an indicator has no token');
      this.indicate(slot, input);
    });
  }

  #column(field: number): Int32Array {
    const column = new Int32Array(this.size);
    for (let slot = 0; slot < column.length; slot++) column[slot] = this.#slots.get(slot, field);
    return column;
  }
}

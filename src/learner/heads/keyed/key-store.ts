import * as v from 'valibot';
import type { Arena, Kernels, Table } from '../../../kernels/arena.ts';
import {
  CLASS_BITS,
  CLASS_MASK,
  ENTRIES_A_ROW,
  EntryField,
  KEYS_A_ROW,
  KeyTableStruct,
  SlotField,
} from '../../../kernels/binary.ts';
import { countOf } from '../../../kernels/enums.ts';
import { slicewise, stepwise } from '../../../kernels/steps.ts';
import { setFields } from '../../../kernels/struct.ts';
import { check } from '../../../snapshot/checks.ts';
import { count, floats, integers } from '../../../snapshot/values.ts';

const MOST_KEYS = 2 ** 18 - 2 * KEYS_A_ROW;
const MOST_ENTRIES = 2 ** 20 - 2 * ENTRIES_A_ROW;
/** A table with more keys gets all its room at once, which costs nothing until it is used. A later copy would stall. */
const MOST_COPIED = 60_000;
const ITEMS_A_STEP = 2048;
const SLOT = countOf(SlotField);
const ENTRY = countOf(EntryField);

/** For each key, its hash, how often it came and how many entries it has. Then the entries, key by key. */
export const StoredKeys = v.strictObject({
  hashes: integers,
  counts: floats,
  sizes: integers,
  classes: integers,
  weights: floats,
  rootCounts: floats,
});
export type StoredKeys = v.InferOutput<typeof StoredKeys>;

export const KeysTrainer = v.strictObject({ spentVariances: floats, hand: count });
export type KeysTrainer = v.InferOutput<typeof KeysTrainer>;

function floatsOf({ values }: Table<Int32Array>): Float32Array {
  return new Float32Array(values.buffer, values.byteOffset, values.length);
}

function powerAbove(count: number): number {
  return 2 ** (32 - Math.clz32(count));
}

/** The memory of a key table. */
export class KeyStore {
  readonly struct: KeyTableStruct;
  readonly #kernels: Kernels;
  readonly #slots: Table<Int32Array>;
  readonly #buckets: Table<Int32Array>;
  readonly #entries: Table<Int32Array>;

  constructor(arena: Arena) {
    this.#kernels = arena.kernels;
    this.#slots = arena.table(Int32Array, 0, SLOT);
    this.#buckets = arena.table(Int32Array, 1, 0);
    this.#entries = arena.table(Int32Array, 0, ENTRY);
    const tables = { slots: this.#slots, buckets: this.#buckets, entries: this.#entries };
    this.struct = arena.struct(KeyTableStruct, { ...tables, mostKeys: MOST_KEYS, mostEntries: MOST_ENTRIES });
  }

  get entryRoom(): number {
    return this.#entries.rows;
  }

  /** Leaves room for all that one row may add. */
  makeRoom(): void {
    const { size, entriesMade } = this.struct;
    const entries = entriesMade > 2 * MOST_COPIED ? MOST_ENTRIES : entriesMade;
    this.#reserve(size > MOST_COPIED ? MOST_KEYS : size, entries);
  }

  clear(): void {
    setFields(this.struct, { size: 0, entriesInUse: 0, entriesMade: 0, freeEntry: 0, hand: 0 });
    this.#buckets.clear();
  }

  dropClass(index: number): void {
    this.#kernels.dropEntries(this.struct.handle, index);
  }

  saveModel(): StoredKeys {
    const { size } = this.struct;
    const [slots, counts, entries] = [this.#slots.values, floatsOf(this.#slots), this.#entries.values];
    const { order, sizes } = this.#walk();
    const keys = { hashes: new Int32Array(size), counts: new Float32Array(size), sizes };
    for (let key = 0; key < size; key++) {
      keys.hashes[key] = slots[key * SLOT + SlotField.Key];
      keys.counts[key] = counts[key * SLOT + SlotField.Seen];
    }
    const classes = new Int32Array(order.length);
    for (let i = 0; i < order.length; i++) classes[i] = entries[order[i] + EntryField.Link] & CLASS_MASK;
    const [weights, rootCounts] = [EntryField.Weight, EntryField.Root].map((field) => this.#gather(order, field));
    return { ...keys, classes, weights, rootCounts };
  }

  saveTrainer(): KeysTrainer {
    return { spentVariances: this.#gather(this.#walk().order, EntryField.Spent), hand: this.struct.hand };
  }

  loadModel({ hashes, counts, sizes, classes, weights, rootCounts }: StoredKeys, classCount: number): void {
    const [size, total] = [hashes.length, classes.length];
    check(size <= MOST_KEYS && total <= MOST_ENTRIES, 'it has too many keys');
    check(counts.length === size && sizes.length === size, 'its keys have lists of different lengths');
    check(weights.length === total && rootCounts.length === total, 'its entries have lists of different lengths');
    this.#reserve(size, total);
    // Each entry links to the next, until its key ends the list.
    slicewise(total, ITEMS_A_STEP, (from, to) => {
      const [entries, entryFloats] = [this.#entries.values, floatsOf(this.#entries)];
      for (let entry = from; entry < to; entry++) {
        const at = (entry + 1) * ENTRY;
        check(classes[entry] >= 0 && classes[entry] < classCount, 'an entry is of no class');
        entryFloats[at + EntryField.Weight] = weights[entry];
        entryFloats[at + EntryField.Root] = rootCounts[entry];
        entries[at + EntryField.Link] = ((entry + 2) << CLASS_BITS) | classes[entry];
      }
    });
    let made = 0;
    slicewise(size, ITEMS_A_STEP, (from, to) => {
      const [slots, slotFloats, entries] = [this.#slots.values, floatsOf(this.#slots), this.#entries.values];
      for (let key = from; key < to; key++) {
        const end = made + sizes[key];
        check(end >= made && end <= total && counts[key] >= 0, 'a key has a wrong count');
        slots[key * SLOT + SlotField.Key] = hashes[key];
        slots[key * SLOT + SlotField.FirstEntry] = end > made ? made + 1 : 0;
        slotFloats[key * SLOT + SlotField.Seen] = counts[key];
        if (end > made) entries[end * ENTRY + EntryField.Link] = classes[end - 1];
        made = end;
      }
    });
    stepwise(() => {
      check(made === total, 'an entry has no key');
      setFields(this.struct, { size, entriesInUse: total, entriesMade: total });
      this.#index();
    });
  }

  /** Follows `loadModel`, which leaves the entries in the stored order. */
  loadTrainer({ spentVariances, hand }: KeysTrainer): void {
    const entries = floatsOf(this.#entries);
    check(spentVariances.length === this.struct.entriesInUse, 'its entries have the wrong number of variances');
    for (let i = 0; i < spentVariances.length; i++) entries[(i + 1) * ENTRY + EntryField.Spent] = spentVariances[i];
    check(hand <= MOST_KEYS + KEYS_A_ROW, 'its hand is past its keys');
    this.struct.hand = hand;
  }

  #reserve(keys: number, entries: number): void {
    this.#entries.reshape(Math.max(this.#entries.rows, powerAbove(entries + ENTRIES_A_ROW)), ENTRY);
    const slots = powerAbove(keys + KEYS_A_ROW);
    if (slots <= this.#slots.rows) return;
    this.#slots.reshape(slots, SLOT);
    this.#buckets.reshape(1, 2 * slots);
    this.#index();
  }

  #index(): void {
    this.#buckets.clear();
    slicewise(this.struct.size, ITEMS_A_STEP, (from, to) => this.#kernels.indexKeys(this.struct.handle, from, to));
  }

  /** Where each entry starts, key by key, and how many each key has. */
  #walk(): { order: Int32Array; sizes: Int32Array } {
    const [slots, entries] = [this.#slots.values, this.#entries.values];
    const order = new Int32Array(this.struct.entriesInUse);
    const sizes = new Int32Array(this.struct.size);
    for (let key = 0, count = 0; key < sizes.length; key++) {
      for (let next = slots[key * SLOT + SlotField.FirstEntry]; next !== 0; sizes[key]++) {
        order[count++] = next * ENTRY;
        next = entries[next * ENTRY + EntryField.Link] >>> CLASS_BITS;
      }
    }
    return { order, sizes };
  }

  #gather(order: Int32Array, field: number): Float32Array {
    const entries = floatsOf(this.#entries);
    const values = new Float32Array(order.length);
    for (let i = 0; i < order.length; i++) values[i] = entries[order[i] + field];
    return values;
  }
}

import { prefetch } from './prefetch';
import { Table } from './table';

/** The columns of a slot. `Next` is the next slot of its bucket, plus one; `Seen` is a float. */
export const enum SlotField {
  Key,
  Next,
  FirstEntry,
  Seen,
}

/**
 * The columns of an entry, which is what a key has learned of one class. `Root` is the square root of how often they
 * came together, and `Spent` the share of the weight's prior variance that is gone. `Link` holds the next entry above
 * CLASS_BITS bits of class.
 */
export const enum EntryField {
  Weight,
  Root,
  Spent,
  Link,
}

export const CLASS_BITS = 10;
export const CLASS_MASK = 1023;
/** The most keys and entries that one row may add. The host keeps that much room. */
export const KEYS_A_ROW = 4096;
export const ENTRIES_A_ROW = 8192;
/** What is left of a key's counts each time that the hand passes it. */
const AGEING: f32 = 0.8;
const CANDIDATES = 4;
const PREFETCHED = 64;

/**
 * Weights by hashed key and class. A key has entries only for the classes that it has met or been mistaken for, so
 * hundreds of classes cost little more than two. When it is full, the rarest keys near a moving hand make room.
 */
@unmanaged
export class KeyTable {
  slots: Table;
  /** A power of two of them, each with its first slot plus one. */
  buckets: Table;
  /** Entry 0 stands for none. */
  entries: Table;
  size: i32;
  entriesInUse: i32;
  /** The entries ever handed out, and the first of those that were given back. */
  entriesMade: i32;
  freeEntry: i32;
  hand: i32;
  mostKeys: i32;
  mostEntries: i32;

  @inline slot(index: i32): usize {
    return this.slots.data + ((<usize>index) << 4);
  }

  @inline entry(index: u32): usize {
    return this.entries.data + ((<usize>index) << 4);
  }

  @inline bucket(key: i32): usize {
    return this.buckets.data + ((<usize>(key & (this.buckets.columns - 1))) << 2);
  }

  @inline get needsRoom(): bool {
    return this.size + KEYS_A_ROW > this.slots.rows || this.entriesInUse + ENTRIES_A_ROW >= this.entries.rows;
  }
}

/** What `findKeys` gives for a key that the table lacks: a slot of zeros. */
export const NO_SLOT = memory.data(16, 16);
/** Pairs of the address of a slot to try, and the byte of its key in the list. */
const tries = memory.data(KEYS_A_ROW * 8 + 8, 16);

/** Stores the address of each key's slot. It takes one step along every bucket before the next along any. */
export function findKeys(table: KeyTable, keys: usize, count: i32, out: usize): void {
  const buckets = table.buckets.data,
    mask = table.buckets.columns - 1,
    slots = table.slots.data - 16,
    bytes = (<usize>count) << 2;
  let end = tries;
  for (let at: usize = 0; at < bytes; at += 4) {
    store<u32>(out + at, load<u32>(buckets + ((load<i32>(keys + at) & mask) << 2)));
  }
  for (let at: usize = 0; at < bytes; at += 4) {
    end = queue(end, slots, load<u32>(out + at), at);
    store<usize>(out + at, NO_SLOT);
  }
  while (end > tries) {
    const last = end;
    end = tries;
    prefetch(tries, last, 8);
    for (let from = tries; from < last; from += 8) {
      const slot = load<usize>(from),
        at = load<usize>(from, 4),
        isOther = <u32>(load<i32>(slot) !== load<i32>(keys + at));
      store<usize>(out + at, select(NO_SLOT, slot, isOther));
      end = queue(end, slots, load<u32>(slot, 4 * SlotField.Next) * isOther, at);
    }
  }
}

/** Adds the address of a slot or entry and a key's byte to a list, unless `index` is 0. Returns the list's new end. */
// @inline
export function queue(end: usize, first: usize, index: u32, key: usize): usize {
  store<usize>(end, first + (index << 4));
  store<usize>(end, key, 4);
  return end + ((<usize>(index !== 0)) << 3);
}

function link(table: KeyTable, index: i32): void {
  const bucket = table.bucket(load<i32>(table.slot(index)));
  store<i32>(table.slot(index), load<i32>(bucket), 4 * SlotField.Next);
  store<i32>(bucket, index + 1);
}

function unlink(table: KeyTable, index: i32): void {
  let at = table.bucket(load<i32>(table.slot(index)));
  while (load<i32>(at) !== index + 1) at = table.slot(load<i32>(at) - 1) + 4 * SlotField.Next;
  store<i32>(at, load<i32>(table.slot(index), 4 * SlotField.Next));
}

/** Fills empty buckets from the slots. */
export function indexKeys(table: KeyTable, from: i32, to: i32): void {
  for (let index = from; index < to; index++) link(table, index);
}

export function addKey(table: KeyTable, key: i32): usize {
  const slot = table.slot(table.size);
  v128.store(slot, i32x4.replace_lane(i32x4.splat(0), 0, key));
  link(table, table.size++);
  return slot;
}

export function addEntry(table: KeyTable, slot: usize, label: i32): usize {
  let index = table.freeEntry;
  if (index === 0) index = ++table.entriesMade;
  else table.freeEntry = load<u32>(table.entry(index), 4 * EntryField.Link) >> CLASS_BITS;
  const link = (load<i32>(slot, 4 * SlotField.FirstEntry) << CLASS_BITS) | label;
  v128.store(table.entry(index), i32x4.replace_lane(i32x4.splat(0), 3, link));
  store<i32>(slot, index, 4 * SlotField.FirstEntry);
  table.entriesInUse++;
  return table.entry(index);
}

/** Multiplies a key's counts by `share`. */
export function ageKey(table: KeyTable, slot: usize, share: f32): void {
  store<f32>(slot, share * load<f32>(slot, 4 * SlotField.Seen), 4 * SlotField.Seen);
  for (let next = load<u32>(slot, 4 * SlotField.FirstEntry); next !== 0; ) {
    const entry = table.entry(next),
      root = sqrt(share) * load<f32>(entry, 4 * EntryField.Root);
    store<f32>(entry, select<f32>(root, 0, root > 1e-6), 4 * EntryField.Root);
    next = load<u32>(entry, 4 * EntryField.Link) >> CLASS_BITS;
  }
}

// @inline
function freeEntry(table: KeyTable, index: u32): void {
  store<i32>(table.entry(index), table.freeEntry << CLASS_BITS, 4 * EntryField.Link);
  table.freeEntry = index;
  table.entriesInUse--;
}

/** Removes a class's entries, and renumbers the later classes. */
export function dropEntries(table: KeyTable, leaving: u32): void {
  for (let index = 0; index < table.size; index++) {
    const slot = table.slot(index);
    let before: usize = 0;
    for (let next = load<u32>(slot, 4 * SlotField.FirstEntry); next !== 0; ) {
      const at = table.entry(next) + 4 * EntryField.Link,
        c = load<u32>(at) & CLASS_MASK,
        after = load<u32>(at) >> CLASS_BITS;
      if (c === leaving) {
        freeEntry(table, next);
        if (before) store<u32>(before, (after << CLASS_BITS) | (load<u32>(before) & CLASS_MASK));
        else store<u32>(slot, after, 4 * SlotField.FirstEntry);
      } else {
        store<u32>(at, load<u32>(at) - <u32>(c > leaving));
        before = at;
      }
      next = after;
    }
  }
}

function removeKey(table: KeyTable, index: i32): void {
  for (let next = load<u32>(table.slot(index), 4 * SlotField.FirstEntry); next !== 0; ) {
    const after = load<u32>(table.entry(next), 4 * EntryField.Link) >> CLASS_BITS;
    freeEntry(table, next);
    next = after;
  }
  unlink(table, index);
  if (index === --table.size) return;
  unlink(table, table.size);
  v128.store(table.slot(index), v128.load(table.slot(table.size)));
  link(table, index);
}

const ahead = memory.data(2 * PREFETCHED * 4, 16);

/** Starts to load what dropping the keys just past the hand will read. */
function prefetchPastHand(table: KeyTable, count: i32): void {
  let end = ahead;
  for (let index = table.hand + 1, last = min(table.size, index + min(count, PREFETCHED)); index < last; index++) {
    store<usize>(end, table.bucket(load<i32>(table.slot(index))));
    store<usize>(end, table.entry(load<u32>(table.slot(index), 4 * SlotField.FirstEntry)), 4);
    end += 8;
  }
  prefetch(ahead, end, 4);
}

/** Drops keys until the table is within its limits. One that has been seen no more than `once` goes with no contest. */
export function trimKeys(table: KeyTable, once: f32): void {
  prefetchPastHand(table, table.size - table.mostKeys);
  while (table.size > table.mostKeys || table.entriesInUse > table.mostEntries) {
    let rarest = 0,
      least = f32.POSITIVE_INFINITY;
    for (let i = 0; i < CANDIDATES && least > once; i++) {
      table.hand = table.hand + 1 < table.size ? table.hand + 1 : 0;
      const seen = load<f32>(table.slot(table.hand), 4 * SlotField.Seen);
      if (seen > once) ageKey(table, table.slot(table.hand), AGEING);
      if (seen >= least) continue;
      least = seen;
      rarest = table.hand;
    }
    removeKey(table, rarest);
  }
}

import { IntList } from './list';
import { Table } from './table';

export const MOST_TOKENS = 65536;
const MAX_COUNT = 1024;

/** The columns of a slot. `Count` is halved whenever the hand passes, and `Input` is the token's indicator or -1. */
export const enum TokenField {
  Hash,
  Count,
  Input,
}

/**
 * Gives each hashed category value or word a slot. When it is full, a new token takes the slot of one that has not
 * recurred lately, so ids and other one-offs never disturb the tokens that matter.
 */
@unmanaged
export class Vocabulary {
  slots: Table;
  /** Pairs of a hash and its slot plus one, at most half in use. A hash is at its home or in the run after it. */
  pairs: Table;
  /** A hash's home is the top bits of its product with the salt. */
  salt: u32;
  size: i32;
  hand: i32;

  @inline field(slot: i32, field: i32): usize {
    return this.slots.data + ((<usize>slot) << 4) + ((<usize>field) << 2);
  }

  /** As a number of bytes into the pairs. */
  @inline home(hash: i32): usize {
    return (<usize>((<u32>hash * this.salt) >> (<u32>clz(this.pairs.columns) + 2))) << 3;
  }

  /** Where the hash is, or else where it would go. */
  @inline place(hash: i32): usize {
    const pairs = this.pairs.data;
    let at = this.home(hash);
    while (load<i32>(pairs + at) !== hash && load<i32>(pairs + at, 4) !== 0) at = (at + 8) & (this.pairs.stride - 1);
    return pairs + at;
  }
}

/** -1 if the token has none. */
// @inline
export function slotOf(vocabulary: Vocabulary, hash: i32): i32 {
  return load<i32>(vocabulary.place(hash), 4) - 1;
}

/** Enters slots in the pairs. */
export function indexSlots(vocabulary: Vocabulary, from: i32, to: i32): void {
  for (let slot = from; slot < to; slot++) {
    const hash = load<i32>(vocabulary.field(slot, TokenField.Hash)),
      at = vocabulary.place(hash);
    store<i32>(at, hash);
    store<i32>(at, slot + 1, 4);
  }
}

function dropHash(vocabulary: Vocabulary, hash: i32): void {
  const pairs = vocabulary.pairs.data,
    mask = vocabulary.pairs.stride - 1;
  let hole = vocabulary.place(hash) - pairs;
  for (let at = (hole + 8) & mask; load<i32>(pairs + at, 4) !== 0; at = (at + 8) & mask) {
    // A pair that would be cut off from its home moves into the hole.
    if (((at - vocabulary.home(load<i32>(pairs + at))) & mask) < ((at - hole) & mask)) continue;
    store<i64>(pairs + hole, load<i64>(pairs + at));
    hole = at;
  }
  store<i32>(pairs + hole, 0, 4);
}

function evict(vocabulary: Vocabulary): i32 {
  let slot = 0;
  for (let count = 1; count > 0; ) {
    slot = vocabulary.hand;
    vocabulary.hand = (slot + 1) % MOST_TOKENS;
    if (load<i32>(vocabulary.field(slot, TokenField.Input)) >= 0) continue;
    count = load<i32>(vocabulary.field(slot, TokenField.Count)) >> 1;
    store<i32>(vocabulary.field(slot, TokenField.Count), count);
  }
  dropHash(vocabulary, load<i32>(vocabulary.field(slot, TokenField.Hash)));
  return slot;
}

/** Adds the slots of the known hashes to `known`, and the other hashes to `unknown`. Sets indicators in any raw row. */
export function findTokens(
  vocabulary: Vocabulary,
  hashes: IntList,
  known: IntList,
  unknown: IntList,
  raw: Table,
): void {
  const slots = known.values.data,
    others = unknown.values.data;
  let found = known.count,
    missed = unknown.count;
  for (let at = hashes.values.data, end = at + ((<usize>hashes.count) << 2); at < end; at += 4) {
    const hash = load<i32>(at),
      slot = slotOf(vocabulary, hash);
    store<i32>(slots + ((<usize>found) << 2), slot);
    store<i32>(others + ((<usize>missed) << 2), hash);
    found += <i32>(slot >= 0);
    missed += <i32>(slot < 0);
    if (changetype<usize>(raw) === 0 || slot < 0) continue;
    const input = load<i32>(vocabulary.field(slot, TokenField.Input));
    if (input >= 0) raw.set64(0, input, 1);
  }
  known.count = found;
  unknown.count = missed;
}

/** Counts the known tokens, then gives slots to the unknown and adds those to `known`. The host has made room. */
export function learnTokens(vocabulary: Vocabulary, known: IntList, unknown: IntList): void {
  for (let i = 0; i < known.count; i++) {
    const at = vocabulary.field(known.values.getInt(0, i), TokenField.Count),
      count = load<i32>(at);
    store<i32>(at, count + <i32>(count < MAX_COUNT));
  }
  for (let i = 0; i < unknown.count; i++) {
    const slot = vocabulary.size < MOST_TOKENS ? vocabulary.size++ : evict(vocabulary);
    store<i32>(vocabulary.field(slot, TokenField.Hash), unknown.values.getInt(0, i));
    store<i32>(vocabulary.field(slot, TokenField.Count), 1);
    store<i32>(vocabulary.field(slot, TokenField.Input), -1);
    indexSlots(vocabulary, slot, slot + 1);
    known.values.setInt(0, known.count++, slot);
  }
}

// Hashes a text's words, and its grams: each word, each pair of neighbours, which carries order and negation, and each
// run of four characters, which a misspelt word shares with the right one. Stored weights depend on every hash here.
import { IntList } from './list';
import { Table } from './table';

/** What an ASCII character is to a word. A sign is a word by itself. */
export const enum Character {
  Other = 0,
  Sign = 1,
  Letter = 2,
  Digit = 4,
}

/** Stands before the first word and after each. */
export const EDGE = 32;
const HASH_SIGN = 35;
const BASIS: u32 = 0x811c9dc5;
const PRIME: u32 = 0x01000193;

@unmanaged
export class Words {
  /** An ASCII text, and a row of each character's kind for each way of parting it. */
  bytes: Table;
  kinds: Table;
  /** The words in lower case, a code unit to a value, with room for a vector past the end. */
  units: IntList;
  /** The lists that `hashWords` adds to. It writes up to a vector past `mostGrams`. */
  tokens: IntList;
  grams: IntList;
  mostGrams: i32;
}

/** As the host's `mix`, in each lane. */
// @inline
function mixEach(bits: v128): v128 {
  bits = i32x4.mul(v128.xor(bits, i32x4.shr_u(bits, 16)), i32x4.splat(0x85ebca6b));
  bits = i32x4.mul(v128.xor(bits, i32x4.shr_u(bits, 13)), i32x4.splat(0xc2b2ae35));
  return v128.xor(bits, i32x4.shr_u(bits, 16));
}

// @inline
function mix(bits: u32): u32 {
  return i32x4.extract_lane(mixEach(i32x4.splat(bits)), 0);
}

/** The hash of a number's length: few numbers recur, but phones look alike. */
// @inline
function shapeOf(length: i32, seed: u32): u32 {
  return mix(((seed + length) ^ BASIS ^ HASH_SIGN) * PRIME);
}

// @inline
function append(list: IntList, value: u32): void {
  list.values.setInt(0, list.count++, value);
}

/**
 * Parts so many bytes into units, and returns the host's `hashText` of them all. Where a word ends cannot be foreseen,
 * so no branch depends on it.
 */
export function splitAscii(words: Words, length: i32, way: i32, seed: u32): i32 {
  const kinds = words.kinds.row(way),
    units = words.units.values.data;
  let out = units + 4,
    last = 0,
    hash = seed ^ BASIS;
  store<i32>(units, EDGE);
  for (let at = words.bytes.data, end = at + length; at < end; at++) {
    const code = <u32>load<u8>(at),
      kind = load<i32>(kinds + (code << 2));
    hash = (hash ^ code) * PRIME;
    store<i32>(out, EDGE);
    out += (<usize>((last & ~(kind & ~Character.Sign)) !== 0)) << 2;
    store<i32>(out, code | ((kind & Character.Letter) << 4));
    out += (<usize>(kind !== Character.Other)) << 2;
    last = kind;
  }
  store<i32>(out, EDGE);
  words.units.count = <i32>((out - units) >> 2) + <i32>(last !== Character.Other);
  return mix(hash);
}

/** The runs of four in a word and its two edges. */
// @inline
function addPieces(grams: IntList, start: usize, length: i32, seed: u32): void {
  const out = grams.values.data + ((<usize>grams.count) << 2),
    bytes = (<usize>(length - 1)) << 2;
  let at: usize = 0;
  do {
    const first = start - 4 + at;
    const older = v128.or(i32x4.shl(v128.load(first), 16), v128.load(first, 4));
    const newer = v128.or(i32x4.shl(v128.load(first, 8), 16), v128.load(first, 12));
    const seeded = i32x4.mul(v128.xor(older, i32x4.splat(seed)), i32x4.splat(PRIME));
    v128.store(out + at, mixEach(v128.xor(seeded, i32x4.mul(newer, i32x4.splat(0x9e3779b1)))));
    at += 16;
  } while (at < bytes);
  grams.count += length - 1;
}

/** Adds the units' words to the tokens and, while they are wanted and fit, their grams to the grams. */
export function hashWords(words: Words, seed: u32, wantsGrams: bool): void {
  const tokens = words.tokens,
    grams = words.grams,
    from = grams.count,
    end = words.units.values.data + ((<usize>words.units.count) << 2);
  let before = seed;
  for (let at = words.units.values.data + 4; at < end; at += 4) {
    const start = at,
      isNumber = load<u32>(start) - 48 < 10;
    let asToken = ~seed ^ BASIS,
      asGram = seed ^ BASIS;
    for (let unit = load<u32>(at); unit !== EDGE; unit = load<u32>((at += 4))) {
      asToken = (asToken ^ unit) * PRIME;
      asGram = (asGram ^ unit) * PRIME;
    }
    const length = <i32>((at - start) >> 2),
      mixed = mixEach(i32x4.replace_lane(i32x4.splat(asToken), 1, asGram));
    append(tokens, i32x4.extract_lane(mixed, 0));
    if (isNumber) append(tokens, shapeOf(length, ~seed));
    wantsGrams = wantsGrams && grams.count + length + 4 <= words.mostGrams;
    if (!wantsGrams) continue;
    const hash = <u32>i32x4.extract_lane(mixed, 1);
    append(grams, hash);
    append(grams, mix(before * 31 + hash));
    before = hash;
    if (isNumber) append(grams, shapeOf(length, seed));
    addPieces(grams, start, length, seed);
  }
  if (wantsGrams && grams.count > from) append(grams, mix(before * 31));
}

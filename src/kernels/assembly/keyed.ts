import { Head } from './head';
import {
  addEntry,
  addKey,
  ageKey,
  CLASS_BITS,
  CLASS_MASK,
  ENTRIES_A_ROW,
  EntryField,
  findKeys,
  KEYS_A_ROW,
  KeyTable,
  NO_SLOT,
  queue,
  SlotField,
  trimKeys,
} from './key-table';
import { Lesson } from './lesson';
import { Pull, pullOfLabel } from './log-loss';
import { prefetch } from './prefetch';
import { unitDraw } from './sampling';
import { addProduct, roughLogs, splat, sumLanes } from './simd';
import { Table } from './table';

/** A keyed head's lanes. */
export const enum KeyedLane {
  Weights,
  Counts,
}

/** The rows of `found`. `Counted` is the factor on a key's counts, and `Wanted` how many wanted classes it has entries for. */
export const enum FoundRow {
  Key,
  Slot,
  Value,
  Counted,
  Wanted,
}

/** What learning puts in a class's row of `sums`: a unit step's slope and curvature, the count to add, and 1 if it is wanted. */
const enum Step {
  Slope = 0,
  Curvature = 4,
  Count = 8,
  IsWanted = 12,
}

@unmanaged
export class KeyedTuning {
  variance: f32;
  /** The share of its prior variance that a weight keeps for good, so that it can follow a change. */
  leastVariance: f32;
  /** A class gets entries for a row's keys if it is the label, or if its slope is this steep. */
  entrySlope: f32;
  priorCount: f32;
  /** Counts are scaled down to stay under this. */
  mostCount: f32;
  biasValue: f32;
  /** Every key's value; or 0, to weigh keys by their rarity and give each row a length of about 1. */
  keyValue: f32;
  priorLength: f32;
  /** A full table takes the new keys of this share of the rows, and of more as they surprise it. */
  leastAdmitted: f32;
  admittedPerSurprise: f32;
}

/**
 * Two opinions from a row's hashed keys. One is a linear model on the log loss, with a Kalman step for each weight. The
 * other compares each key's counts by class with the classes' shares, as naive Bayes does, which needs far fewer examples.
 */
@unmanaged
export class Keyed extends Head {
  tuning: KeyedTuning;
  table: KeyTable;
  /** The weight of the rows learned, by class, within the head's memory. */
  mass: Table;
  totalMass: f32;
  /** A row for each class: the first three fields of its entries, summed over the row's keys. */
  sums: Table;
  logits: Table;
  pulls: Table;
  /** The classes that must have an entry. */
  wanted: Table;
  /** A column for each of the row's distinct keys. */
  found: Table;
  /** Their entries, as pairs of an address and the byte of its key's column. */
  met: Table;
  metEnd: usize;
  keyCount: i32;
  scale: f32;
}

const BIAS_KEY = 0x5bd1e995;
/** For each key, what the fields of its entries are multiplied by. */
const factors = memory.data(KEYS_A_ROW * 16, 16);
const distinct = memory.data(KEYS_A_ROW * 8, 16);

/** Starts a row of at most `most` keys, and returns the mask for `takeKey`. */
// @inline
export function startKeys(head: Keyed, most: i32): i32 {
  const places = 1 << (33 - clz(min(most, KEYS_A_ROW - 1) | 7));
  memory.fill(distinct, 0, places << 2);
  store<i32>(head.found.data, BIAS_KEY);
  head.keyCount = 1;
  return places - 1;
}

// @inline
export function takeKey(head: Keyed, key: i32, mask: i32): void {
  if (head.keyCount === KEYS_A_ROW || key === BIAS_KEY) return;
  let place = key & mask;
  for (let held = load<i32>(distinct + (place << 2)); held !== 0; held = load<i32>(distinct + (place << 2))) {
    if (held === key) return;
    place = (place + 1) & mask;
  }
  store<i32>(distinct + (place << 2), key);
  store<i32>(head.found.data + (head.keyCount++ << 2), key);
}

// @inline
function overShare(head: Keyed, c: i32): f32 {
  return sqrt((head.totalMass / <f32>head.mass.columns + 1) / (head.mass.get(0, c) + 1));
}

/** Looks the keys up and gives them their values, which `scale` is yet to multiply. */
function weighKeys(head: Keyed): void {
  const tuning = head.tuning,
    isFixed = tuning.keyValue > 0,
    found = head.found,
    slots = found.row(FoundRow.Slot),
    values = found.row(FoundRow.Value),
    counted = found.row(FoundRow.Counted),
    bytes = (<usize>head.keyCount) << 2;
  const one = splat(1),
    total = splat(head.totalMass + 1),
    priorCount = splat(tuning.priorCount),
    none = i32x4.splat(<i32>NO_SLOT);
  v128.store(slots + ((bytes - 4) & ~15), none);
  findKeys(head.table, found.data, head.keyCount, slots);
  let length = splat(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    const four = slots + at,
      seen = f32x4(seenOf(four), seenOf(four + 4), seenOf(four + 8), seenOf(four + 12));
    let value = one;
    if (!isFixed)
      value = f32x4.sqrt(f32x4.add(one, roughLogs(f32x4.pmax(f32x4.div(total, f32x4.add(seen, one)), one))));
    v128.store(values + at, value);
    v128.store(counted + at, f32x4.div(value, f32x4.sqrt(f32x4.add(seen, priorCount))));
    length = addProduct(length, value, v128.andnot(value, i32x4.eq(v128.load(four), none)));
  }
  head.scale = isFixed ? tuning.keyValue : 1 / sqrt(tuning.priorLength + sumLanes(length));
  store<f32>(values, tuning.biasValue / head.scale);
  store<f32>(counted, 0);
}

// @inline
function seenOf(found: usize): f32 {
  return load<f32>(load<usize>(found), 4 * SlotField.Seen);
}

/** Walks all the keys' lists abreast, as `findKeys` does, and notes each entry for learning. */
function sumEntries(head: Keyed): void {
  const found = head.found,
    slots = found.row(FoundRow.Slot),
    values = found.row(FoundRow.Value),
    counted = found.row(FoundRow.Counted),
    entries = head.table.entries.data,
    sums = head.sums.data;
  let end = head.met.data;
  for (let key: usize = 0, bytes = (<usize>head.keyCount) << 2; key < bytes; key += 4) {
    const value = load<f32>(values + key);
    v128.store(key << 2, f32x4(value, load<f32>(counted + key), value * value, 0), factors);
    end = queue(end, entries, load<u32>(load<usize>(slots + key), 4 * SlotField.FirstEntry), key);
  }
  for (let at = head.met.data; at < end; ) {
    prefetch(at, end, 8);
    for (const last = end; at < last; at += 8) {
      const entry = load<usize>(at),
        key = load<usize>(at, 4),
        link = load<u32>(entry, 4 * EntryField.Link),
        sum = sums + ((link & CLASS_MASK) << 4),
        fields = v128.and(v128.load(entry), i32x4(-1, -1, -1, 0));
      v128.store(sum, addProduct(v128.load(sum), v128.load(key << 2, factors), fields));
      end = queue(end, entries, link >> CLASS_BITS, key);
    }
  }
  head.metEnd = end;
}

export function scoreKeys(head: Keyed, scores: Table): void {
  const sums = head.sums,
    classes = sums.rows;
  weighKeys(head);
  for (let c = 0; c < classes; c++) v128.store(sums.row(c), splat(0));
  sumEntries(head);
  for (let c = 0; c < classes; c++) {
    const logit = head.scale * sums.get(c, EntryField.Weight);
    const counts = head.scale * sums.get(c, EntryField.Root) * overShare(head, c);
    head.logits.set(0, c, logit);
    if (c < scores.rows) {
      store<f32>(head.scoresAt(scores, c), logit, 4 * KeyedLane.Weights);
      store<f32>(head.scoresAt(scores, c), counts, 4 * KeyedLane.Counts);
    } else {
      // Two classes share one score, which counts for the first and against the second.
      const at = head.scoresAt(scores, 0);
      store<f32>(at, (load<f32>(at, 4 * KeyedLane.Weights) - logit) / 2, 4 * KeyedLane.Weights);
      store<f32>(at, (load<f32>(at, 4 * KeyedLane.Counts) - counts) / 2, 4 * KeyedLane.Counts);
    }
  }
}

/** What one of the keys last scored gave a class, over both lanes with these weights. */
export function scoreOfKey(head: Keyed, key: i32, c: i32, forWeights: f32, forCounts: f32): f32 {
  const found = head.found;
  let column = 0;
  while (column < head.keyCount && found.getInt(FoundRow.Key, column) !== key) column++;
  if (column === head.keyCount) return 0;
  const entry = entryOf(head.table, found.getInt(FoundRow.Slot, column), c);
  if (!entry) return 0;
  const counts = load<f32>(entry, 4 * EntryField.Root) * found.get(FoundRow.Counted, column) * overShare(head, c);
  return head.scale * (forWeights * found.get(FoundRow.Value, column) * load<f32>(entry) + forCounts * counts);
}

/** The address of a key's entry for a class, or 0. */
// @inline
function entryOf(table: KeyTable, slot: usize, c: i32): usize {
  for (let next = load<u32>(slot, 4 * SlotField.FirstEntry); next !== 0; ) {
    const link = load<u32>(table.entry(next), 4 * EntryField.Link);
    if ((link & CLASS_MASK) === c) return table.entry(next);
    next = link >> CLASS_BITS;
  }
  return 0;
}

/** Before learning: adds to each of the first keys about how much higher the row's log loss would have been without it. */
export function addWorths(head: Keyed, worths: Table, lesson: Lesson): void {
  const pulls = head.pulls,
    values = head.found.row(FoundRow.Value),
    half: f32 = pulls.columns === 2 ? 1 : 0.5;
  pullOfLabel(pulls, 0, head.logits.data, lesson.label, lesson.doubt, lesson.weight);
  for (let at = head.met.data; at < head.metEnd; at += 8) {
    const entry = load<usize>(at),
      key = load<i32>(at, 4),
      column = (key >> 2) - 1,
      c = load<i32>(entry, 4 * EntryField.Link) & CLASS_MASK,
      own = head.scale * load<f32>(values + key) * load<f32>(entry);
    if (<u32>column >= <u32>worths.columns) continue;
    const worth = own * (pulls.get(Pull.Slope, c) + half * own * pulls.get(Pull.Curvature, c));
    worths.set(0, column, worths.get(0, column) + worth);
  }
}

/** Sets each class's Step, and returns how many classes are `wanted`. */
function planSteps(head: Keyed, lesson: Lesson): i32 {
  const tuning = head.tuning,
    pulls = head.pulls,
    classes = pulls.columns;
  const values = head.found.row(FoundRow.Value);
  let length: f32 = 0;
  for (let at = values + 4, end = values + (head.keyCount << 2); at < end; at += 4)
    length += load<f32>(at) * load<f32>(at);
  // The new keys now count towards the row's length, as they will when it comes again.
  if (tuning.keyValue === 0) head.scale = min(head.scale, 1 / sqrt(length + tuning.priorLength));
  const bias = load<f32>(values),
    variance = tuning.variance * head.scale * head.scale;
  pullOfLabel(pulls, 0, head.logits.data, lesson.label, lesson.doubt, lesson.weight);
  let wanted = 0;
  for (let c = 0; c < classes; c++) {
    const slope = pulls.get(Pull.Slope, c);
    // With two classes, each step moves the log-odds twice.
    const curvature = pulls.get(Pull.Curvature, c) * <f32>(classes === 2 ? 2 : 1);
    const left = abs(length + bias * bias - head.sums.get(c, EntryField.Spent));
    const gain = variance / (1 + curvature * variance * left);
    const isLabel = <i32>(c === lesson.label),
      isWanted = isLabel | <i32>(abs(slope) > tuning.entrySlope * lesson.weight),
      step = head.sums.row(c);
    store<f32>(step, (gain * slope) / head.scale, Step.Slope);
    store<f32>(step, gain * curvature, Step.Curvature);
    store<f32>(step, <f32>isLabel * lesson.weight, Step.Count);
    store<i32>(step, isWanted, Step.IsWanted);
    head.wanted.setInt(0, wanted, c);
    wanted += isWanted;
  }
  return wanted;
}

// @inline
function stepEntry(entry: usize, step: usize, value: f32, mostSpent: v128): void {
  const spent = load<f32>(entry, 4 * EntryField.Spent),
    root = load<f32>(entry, 4 * EntryField.Root),
    moved: f32 = (1 - spent) * value,
    after = spent + moved * moved * load<f32>(step, Step.Curvature);
  store<f32>(entry, load<f32>(entry) + moved * load<f32>(step, Step.Slope));
  store<f32>(entry, sqrt(root * root + load<f32>(step, Step.Count)), 4 * EntryField.Root);
  v128.store32_lane(entry, f32x4.pmin(splat(after), mostSpent), 0, 4 * EntryField.Spent);
}

/** Steps the entries that the row's keys have, and counts those of wanted classes. */
function stepEntries(head: Keyed, mostSpent: v128): void {
  const values = head.found.row(FoundRow.Value),
    wanted = head.found.row(FoundRow.Wanted),
    steps = head.sums.data;
  for (let at = wanted, end = wanted + (head.keyCount << 2); at < end; at += 16) v128.store(at, splat(0));
  for (let at = head.met.data, end = head.metEnd; at < end; at += 8) {
    const entry = load<usize>(at),
      key = load<usize>(at, 4),
      step = steps + ((load<u32>(entry, 4 * EntryField.Link) & CLASS_MASK) << 4);
    store<i32>(wanted + key, load<i32>(wanted + key) + load<i32>(step, Step.IsWanted));
    stepEntry(entry, step, load<f32>(values + key), mostSpent);
  }
}

/** Gives a key its slot and its entries for the wanted classes, where it lacks them. */
function completeKey(head: Keyed, column: i32, wanted: i32, mostEntries: i32, mostSpent: v128): void {
  const table = head.table,
    found = head.found,
    hasSome = found.getInt(FoundRow.Wanted, column) > 0;
  let slot = <usize>found.getInt(FoundRow.Slot, column);
  if (slot === NO_SLOT)
    found.setInt(FoundRow.Slot, column, <i32>(slot = addKey(table, found.getInt(FoundRow.Key, column))));
  for (let i = 0; i < wanted && table.entriesInUse < mostEntries; i++) {
    const c = head.wanted.getInt(0, i);
    if (hasSome && entryOf(table, slot, c)) continue;
    stepEntry(addEntry(table, slot, c), head.sums.row(c), found.get(FoundRow.Value, column), mostSpent);
  }
}

/** Most new keys never come again, and in a full table each one costs another its place. */
function admitsKeys(head: Keyed, lesson: Lesson): bool {
  const table = head.table,
    tuning = head.tuning,
    surprise = head.pulls.get(Pull.Slope, lesson.label) / lesson.weight;
  if (table.size < table.mostKeys) return true;
  const draw = unitDraw(reinterpret<u32>(head.totalMass) + table.hand);
  return draw < tuning.leastAdmitted + tuning.admittedPerSurprise * surprise * surprise;
}

function countRow(head: Keyed, lesson: Lesson): void {
  const mass = head.mass;
  mass.set(0, lesson.label, mass.get(0, lesson.label) + lesson.weight);
  head.totalMass += lesson.weight;
  if (head.totalMass < head.tuning.mostCount) return;
  const share: f32 = (0.9 * head.tuning.mostCount) / head.totalMass;
  head.totalMass *= share;
  for (let c = 0; c < mass.columns; c++) mass.set(0, c, mass.get(0, c) > 1e-6 ? mass.get(0, c) * share : 0);
}

/** Learns the keys that `scoreKeys` has just scored. Returns whether the table needs more room. */
export function learnKeys(head: Keyed, lesson: Lesson): bool {
  const table = head.table,
    wanted = planSteps(head, lesson),
    mostEntries = table.entriesInUse + ENTRIES_A_ROW,
    mostSpent = splat(1 - head.tuning.leastVariance),
    mostCount = head.tuning.mostCount,
    slots = head.found.row(FoundRow.Slot),
    present = head.found.row(FoundRow.Wanted),
    weight = lesson.weight;
  const admits = admitsKeys(head, lesson);
  stepEntries(head, mostSpent);
  for (let column = 0, count = head.keyCount; column < count; column++) {
    if (load<i32>(present + 4 * column) < wanted) {
      if (!admits && load<usize>(slots + 4 * column) === NO_SLOT) continue;
      completeKey(head, column, wanted, mostEntries, mostSpent);
    }
    const slot = load<usize>(slots + 4 * column),
      seen = load<f32>(slot, 4 * SlotField.Seen) + weight;
    store<f32>(slot, seen, 4 * SlotField.Seen);
    if (seen > mostCount) ageKey(table, slot, (0.9 * mostCount) / seen);
  }
  countRow(head, lesson);
  trimKeys(table, weight);
  return table.needsRoom;
}

// Whether an input's recent values lie elsewhere than the learned ones. Each test gives its evidence in words, or nothing.
import { exceeds, type Share, shareOf } from './evidence.ts';
import type { Cuts, InputProfile } from './profile.ts';
import { countValues, type Tally } from './tally.ts';

/** The share of an input's values that must have moved. */
const MOVED = 0.4;
/** How far beyond all the learned values, and the fewest values on each side. */
const OFF_SCALE = { ratio: 10, recent: 2, learned: 6 };
/** Units of time are a thousand times apart. */
const UNIT_RATIO = 100;

export function percent({ share }: Share): string {
  return `${Math.round(100 * share)}%`;
}

function brief(value: number): string {
  return String(Number(value.toPrecision(3)));
}

/** Tries every range between two cuts, and all that lies outside it, so that a change of spread shows too. */
function hasMoved(sorted: Float32Array, { count, values: cuts }: Cuts): boolean {
  if (count === 0 || sorted.length === 0) return false;
  const last = cuts.length - 1;
  const below: number[] = [];
  const upTo: number[] = [];
  let [excess, shortfall] = [0, 0];
  for (let cut = 0, less = 0, atMost = 0; cut <= last; cut++) {
    while (less < sorted.length && sorted[less] < cuts[cut]) less++;
    while (atMost < sorted.length && sorted[atMost] <= cuts[cut]) atMost++;
    below.push(less);
    upTo.push(atMost);
    excess = Math.max(excess, less / sorted.length - cut / last);
    shortfall = Math.max(shortfall, cut / last - atMost / sorted.length);
  }
  // No range can have gained more than these two together.
  if (excess + shortfall < MOVED) return false;
  const isCrowded = (recent: number, steps: number): boolean =>
    exceeds(shareOf(recent, sorted.length), { share: steps / last, of: count }, MOVED);
  for (let low = 0; low <= last; low++) {
    if (isCrowded(below[low], low) || isCrowded(sorted.length - upTo[low], last - low)) return true;
    for (let high = low + 1; high <= last; high++) {
      if (isCrowded(below[high] - upTo[low], high - low)) return true;
      if (isCrowded(below[low] + sorted.length - upTo[high], last - (high - low))) return true;
    }
  }
  return false;
}

/** Where nearly all values are 0, the few others are evidence only if they are all of quite another size. */
function isOffScale(sorted: Float32Array, { count, values: cuts }: Cuts): boolean {
  if (sorted.length < OFF_SCALE.recent || count < OFF_SCALE.learned || sorted[0] <= 0 || cuts[0] <= 0) return false;
  return sorted[0] > OFF_SCALE.ratio * cuts[cuts.length - 1] || OFF_SCALE.ratio * sorted[sorted.length - 1] < cuts[0];
}

function shiftOfNumbers(numbers: readonly number[], cuts: Cuts, which: string): string | undefined {
  const sorted = new Float32Array(numbers).sort();
  if (!hasMoved(sorted, cuts) && !isOffScale(sorted, cuts)) return undefined;
  const [now, before] = [sorted, cuts.values].map((values) => {
    const edge = Math.floor(values.length / 8);
    return `${brief(values[edge])} to ${brief(values[values.length - 1 - edge])}`;
  });
  return `most ${which} are now ${now}, and were ${before}`;
}

function shiftOfUnit({ unixTimes, numbers }: Tally, { unixTime }: InputProfile): string | undefined {
  if (unixTime === 0) return undefined;
  const others = [...unixTimes, ...numbers].filter(
    (time) => time > UNIT_RATIO * unixTime || time * UNIT_RATIO < unixTime,
  );
  const moved = others.filter((time) => time > 0);
  if (moved.length <= MOVED * (unixTimes.length + numbers.length) || moved.length < 10) return undefined;
  return `its times are now near ${brief(moved[0])}, and were near ${brief(unixTime)}`;
}

function shiftOfWords({ words }: Tally, learned: InputProfile): string | undefined {
  const counts = countValues(words);
  if (counts.length === 0) return undefined;
  const usual = shareOf(
    [...learned.common.values()].reduce((sum, count) => sum + count, 0),
    learned.words,
  );
  const stillUsual = shareOf(words.filter((hash) => learned.common.has(hash)).length, words.length);
  if (exceeds(usual, stillUsual, MOVED)) {
    return `its usual values are ${percent(stillUsual)} of recent ones, and were ${percent(usual)}`;
  }
  const [[commonest, count]] = counts;
  const now = shareOf(count, words.length);
  const atMost = learned.common.size > 0 ? Math.min(...learned.common.values()) : 0;
  const before = shareOf(learned.common.get(commonest) ?? atMost, learned.words);
  if (!exceeds(now, before, MOVED)) return undefined;
  const was = learned.common.has(commonest) ? percent(before) : 'not among the usual ones';
  return `one value is ${percent(now)} of recent ones, and was ${was}`;
}

export function shiftOf(recent: Tally, learned: InputProfile, isRough: boolean): string | undefined {
  const nonzero = recent.numbers.filter((value) => value !== 0);
  return (
    shiftOfNumbers(recent.numbers, learned.cuts, 'values') ??
    shiftOfNumbers(nonzero, learned.nonzeroCuts, 'values other than 0') ??
    shiftOfUnit(recent, learned) ??
    (isRough ? undefined : shiftOfWords(recent, learned))
  );
}

import { Kind } from './observation.ts';

const LARGEST = 3.4e38;

/** As a sample stores it, so that recent values tie with learned ones. */
export function rounded(value: number): number {
  return Math.fround(Math.max(-LARGEST, Math.min(LARGEST, value)));
}

/** One input's values over some events, in the order in which they came. */
export class Tally {
  readonly numbers: number[] = [];
  /** The hashes of its strings. */
  readonly words: number[] = [];
  readonly unixTimes: number[] = [];
  /** The hashes of those category values that were new to the model. */
  readonly novelties: number[] = [];
  dates = 0;

  get count(): number {
    return this.numbers.length + this.unixTimes.length + this.words.length + this.dates;
  }

  add(kind: number, value: number): void {
    if (kind === Kind.Number) this.numbers.push(value);
    else if (kind === Kind.UnixTime) this.unixTimes.push(value);
    else if (kind === Kind.Date) this.dates++;
    else if (kind !== Kind.Gap) this.words.push(value);
    if (kind === Kind.NewCategory) this.novelties.push(value);
  }
}

/** Each distinct value and how often it comes, commonest first. */
export function countValues(values: readonly number[]): [value: number, count: number][] {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

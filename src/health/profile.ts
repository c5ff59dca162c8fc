// What the learned events were like, column by column. It holds no whole event, and so can go wherever a model goes.
import type { Matrix } from '../kernels/table.ts';
import { check } from '../snapshot/checks.ts';
import type { Profile } from '../snapshot/feature-schemas.ts';
import { countValues, type Tally } from './tally.ts';

const CUTS = 17;
const COMMON_VALUES = 16;
/** A value that came less often may be among the commonest by luck. */
const FEWEST_FOR_COMMON = 3;
/** Of a counter's steps, the share that go one way. */
const ONE_WAY = 0.9;

/** Values in rising order with equal shares between them, from the least to the greatest, and how many they stand for. */
export interface Cuts {
  count: number;
  values: Float32Array;
}

/** Each count is of the sampled events. */
export interface InputProfile {
  numbers: number;
  dates: number;
  words: number;
  /** The median of its Unix times, or 0. */
  unixTime: number;
  cuts: Cuts;
  nonzeroCuts: Cuts;
  /** How often each of its commonest strings came, by hash. */
  common: Map<number, number>;
}

function rowOf({ values, columns }: Matrix<Float32Array>, row: number): Float32Array {
  return values.subarray(row * columns, (row + 1) * columns);
}

/** A counter or a running total is always past its old values, and no worse for it. */
function runsOneWay(numbers: readonly number[]): boolean {
  let [rises, falls] = [0, 0];
  for (let i = 1; i < numbers.length; i++) {
    rises += Number(numbers[i] > numbers[i - 1]);
    falls += Number(numbers[i] < numbers[i - 1]);
  }
  return Math.max(rises, falls) >= Math.max(10, ONE_WAY * (rises + falls));
}

function writeCuts(cuts: Float32Array, sorted: Float32Array): number {
  for (let i = 0; i < CUTS && sorted.length > 0; i++)
    cuts[i] = sorted[Math.round((i * (sorted.length - 1)) / (CUTS - 1))];
  return sorted.length;
}

export function profileOf(tallies: readonly Tally[], events: number): Profile {
  const each = (value: (tally: Tally) => number): Float32Array => Float32Array.from(tallies, value);
  const matrix = (columns: number): Matrix<Float32Array> => ({
    rows: tallies.length,
    columns,
    values: new Float32Array(tallies.length * columns),
  });
  const profile = {
    events,
    isRough: false,
    numbers: each(({ numbers, unixTimes }) => numbers.length + unixTimes.length),
    dates: each(({ dates }) => dates),
    words: each(({ words }) => words.length),
    unixTimes: each(({ unixTimes }) => Float32Array.from(unixTimes).sort()[unixTimes.length >> 1] ?? 0),
    cutCounts: each(() => 0),
    cuts: matrix(CUTS),
    nonzeroCounts: each(() => 0),
    nonzeroCuts: matrix(CUTS),
    commonValues: matrix(COMMON_VALUES),
    commonCounts: matrix(COMMON_VALUES),
  };
  tallies.forEach(({ numbers, unixTimes, words }, column) => {
    if (numbers.length > unixTimes.length && !runsOneWay(numbers)) {
      const sorted = new Float32Array(numbers).sort();
      profile.cutCounts[column] = writeCuts(rowOf(profile.cuts, column), sorted);
      const nonzero = sorted.includes(0) ? sorted.filter((value) => value !== 0) : sorted.subarray(0, 0);
      profile.nonzeroCounts[column] = writeCuts(rowOf(profile.nonzeroCuts, column), nonzero);
    }
    for (const [i, [hash, count]] of countValues(words).slice(0, COMMON_VALUES).entries()) {
      if (count < FEWEST_FOR_COMMON) break;
      rowOf(profile.commonValues, column)[i] = hash;
      rowOf(profile.commonCounts, column)[i] = count;
    }
  });
  return profile;
}

/** All zeros for a column that came after the profile's events, or for -1. */
export function inputProfile(profile: Profile, column: number): InputProfile {
  const at = column < 0 ? profile.numbers.length : column;
  const counts = rowOf(profile.commonCounts, at);
  const common = Array.from(rowOf(profile.commonValues, at), (hash, i) => [hash, counts[i]] as const);
  return {
    numbers: profile.numbers[at] ?? 0,
    dates: profile.dates[at] ?? 0,
    words: profile.words[at] ?? 0,
    unixTime: profile.unixTimes[at] ?? 0,
    cuts: { count: profile.cutCounts[at] ?? 0, values: rowOf(profile.cuts, at) },
    nonzeroCuts: { count: profile.nonzeroCounts[at] ?? 0, values: rowOf(profile.nonzeroCuts, at) },
    common: new Map(common.filter(([, count]) => count > 0)),
  };
}

export function checkProfile(profile: Profile, columns: number): void {
  const { events: _events, isRough, cuts, nonzeroCuts, commonValues, commonCounts, ...lists } = profile;
  const matrices = [cuts, nonzeroCuts, commonValues, commonCounts];
  const widths = isRough ? [2, 0, 0, 0] : [CUTS, CUTS, COMMON_VALUES, COMMON_VALUES];
  const agree =
    cuts.rows <= columns &&
    matrices.every((matrix, at) => matrix.rows === cuts.rows && matrix.columns === widths[at]) &&
    Object.values(lists).every(({ length }) => length === cuts.rows);
  check(agree, 'the profile does not agree with the columns');
}

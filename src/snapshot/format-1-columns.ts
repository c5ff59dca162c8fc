// What the running statistics of a model of format 1 tell of its columns. It kept no sample of its events.
import type { Values } from '../kernels/table.ts';
import type { Profile } from './feature-schemas.ts';

const MOST_EVENTS = 512;
const MOST_PROFILED = 1024;
/** At most a ninth of any numbers lie further from their mean, in standard deviations. */
const REACH = 3;
/** Numbers this large may be Unix times, which move on. */
const LARGEST = 9e8;

interface Columns {
  names: readonly string[];
  columnOf: Int32Array;
}

/** By input. An indicator's count runs down from -1. */
type Scales = Record<'centres' | 'gains' | 'counts' | 'chances', Values>;

/** Whether each column held strings, and the profile of them all. */
export function describeColumns(
  { names, columnOf }: Columns,
  { centres, gains, counts, chances }: Scales,
): { literal: Uint8Array; profile: Profile } {
  const rows = Math.min(names.length, MOST_PROFILED);
  const events = Math.min(MOST_EVENTS, chances[0] ?? 0);
  const list = (): Float32Array => new Float32Array(rows);
  const none = { rows, columns: 0, values: new Float32Array(0) };
  const [numbers, cutCounts, cuts] = [list(), list(), new Float32Array(2 * rows)];
  const hasNumbers = new Set<number>();
  const valueShares = names.map((): number[] => []);
  columnOf.forEach((column, input) => {
    const share = (counts[input] < 0 ? -1 - counts[input] : counts[input]) / Math.max(1, chances[input]);
    if (counts[input] < 0) {
      // A value that came a few times just after its indicator was made may be rare all the same.
      valueShares[column].push(chances[input] < events / 2 ? 0 : share);
      return;
    }
    hasNumbers.add(column);
    if (column >= rows) return;
    numbers[column] = events * share;
    const [centre, reach] = [centres[input], REACH / gains[input]];
    if (!(Math.abs(centre) + reach < LARGEST)) return;
    cutCounts[column] = Math.min(events, counts[input]);
    cuts.set([centre - reach, centre + reach], 2 * column);
  });
  const heldStrings = (column: number): boolean => !hasNumbers.has(column) || valueShares[column].length > 0;
  const words = list().map((_, column) => {
    const sum = valueShares[column].reduce((total, share) => total + share, 0);
    // Shares that add up to well over one are those of tags, which come together.
    const share = sum > 1.1 ? Math.max(...valueShares[column]) : Math.min(1, sum);
    return heldStrings(column) ? Math.max(1, events * share) : 0;
  });
  const unknown = {
    dates: list(),
    unixTimes: list(),
    nonzeroCounts: list(),
    nonzeroCuts: none,
    commonValues: none,
    commonCounts: none,
  };
  return {
    literal: Uint8Array.from(names, (_, column) => Number(heldStrings(column))),
    profile: { events, isRough: true, numbers, words, cutCounts, cuts: { rows, columns: 2, values: cuts }, ...unknown },
  };
}

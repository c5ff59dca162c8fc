import { checkRange } from '../../check-range.ts';

/** How far a change applies at each row, counted from 0: not at all (0), in full (1), or in between. */
export type Schedule = (row: number) => number;

export const always: Schedule = () => 1;

/** Off before the row `at`, on from it. */
export function abrupt(at: number): Schedule {
  checkRange('at', at, 0);
  return (row) => (row >= at ? 1 : 0);
}

/** Rises evenly from off at the row `from` to on at the row `to`. */
export function gradual(from: number, to: number): Schedule {
  checkRange('from', from, 0);
  checkRange('to', to, from + 1);
  return (row) => Math.min(1, Math.max(0, (row - from) / (to - from)));
}

/** Off for `rows` rows, on for as many, and so on. */
export function recurring(rows: number): Schedule {
  checkRange('rows', rows, 1);
  return bursts({ every: 2 * rows, length: rows });
}

/** On for the last `length` rows of each `every`. */
export function bursts({ every, length }: { every: number; length: number }): Schedule {
  checkRange('every', every, 1);
  checkRange('length', length, 0, every);
  return (row) => (row % every >= every - length ? 1 : 0);
}

/** On from the row `from` up to, but not including, the row `to`. */
export function during(from: number, to: number): Schedule {
  checkRange('from', from, 0);
  checkRange('to', to, from);
  return (row) => (row >= from && row < to ? 1 : 0);
}

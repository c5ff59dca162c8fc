import { IntList } from './list';
import { Table } from './table';

/** Past this many values, the host sorts a list first. */
export const MOST_RANKED = 96;

/**
 * Sorts a list and drops its repeats. A short one is sorted by counting the values below each, which has no branch to
 * mispredict. `spare` has room for a short one.
 */
export function sortDistinct(list: IntList, spare: Table): void {
  const count = list.count,
    values = list.values.data,
    end = values + ((<usize>count) << 2);
  if (count < 2) return;
  let sorted = values;
  if (count <= MOST_RANKED) {
    sorted = spare.data;
    for (let at = end; at & 15; at += 4) store<i32>(at, i32.MAX_VALUE);
    for (let at: usize = 0; at < end - values; at += 16) v128.store(sorted + at, i32x4.splat(i32.MIN_VALUE));
    for (let at = values; at < end; at += 16) {
      const own = v128.load(at);
      let ranks = i32x4.splat(0);
      for (let other = values; other < end; other += 4) {
        ranks = i32x4.sub(ranks, i32x4.lt_s(v128.load32_splat(other), own));
      }
      v128.store32_lane(sorted + (i32x4.extract_lane(ranks, 0) << 2), own, 0);
      v128.store32_lane(sorted + (i32x4.extract_lane(ranks, 1) << 2), own, 1);
      v128.store32_lane(sorted + (i32x4.extract_lane(ranks, 2) << 2), own, 2);
      v128.store32_lane(sorted + (i32x4.extract_lane(ranks, 3) << 2), own, 3);
    }
  }
  // Repeats share a place, and the places that they leave hold the least of all values.
  let last = load<i32>(sorted),
    kept: usize = 1;
  store<i32>(values, last);
  for (let i = 1; i < count; i++) {
    const value = load<i32>(sorted + ((<usize>i) << 2));
    store<i32>(values + (kept << 2), value);
    kept += <usize>(value > last);
    last = max(last, value);
  }
  list.count = <i32>kept;
}

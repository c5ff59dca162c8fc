import { isCounter, Scaling } from './scaling';
import { Table } from './table';

/** The code of a gap. Every number's is higher, read as unsigned. */
export const GAP_CODE = 0;
/** The code of a string in a column of numbers. */
export const STRING_CODE = 1;

/**
 * A record as cells and trees read it: one 32-bit code for each of its first columns. A number's code keeps its order
 * and about six digits, on any scale. A category's is its hash.
 */
@unmanaged
export class Codes {
  scaling: Scaling;
  /** For each column, its numeric input or -1, and the hash of its category value or 0. */
  inputs: Table;
  categories: Table;
  row: Table;
}

export function readCodes(codes: Codes): void {
  const raw = codes.scaling.raw.data,
    statistics = codes.scaling.statistics.data,
    stride = codes.scaling.statistics.stride,
    inputs = codes.inputs.data,
    categories = codes.categories.data,
    row = codes.row.data;
  for (let at: usize = 0, end = (<usize>codes.row.columns) << 2; at < end; at += 4) {
    const input = load<i32>(inputs + at);
    let code = load<i32>(categories + at);
    if (input >= 0) {
      const value = load<f64>(raw + ((<usize>input) << 3)),
        // A cut in a counter only parts the past from the present.
        high = select(0, <i32>(reinterpret<u64>(value) >> 32), isCounter(statistics + ((<usize>input) << 3), stride)),
        size = high & 0x7fffffff;
      const absent = select(STRING_CODE, GAP_CODE, code !== 0);
      code = select(select(-size, size, high < 0) ^ 0x80000000, absent, value === value);
    }
    store<i32>(row + at, code);
  }
}

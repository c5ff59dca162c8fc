import { Codes, GAP_CODE, readCodes } from './codes';
import { addWorths, Keyed, learnKeys, scoreKeys, startKeys, takeKey } from './keyed';
import { Lesson } from './lesson';
import { IntList } from './list';
import { scramble } from './sampling';
import { Table } from './table';

/** The columns of a cross: its salt, how many tests it has, then a column and a cut for each. */
export const enum CrossField {
  Salt,
  Tests,
  FirstTest,
}

/**
 * A keyed head on a row's category values, and on its cell in each of some random partitions. A partition crosses a few
 * columns: a category by its value, and a number by whether it is a gap, at most a cut, or above it.
 */
@unmanaged
export class Crosses extends Keyed {
  codes: Codes;
  /** The hashes of the row's category values. */
  categories: IntList;
  crosses: Table;
  /** For each cross, the log loss that it has saved since the last was drawn. */
  worths: Table;
  judgedFrom: f64;
  rows: f64;
  /** The row at which the host draws the next cross. */
  due: f64;
}

/** The key of the cell that the row is in. */
// @inline
export function cellOf(head: Crosses, cross: i32): i32 {
  const codes = head.codes.row.data,
    inputs = head.codes.inputs.data,
    crosses = head.crosses;
  let key = crosses.getInt(cross, CrossField.Salt),
    at = crosses.row(cross) + 4 * CrossField.FirstTest;
  for (const end = at + 8 * crosses.getInt(cross, CrossField.Tests); at < end; at += 8) {
    const column = load<usize>(at) << 2,
      code = load<i32>(codes + column);
    const side = <i32>(code !== GAP_CODE) + <i32>(<u32>code > load<u32>(at, 4));
    key = rotl(key ^ select(side, code, load<i32>(inputs + column) >= 0), 7) * 0x2c1b3c6d;
  }
  return scramble(key);
}

function score(head: Crosses, scores: Table): void {
  const crosses = head.crosses.rows,
    categories = head.categories;
  readCodes(head.codes);
  const mask = startKeys(head, crosses + categories.count);
  for (let cross = 0; cross < crosses; cross++) takeKey(head, cellOf(head, cross), mask);
  for (let i = 0; i < categories.count; i++) takeKey(head, categories.values.getInt(0, i), mask);
  scoreKeys(head, scores);
}

function learn(head: Crosses, _scores: Table, lesson: Lesson): bool {
  if (head.asleep) return false;
  if (head.rows >= head.judgedFrom) addWorths(head, head.worths, lesson);
  const needsRoom = learnKeys(head, lesson);
  return ++head.rows >= head.due || needsRoom;
}

export function bindCrosses(head: Crosses): void {
  head.score = score.index;
  head.learn = learn.index;
}

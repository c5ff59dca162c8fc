import { InputError } from '../../src/errors.ts';
import { parseBothWays, parseTime } from '../../src/features/values/times.ts';
import { quote } from './errors.ts';
import type { DateOrder } from './types.ts';

/** The instant that a cell spells. `order` is the file's, for dates such as 01/02/2024. */
export function parseDate(cell: string, order: DateOrder | undefined): Date | undefined {
  const plain = parseTime(cell);
  if (plain) return plain;

  const { dmy, mdy } = parseBothWays(cell) ?? {};
  if (order !== undefined) {
    const date = order === 'dmy' ? dmy : mdy;
    if (date || !(dmy ?? mdy)) return date;
    throw new InputError(
      `${quote(cell)} does not have its ${order === 'dmy' ? 'day' : 'month'} first, as the others do`,
    );
  }
  if (!dmy || !mdy || dmy.getTime() === mdy.getTime()) return dmy ?? mdy;
  throw new InputError(
    `${quote(cell)} has either the day or the month first. Say which with --dates dmy or --dates mdy`,
  );
}

/** The order of the first of these cells that is a date in only one. */
export function findDateOrder(cells: Iterable<string>): DateOrder | undefined {
  for (const cell of cells) {
    const { dmy, mdy } = parseBothWays(cell) ?? {};
    if (!dmy !== !mdy) return dmy ? 'dmy' : 'mdy';
  }
  return undefined;
}

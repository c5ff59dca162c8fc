import { InputError } from '../../src/errors.ts';
import { type DecimalMark, markOf, parseNumber } from '../../src/features/values/numbers.ts';
import { quote } from './errors.ts';

export interface NumberStyle {
  decimal: DecimalMark | undefined;
  /** Whether 1.234 may be taken at face value while `decimal` is not known. */
  pointByDefault: boolean;
}

/** The number that a cell spells, with the file's decimal mark. */
export function numberIn(cell: string, { decimal, pointByDefault }: NumberStyle): number | undefined {
  if (decimal === undefined && !(pointByDefault && cell.includes('.')) && markOf(cell) === 'either') {
    throw new InputError(
      `${quote(cell)} has either a decimal mark or a thousands mark. Say which with --decimal point or --decimal comma`,
    );
  }
  return parseNumber(cell, decimal);
}

/** The decimal mark that most of these cells can only be read with. */
export function findDecimalMark(cells: Iterable<string>): DecimalMark | undefined {
  let votesForPoint = 0;
  for (const cell of cells) {
    const mark = markOf(cell);
    votesForPoint += Number(mark === '.') - Number(mark === ',');
  }
  if (votesForPoint === 0) return undefined;
  return votesForPoint > 0 ? '.' : ',';
}

import type { LearnManyOptions, LearnOptions, ManyOptions, SnapshotOptions } from '../types.ts';
import { aBoolean, type Check, mustBe, valueThat } from './checks.ts';
import { checkOptions, type OptionTable } from './table.ts';

/** A weight, a source and an audited label are data, so the model itself refuses a bad one, with an `InputError`. */
function data<Value>(): Check<Value> {
  return valueThat(() => true, '');
}

function listThat<Value>(expected: string, accepts: (item: unknown) => boolean): Check<Value> {
  const isList = (list: unknown): boolean => typeof list === 'object' && list !== null && 'length' in list;
  return valueThat((list) => isList(list) && Array.prototype.every.call(list, accepts), mustBe(expected));
}

const LEARN_OPTIONS: OptionTable<LearnOptions> = {
  weight: { check: data() },
  trusted: { check: aBoolean },
  late: { check: aBoolean },
  source: { check: data() },
  auditOf: { check: data() },
  answered: { check: data() },
};

export const MANY_OPTIONS = {
  columns: {
    check: valueThat<number | readonly string[]>(
      (columns) =>
        typeof columns === 'number' || (Array.isArray(columns) && columns.every((name) => typeof name === 'string')),
      mustBe('a number or an array of names'),
    ),
  },
} satisfies OptionTable<ManyOptions>;

export const LEARN_MANY_OPTIONS: OptionTable<LearnManyOptions> = {
  ...MANY_OPTIONS,
  weights: { check: listThat('an array of numbers', () => true) },
  trusted: {
    check: listThat(
      'an array of booleans or numbers',
      (item) => typeof (item ?? 0) === 'number' || typeof item === 'boolean',
    ),
  },
  sources: { check: listThat('an array of names', () => true) },
  auditOf: { check: listThat('an array of labels', () => true) },
  answered: { check: listThat('an array of labels', () => true) },
  late: { check: aBoolean },
};

export const SNAPSHOT_OPTIONS: OptionTable<SnapshotOptions> = { trainer: { check: aBoolean, default: true } };

/** This runs for every row, so the usual options are passed without the table, which has the last word on any other. */
export function checkLearnOptions(options: LearnOptions): void {
  if (typeof options !== 'object' || options === null) return checkOptions(LEARN_OPTIONS, options);
  for (const name in options) {
    const value = options[name as keyof LearnOptions];
    const isUsual =
      value === undefined ||
      name === 'weight' ||
      name === 'source' ||
      (typeof value === 'boolean' && (name === 'trusted' || name === 'late'));
    if (!isUsual) return checkOptions(LEARN_OPTIONS, options);
  }
}

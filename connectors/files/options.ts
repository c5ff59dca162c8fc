import {
  aBoolean,
  aFunction,
  aLabel,
  aSignal,
  aString,
  listOf,
  mustBe,
  oneOf,
  valueThat,
} from '../../src/options/checks.ts';
import type { OptionTable } from '../../src/options/table.ts';
import { isEncoding } from './encoding.ts';
import type { ReadOptions } from './types.ts';

const columnNames = listOf('column names', aString);

export const READ_OPTIONS: OptionTable<ReadOptions> = {
  label: { check: aString },
  truth: { check: aString },
  weight: { check: aString },
  trusted: { check: aString },
  source: { check: aString },
  auditOf: { check: aString },
  id: { check: aString, flag: '--id <column>', help: 'the column that identifies a row (default: found by its name)' },
  ignore: { check: columnNames },
  keep: { check: columnNames, flag: '--keep <columns>', help: 'use these as inputs although they look like row ids' },
  strings: { check: columnNames },
  required: { check: columnNames },
  known: { check: columnNames },
  onlyKnown: { check: aBoolean },
  classes: { check: listOf('labels', aLabel) },
  missing: {
    check: listOf('strings', aString),
    flag: '--missing <cells>',
    help: 'the cells that mean a gap, beside the empty one (default: NA, ?, null and the like)',
  },
  encoding: {
    check: valueThat(isEncoding, mustBe('the name of an encoding, such as windows-1252, gbk, shift_jis or utf-16le')),
    flag: '--encoding <name>',
    help: 'the encoding of the text, such as windows-1252, gbk or utf-16le (default: UTF-8)',
  },
  delimiter: {
    check: valueThat(
      (text) => typeof text === 'string' && /^[^\w"\r\n.+-]$/.test(text),
      mustBe('a tab or one character that is no part of a number or a word'),
    ),
    flag: '--delimiter <character>',
    help: 'what separates cells; "tab" for a tab (default: found in the file)',
  },
  decimal: {
    check: valueThat((mark) => mark === '.' || mark === ',', mustBe('"." or ","')),
    flag: '--decimal <mark>',
    help: 'point or comma (default: found in the file)',
  },
  dates: {
    check: oneOf(['dmy', 'mdy']),
    flag: '--dates <order>',
    help: 'the order of dates like 01/02/2024, if the file does not show it',
  },
  header: {
    check: aBoolean,
    flag: '--no-header',
    help: 'take the first row for names; the columns are then 1, 2, 3...',
  },
  exactSpelling: {
    check: aBoolean,
    flag: '--exact-spelling',
    help: 'never merge labels or categories that differ only in letter case',
  },
  eager: { check: aBoolean },
  signal: { check: aSignal, byReference: true },
  onBadRow: { check: aFunction() },
  onNote: { check: aFunction() },
};

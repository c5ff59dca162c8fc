import { fstatSync, statSync } from 'node:fs';
import type { Command } from 'commander';
import type { ReadOptions, RowError, Source } from '../../connectors/files/index.ts';
import { READ_OPTIONS } from '../../connectors/files/options.ts';
import type { ColumnRoles } from '../features/fields.ts';
import type { Predictor } from '../types.ts';
import { parseChoice } from './flag-values.ts';
import { addFlags, optionsFrom, type Parse } from './option-flags.ts';
import { firstFew } from './terminal.ts';

/** Beside the flags that are made from the reader's options. */
export interface ReadFlags extends Pick<ReadOptions, 'source' | 'auditOf'> {
  skipBadRows?: boolean;
}

const PARSERS: Record<string, Parse> = {
  delimiter: (text) => (text === 'tab' || text === '\\t' ? '\t' : text),
  decimal: parseChoice({ point: '.', comma: ',' }),
};

/** Adds the flags that overrule what the reader finds out about a file. */
export function addReadOptions(command: Command): Command {
  return addFlags(command.optionsGroup('Reading the file:'), READ_OPTIONS, { parsers: PARSERS })
    .option('--header', 'take the first row for names, although they look like values')
    .option('--skip-bad-rows', 'name and count unusable rows and carry on, instead of stopping at the first')
    .optionsGroup('Options:');
}

/** Adds the flags for the columns that say where a label came from. */
export function addLabelFlags(command: Command): Command {
  return command
    .option('--source <column>', 'who gave each label, such as a reviewer or a rule')
    .option('--audit-of <column>', 'for rows picked at random and checked, the label that they had carried');
}

/** The reader's options for these flags. Its notes, and any rows that it skips, are told on standard error. */
export function readOptions(flags: ReadFlags): ReadOptions {
  const onNote = firstFew('further notes are not shown');
  const onSkip = firstFew('further skipped rows are counted but not named');
  const onBadRow = flags.skipBadRows ? (error: RowError): void => onSkip(`skipped ${error.message}`) : undefined;
  return {
    ...optionsFrom<ReadOptions>(READ_OPTIONS, flags),
    source: flags.source,
    auditOf: flags.auditOf,
    onNote,
    onBadRow,
  };
}

/** What a model already knows of a file's columns and labels, for the reader to match them to. */
export function columnsOf(
  model: Predictor & { options: ColumnRoles },
): Pick<ReadOptions, 'known' | 'classes' | 'strings' | 'ignore'> {
  const { text = [], categorical = [], ignore } = model.options;
  return { known: model.inputNames, classes: model.classes, strings: [...text, ...categorical], ignore };
}

export interface Input {
  source: Source;
  /** For messages. */
  name: string;
  /** The path, or the descriptor of standard input. */
  file: string | number;
}

/** The file that an argument names; standard input for "-" or none. */
export function inputOf(file: string | undefined): Input {
  if (file !== undefined && file !== '-') return { source: file, name: file, file };
  if (file === undefined && fstatSync(0).isCharacterDevice()) throw new Error('name a file, or pipe rows in');
  return { source: process.stdin, name: 'standard input', file: 0 };
}

/** Whether rows may keep coming, as from a pipe. */
export function isStream({ file }: Input): boolean {
  return !(typeof file === 'number' ? fstatSync(file) : statSync(file)).isFile();
}

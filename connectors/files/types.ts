import type { MixedRows } from '../../src/features/flat-rows.ts';
import type { DecimalMark } from '../../src/features/values/numbers.ts';
import type { Features, Label } from '../../src/types.ts';
import type { RowError } from './errors.ts';

export type { DecimalMark };
export type DateOrder = 'dmy' | 'mdy';

/** Column names match whatever their letter case, spaces, hyphens and underscores. In records, a dot reaches into one that is nested. */
export interface ReadOptions {
  /** The column of labels. Like the five below, it is never an input. */
  label?: string;
  /** A second column of labels, to score against. */
  truth?: string;
  weight?: string;
  trusted?: string;
  /** The column that says who gave each label. */
  source?: string;
  /** The column that holds, for rows picked at random and checked, the label that they had carried. */
  auditOf?: string;
  /** The column that identifies a row, which is then no input. By default it is found by its name. */
  id?: string;
  /** Columns to leave out. */
  ignore?: readonly string[];
  /** Columns that are inputs although they are named like row numbers, as `id` is. */
  keep?: readonly string[];
  /** Columns whose cells stay strings, however they look. */
  strings?: readonly string[];
  /** Columns that must exist, beside those that the options above name. */
  required?: readonly string[];
  /** The inputs that a model already has. Columns that match them take their spelling. */
  known?: readonly string[];
  /** Leave out every column that is not in `known`. */
  onlyKnown?: boolean;
  /** The classes that a model already has. Labels that match them take their spelling. */
  classes?: readonly Label[];
  /** Never merge labels, or categories, that differ only in letter case or the like. */
  exactSpelling?: boolean;
  /** The cells that mean a gap, beside the empty one, in place of NA, ?, null and the like. */
  missing?: readonly string[];
  /** Of the text, by any name that `TextDecoder` knows. Default UTF-8. */
  encoding?: string;
  delimiter?: string;
  decimal?: DecimalMark;
  dates?: DateOrder;
  /** False for a table without a header, whose columns are then named 1, 2, 3... True for one whose names look like values. */
  header?: boolean;
  /** When a pipe is slow, settle the layout on the rows so far instead of waiting for a full sample. */
  eager?: boolean;
  /** Ends the reading, without an error, after the last whole row. */
  signal?: AbortSignal;
  /** Receives each unusable row, which is then skipped. Without it, the first one is thrown after the rows before it. */
  onBadRow?: (error: RowError) => void;
  /** Hears, once each, of the choices that the reader made and a user may want to overrule. */
  onNote?: (note: string) => void;
}

/** Inputs that are all numbers, row after row, as `learnMany` takes them. */
export interface NumericInputs {
  columns: readonly string[];
  values: Float64Array;
}

/** What is known of each row beside its inputs. A list is empty when no column feeds it. */
export interface Annotations {
  labels: (Label | null)[];
  truths: (Label | null)[];
  weights: number[];
  trusted: boolean[];
  sources: (string | null)[];
  auditOf: (Label | null)[];
  ids: (string | number)[];
}

/** Consecutive rows of a file. */
export interface Batch extends Annotations {
  /** A `review` is a table that `hrvfl learn --review` wrote, and gives only the rows that have been checked. */
  format: 'table' | 'jsonl' | 'review';
  /** The line of the file on which each row starts. In Parquet, the row's number. */
  lines: number[];
  /** In a review, what the model answered when it first met each audited row. */
  answered?: (Label | null)[];
  /** Present when the rows can go to `learnMany` and `predictMany` as they are. */
  numeric?: NumericInputs;
  /** The same for rows that also have strings, booleans or dates. */
  mixed?: { columns: readonly string[]; rows: MixedRows };
  features(row: number): Features;
  /** The file's column names. JSON Lines have the one column `record`. */
  header: readonly string[];
  /** A row as the file has it, one cell for each name in `header`. */
  cells(row: number): string[];
}

/** Whole lines, each ending in \n. */
export interface TextBlock {
  text: string;
  /** The number of the first line, counted from 1. */
  line: number;
}

/** Turns the blocks of one file into its rows. */
export interface RowParser {
  /** May be called for several blocks ahead, so long as the results are gone through in the file's order. */
  parse(block: TextBlock): Promise<Iterable<Batch | RowError>>;
  /** Settles what the last block left open. */
  end?(): Iterable<Batch | RowError>;
  close?(): void;
}

// The file that people check. They read the row's own cells, which a spreadsheet may round, reformat and translate, so
// the row also travels packed into letters and digits, and only that is learned from.
import { deserialize, serialize } from 'node:v8';
import { deflateSync, inflateSync } from 'node:zlib';
import { InputError } from '../../src/errors.ts';
import type { Features, Label } from '../../src/types.ts';
import { MAX_ROW_LENGTH } from './blocks.ts';
import { csvFile, withOwnColumns } from './csv-output.ts';

export const REVIEW_COLUMNS = {
  checked: 'checked_label',
  given: 'given_label',
  suggested: 'suggested_label',
  /** With a number from 1, as a long row needs several. */
  packed: 'hrvfl_row_',
} as const;

/** Excel takes 32,767 characters in a cell. */
const LONGEST_CELL = 32_000;
/** Starts each packed cell, which could otherwise look like a number or a formula. */
const MARK = 'r';

export interface PackedRow {
  features: Features;
  given: Label | null;
  suggested: Label | null;
  /** The model's answer before it learned the row, by which an audit scores it. */
  answered: Label | null;
  audit: boolean;
  weight?: number;
  source?: string | null;
}

export interface ReviewRow extends PackedRow {
  line: number;
  cells: readonly string[];
}

/** `header` names the rows' cells. */
export function reviewCsv(header: readonly string[], rows: readonly ReviewRow[]): string {
  const packed = rows.map(({ line: _line, cells: _cells, ...row }) => pack(row));
  const width = packed.reduce((most, pieces) => Math.max(most, pieces.length), 1);
  const packedNames = Array.from({ length: width }, (_, at) => `${REVIEW_COLUMNS.packed}${at + 1}`);
  const own = [REVIEW_COLUMNS.checked, REVIEW_COLUMNS.given, REVIEW_COLUMNS.suggested, 'audit', 'line'];
  const theirs = header.map((name) => (name.startsWith(REVIEW_COLUMNS.packed) ? `input_${name}` : name));
  return csvFile([
    [...withOwnColumns(own, theirs), ...packedNames],
    ...rows.map(({ given, suggested, audit, line, cells }, row) => [
      ...['', given ?? '', suggested ?? '', audit ? 'yes' : '', line].map(String),
      ...header.map((_, at) => (cells[at] ?? '').slice(0, LONGEST_CELL)),
      ...packedNames.map((_, at) => packed[row][at] ?? ''),
    ]),
  ]);
}

/** V8's own format, since JSON has no dates, 64-bit integers or bytes. Deflating adds a checksum. */
function pack(row: PackedRow): string[] {
  const text = deflateSync(serialize(row)).toString('base64url');
  const length = Math.ceil(text.length / LONGEST_CELL);
  return Array.from({ length }, (_, at) => MARK + text.slice(at * LONGEST_CELL, (at + 1) * LONGEST_CELL));
}

export function unpack(cells: readonly string[]): PackedRow {
  const bytes = Buffer.from(cells.map((cell) => cell.slice(MARK.length)).join(''), 'base64url');
  try {
    return deserialize(inflateSync(bytes, { maxOutputLength: 4 * MAX_ROW_LENGTH }));
  } catch (cause) {
    throw new InputError(`${REVIEW_COLUMNS.packed}1 is not as hrvfl wrote it, so the row's inputs are lost`, { cause });
  }
}

import { createRequire } from 'node:module';
import { countLines, fromLine } from './blocks.ts';
import type { TextBlock } from './types.ts';

// Importing a CommonJS module has Node scan it for exports, which would slow the command's start.
const Papa: typeof import('papaparse') = createRequire(import.meta.url)('papaparse');

const QUOTED = /^"([^"]*(?:""[^"]*)*)" *$/;

export interface Row {
  cells: string[];
  line: number;
  nextLine: number;
  /** Text follows the quote that closes a cell, so the cells may not be the ones that were meant. */
  malformed: boolean;
}

export interface SplitRows {
  rows: Row[];
  /** The last row, if the block ends inside its quotes. */
  open?: TextBlock;
}

export interface RowShape {
  delimiter: string;
  width: number;
  /** No lines follow the block. */
  isLast?: boolean;
}

/** Splits whole lines into rows of cells. */
export function splitRows(block: TextBlock, shape: RowShape): SplitRows {
  if (mayBeUnquoted(shape.delimiter) && block.text.includes('"')) return splitLineByLine(block, shape);
  const split = splitQuoted(block, shape.delimiter);
  return split.open || split.rows.some((row) => row.malformed) ? splitLineByLine(block, shape) : split;
}

/** Many programs that write tabs or bars never quote, so a cell may well open a quote that it does not close. */
export function mayBeUnquoted(delimiter: string): boolean {
  return delimiter === '\t' || delimiter === '|';
}

/** As RFC 4180 has it. With `most`, only so many rows. */
function splitQuoted(block: TextBlock, delimiter: string, most: number = 0): SplitRows {
  const { data, errors } = Papa.parse<string[]>(block.text, {
    delimiter,
    newline: '\n',
    fastMode: false,
    preview: most,
  });
  const isOpen = errors.at(-1)?.code === 'MissingQuotes';
  // This is either the nothing after the last line end, or the row whose quote is open.
  if (isOpen || most === 0) data.pop();
  const quoted = block.text.includes('"');
  const malformed = new Set(errors.map((error) => error.row));
  let line = block.line;
  const rows = data.map((cells, index): Row => {
    const start = line++;
    if (quoted) for (const cell of cells) line += countLines(cell);
    return { cells, line: start, nextLine: line, malformed: malformed.has(index) };
  });
  return isOpen ? { rows, open: fromLine(block, line) } : { rows };
}

/** Takes a line that is a whole row by itself as one, with its stray quotes as text. */
function splitLineByLine({ text, line }: TextBlock, shape: RowShape): SplitRows {
  const rows: Row[] = [];
  for (let rest: TextBlock = { text, line }; rest.text !== ''; rest = fromLine(rest, rows[rows.length - 1].nextLine)) {
    const end = rest.text.indexOf('\n');
    const first = rest.text.slice(0, end);
    const cells = first.split(shape.delimiter);
    const isWhole = !first.includes('"') || isWholeRow(cells, rest.text.slice(end + 1), shape);
    if (isWhole === undefined) return { rows, open: rest };
    if (isWhole) {
      rows.push({ cells: cells.map(unquote), line: rest.line, nextLine: rest.line + 1, malformed: false });
      continue;
    }
    const { rows: found, open } = splitQuoted(rest, shape.delimiter, 1);
    if (open) return { rows, open };
    rows.push(found[0]);
  }
  return { rows };
}

/** Undefined if that depends on a line that has not come yet. */
function isWholeRow(cells: readonly string[], after: string, shape: RowShape): boolean | undefined {
  if (cells.length !== shape.width) return false;
  const unclosed = cells.findIndex((cell) => cell[0] === '"' && cell.split('"').length % 2 === 0);
  if (unclosed < 0) return true;
  if (!mayBeUnquoted(shape.delimiter)) return false;
  if (unclosed < cells.length - 1) return true;
  // The last cell may truly run on. It does not if the next line is a whole row too.
  const next = /^\n*([^\n]+)/.exec(after)?.[1];
  if (next === undefined) return shape.isLast || undefined;
  return shape.width > 1 && next.split(shape.delimiter).length === shape.width;
}

function unquote(cell: string): string {
  return cell[0] === '"' ? (QUOTED.exec(cell)?.[1].replaceAll('""', '"') ?? cell) : cell;
}

import { InputError } from '../../src/errors.ts';
import type { Features } from '../../src/types.ts';
import { AnnotationReader, noAnnotations } from './annotations.ts';
import { toBatches } from './batches.ts';
import { countLines, MAX_ROW_LENGTH } from './blocks.ts';
import { CellReader, clean, type Value } from './cells.ts';
import { Columns, findName, missingColumn, ROLES, type Role } from './columns.ts';
import { quoteAll, RowError } from './errors.ts';
import { InputColumn } from './input-column.ts';
import { findLayout, type Layout } from './layout.ts';
import { scanNumericRows } from './numeric-rows.ts';
import { fromLine, type Row, splitRows } from './split.ts';
import type { Batch, Block, ReadOptions, RowParser } from './types.ts';

const TOTALS = /^"?(?:grand )?totals?:?"?[,;\t|][^a-z]*$/i;
const COMMENT = /^(?:#|```)/;

/** Reads CSV, TSV and their kin. */
export class TableParser implements RowParser {
  readonly #options: ReadOptions;
  readonly #layout: Layout;
  readonly #cells: CellReader;
  readonly #annotations: AnnotationReader;
  readonly #roleAt: Partial<Record<Role, number>>;
  /** By position; undefined where the column is no input. */
  readonly #inputs: (InputColumn | undefined)[];
  readonly #inputNames: string[];
  readonly #blank: Record<string, Value>;
  /** A row that only later lines can settle: its quote is open, or it is a row of totals if nothing follows. */
  #held: Block | undefined;

  constructor(head: string, options: ReadOptions) {
    this.#options = options;
    this.#layout = findLayout(head, options);
    const { header, sample, delimiter } = this.#layout;
    const sampleAt = (column: number): string[] => sample.map((row) => row[column]);
    const columns = new Columns(header, (name) => sampleAt(header.indexOf(name)), options);

    const { roleAt, inputs: names } = columns.assign(header);
    this.#roleAt = roleAt;
    for (const role of ROLES) {
      if (options[role] !== undefined && roleAt[role] === undefined) throw missingColumn(options[role], header, role);
    }
    for (const name of options.required ?? []) if (findName(header, name) < 0) throw missingColumn(name, header);
    columns.checkInputs(header);

    const typed = names.flatMap((name, at) => (name === null || options.strings?.includes(name) ? [] : sampleAt(at)));
    this.#cells = new CellReader(options, typed, delimiter);
    this.#annotations = new AnnotationReader(this.#cells, options);
    this.#inputs = names.map((name, at) =>
      name === null ? undefined : new InputColumn(name, sampleAt(at), this.#cells, options),
    );
    this.#inputNames = names.filter((name) => name !== null);
    if (this.#inputNames.length === 0) throw new InputError(`none of the columns ${quoteAll(header)} is an input`);
    this.#blank = Object.fromEntries(this.#inputNames.map((name) => [name, null]));
  }

  *parse(next: Block): Generator<Batch | RowError> {
    let block = this.#held ? { text: this.#held.text + next.text, line: this.#held.line } : next;
    if (block.line < this.#layout.firstLine) block = fromLine(block, this.#layout.firstLine);
    const lastStart = block.text.lastIndexOf('\n', block.text.trimEnd().length - 1) + 1;
    const totals = TOTALS.test(block.text.slice(lastStart)) ? block.text.slice(lastStart) : '';
    if (totals) block = { text: block.text.slice(0, lastStart), line: block.line };
    this.#held = totals ? { text: totals, line: block.line + countLines(block.text) } : undefined;
    if (block.text === '') return;

    const numeric = this.#parseNumeric(block);
    if (numeric) return yield numeric;
    const { rows, open } = splitRows(block, this.#layout.delimiter);
    yield* this.#parseRows(rows);
    if (!open) return;
    if (open.text.length > MAX_ROW_LENGTH) throw unclosedQuote(open.line);
    this.#held = { text: open.text + totals, line: open.line };
  }

  end(): RowError[] {
    if (!this.#held) return [];
    // Skipping this would silently lose every row after it.
    if (!TOTALS.test(this.#held.text)) throw unclosedQuote(this.#held.line);
    this.#options.onNote?.(`line ${this.#held.line} is left out as a row of totals`);
    return [];
  }

  #parseNumeric({ text, line }: Block): Batch | undefined {
    if (this.#cells.hasOwnGaps || this.#inputNames.some((name) => this.#options.strings?.includes(name))) return;
    const { header, delimiter } = this.#layout;
    const columns = this.#inputNames;
    const count = countLines(text);
    if (count * header.length > text.length) return;
    const values = new Float64Array(count * columns.length);
    const annotations = noAnnotations();
    const lines: number[] = [];
    const starts: number[] = [];
    try {
      const scanned = scanNumericRows(text, values, {
        delimiter,
        decimal: this.#cells.decimal,
        isInput: Uint8Array.from(this.#inputs, (input) => Number(input !== undefined)),
        readOdd: (cell, column) => {
          const value = this.#inputs[column]?.read(cell, line + lines.length) ?? NaN;
          return typeof value === 'number' ? value : undefined;
        },
        onRow: (cells, start) => {
          // A row that starts with a gap may be blank, and one may repeat a header of numbers.
          const first = values[lines.length * columns.length];
          if (Number.isNaN(first) || first === Number(columns[0])) {
            if (this.#isFiller(cellsAt(text, start, delimiter))) return false;
          }
          this.#annotations.add(annotations, cells, this.#roleAt);
          lines.push(line + lines.length);
          starts.push(start);
          return true;
        },
      });
      if (!scanned) return;
    } catch (error) {
      // The general path finds the same fault, and keeps the rows around it.
      if (error instanceof InputError) return;
      throw error;
    }
    const features = (row: number): Features => {
      const record = { ...this.#blank };
      for (let i = 0; i < columns.length; i++) record[columns[i]] = values[row * columns.length + i];
      return record;
    };
    const cells = (row: number): string[] => cellsAt(text, starts[row], delimiter);
    return { format: 'table', header, lines, ...annotations, numeric: { columns, values }, features, cells };
  }

  #parseRows(rows: readonly Row[]): Iterable<Batch | RowError> {
    return toBatches(rows, {
      format: 'table',
      header: this.#layout.header,
      cells: (row) => row.cells.slice(0, this.#inputs.length),
      read: (row, annotations) => {
        if (this.#isFiller(row.cells)) return undefined;
        const record = this.#toRecord(row);
        this.#annotations.add(annotations, row.cells, this.#roleAt);
        return record;
      },
    });
  }

  /** An empty row, a comment, or the header again, as `cat` leaves it between two files. */
  #isFiller(cells: readonly string[]): boolean {
    const { header } = this.#layout;
    if (cells.every((cell) => cell.trim() === '')) return true;
    if (cells.length !== header.length) return COMMENT.test(cells[0]);
    return this.#options.header !== false && cells.every((cell, at) => clean(cell) === header[at]);
  }

  #toRecord({ cells, line, nextLine, malformed }: Row): Features {
    const width = this.#inputs.length;
    if (malformed) {
      const reach = nextLine > line + 1 ? `, and the cell runs on to line ${nextLine - 1}` : '';
      throw new InputError(`text follows a closing quote${reach}. A quote inside quotes must be doubled`);
    }
    if (cells.length < width || (cells.length > width && cells.slice(width).some((cell) => cell.trim() !== ''))) {
      const hint =
        cells.length > width ? `. A cell that holds ${JSON.stringify(this.#layout.delimiter)} needs quotes` : '';
      throw new InputError(`expected ${width} cells but found ${cells.length}${hint}`);
    }
    const record = { ...this.#blank };
    for (let at = 0; at < width; at++) {
      const input = this.#inputs[at];
      if (input) record[input.name] = input.read(cells[at], line);
    }
    return record;
  }
}

function cellsAt(text: string, start: number, delimiter: string): string[] {
  const row = text.slice(start, text.indexOf('\n', start) + 1);
  return row.includes('"')
    ? splitRows({ text: row, line: 1 }, delimiter).rows[0].cells
    : row.slice(0, -1).split(delimiter);
}

function unclosedQuote(line: number): RowError {
  return new RowError(line, 'a quote opens here and is never closed. A quote inside quotes must be doubled');
}

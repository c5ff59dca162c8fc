import { InputError } from '../../src/errors.ts';
import { hashText } from '../../src/random.ts';
import type { Features } from '../../src/types.ts';
import { toBatches } from './batches.ts';
import { fromLine, MAX_ROW_LENGTH, pieces } from './blocks.ts';
import { CellMemory, plain } from './cell-memory.ts';
import { RowError } from './errors.ts';
import { findLayout } from './layout.ts';
import type { Scan } from './scan.ts';
import { ScanThread } from './scan-thread.ts';
import { ScannedTable } from './scanned-table.ts';
import { type Row, splitRows } from './split.ts';
import { TableColumns } from './table-columns.ts';
import type { Batch, TextBlock, ReadOptions, RowParser } from './types.ts';

const TOTALS = /^"?(?:grand )?totals?:?"?[,;\t|][^a-z]*$/i;

/** Reads CSV, TSV and their kin. */
export class TableParser implements RowParser {
  readonly #table: TableColumns;
  readonly #firstLine: number;
  readonly #onNote: ReadOptions['onNote'];
  readonly #scanner = new ScanThread();
  readonly #scanned: ScannedTable;
  readonly #memory: CellMemory;
  /** A row that only later lines can settle: its quote is open, or it is a row of totals if nothing follows. */
  #held: TextBlock | undefined;
  #isOpen = false;

  constructor(head: string, options: ReadOptions) {
    const layout = findLayout(head, options);
    this.#table = new TableColumns(layout, options);
    this.#firstLine = layout.firstLine;
    this.#onNote = options.onNote;
    this.#scanned = new ScannedTable(this.#table);
    this.#memory = new CellMemory((cell, at, line) => this.#table.inputs[at]?.read(cell, line) ?? null);
  }

  async parse(whole: TextBlock): Promise<Iterable<Batch | RowError>> {
    const block = fromLine(whole, this.#firstLine);
    return this.#read(block, await this.#scanner.scan({ text: block.text, form: this.#scanned.form }));
  }

  *end(): Generator<Batch | RowError> {
    if (this.#isOpen) yield* this.#readPiece({ text: '', line: 0 }, true);
    if (!this.#held) return;
    // Skipping this would silently lose every row after it.
    if (this.#isOpen) throw unclosedQuote(this.#held.line);
    this.#onNote?.(`line ${this.#held.line} is left out as a row of totals`);
  }

  close(): void {
    this.#scanner.close();
  }

  *#read(block: TextBlock, scan: Scan | undefined): Generator<Batch | RowError> {
    if (block.text === '') return;
    const batch = scan && !this.#held && !totalsAtEnd(block.text) && this.#scanned.batchOf(block, scan);
    if (batch) return yield batch;
    // In small pieces, an open quote would have its row parsed again for each.
    for (const piece of this.#held ? [block] : pieces(block)) yield* this.#readPiece(piece);
  }

  *#readPiece(piece: TextBlock, isLast: boolean = false): Generator<Batch | RowError> {
    const { text, line } = this.#held ? { text: this.#held.text + piece.text, line: this.#held.line } : piece;
    // A quote that has been open for more than a line is settled only by another.
    const runsOn = this.#isOpen && this.#held?.text.trimEnd().includes('\n');
    if (runsOn && !piece.text.includes('"')) return this.#holdOpen({ text, line });
    const totals = totalsAtEnd(text);
    const shape = { delimiter: this.#table.delimiter, width: this.#table.header.length, isLast };
    const { rows, open } = splitRows({ text: text.slice(0, text.length - totals.length), line }, shape);
    this.#isOpen = false;
    this.#held = totals ? { text: totals, line: rows.at(-1)?.nextLine ?? line } : undefined;

    yield* toBatches(rows, {
      format: 'table',
      header: this.#table.header,
      cells: (row) => row.cells.slice(0, this.#table.header.length),
      read: (row, annotations) => {
        if (this.#table.isFiller(row.cells)) return undefined;
        const record = this.#toRecord(row);
        this.#table.annotate(annotations, row.cells);
        return record;
      },
    });
    if (open) this.#holdOpen({ text: open.text + totals, line: open.line });
  }

  #holdOpen(row: TextBlock): void {
    if (row.text.length > MAX_ROW_LENGTH) throw unclosedQuote(row.line);
    this.#held = row;
    this.#isOpen = true;
  }

  #toRecord({ cells, line, nextLine, malformed }: Row): Features {
    const { inputs, delimiter } = this.#table;
    const width = inputs.length;
    if (malformed) {
      const reach = nextLine > line + 1 ? `, and the cell runs on to line ${nextLine - 1}` : '';
      throw new InputError(`text follows a closing quote${reach}. A quote inside quotes must be doubled`);
    }
    if (cells.length < width || (cells.length > width && cells.slice(width).some((cell) => cell.trim() !== ''))) {
      const hint = cells.length > width ? `. A cell that holds ${JSON.stringify(delimiter)} needs quotes` : '';
      throw new InputError(`expected ${width} cells but found ${cells.length}${hint}`);
    }
    const record = this.#table.blankRecord();
    for (let at = 0; at < width; at++) {
      const input = inputs[at];
      if (!input) continue;
      const cell = cells[at];
      record[input.name] =
        input.plainNumber(cell) ?? plain(this.#memory.find(at, cell, 0, cell.length, hashText(cell, 0), line));
    }
    return record;
  }
}

/** The last row, with any blank lines after it, if it looks like totals. Otherwise nothing. */
function totalsAtEnd(text: string): string {
  const last = text.slice(text.lastIndexOf('\n', text.trimEnd().length - 1) + 1);
  return TOTALS.test(last) ? last : '';
}

function unclosedQuote(line: number): RowError {
  return new RowError(line, 'a quote opens here and is never closed. A quote inside quotes must be doubled');
}

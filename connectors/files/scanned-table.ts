import { CellMemory } from './cell-memory.ts';
import { boundsARow, type Scan, Use } from './scan.ts';
import type { TableForm } from './scan-table.ts';
import { type ScannedFormat, scannedBatch } from './scanned-batch.ts';
import { mayBeUnquoted, splitRows } from './split.ts';
import type { TableColumns } from './table-columns.ts';
import type { Annotations, Batch, TextBlock } from './types.ts';

const [LF, SPACE, QUOTE, DELETE] = [10, 32, 34, 127];

/** How a table is scanned, and how its scans are read. */
export class ScannedTable implements ScannedFormat {
  readonly format = 'table';
  readonly form: TableForm;
  readonly header: readonly string[];
  readonly inputNames: readonly string[];
  readonly memory: CellMemory;
  readonly #table: TableColumns;
  /** The positions of the columns that have a role, and a row to hold their cells. */
  readonly #roles: number[];
  readonly #row: string[];
  /** How the header starts, after any quotes and empty cells. */
  readonly #headerStart: string;

  constructor(table: TableColumns) {
    const { header, delimiter, cells, roleAt } = table;
    const inputs = table.inputs.filter((input) => input !== undefined);
    this.#roles = [...header.keys()].filter((at) => Object.values(roleAt).includes(at));
    const uses = Uint8Array.from(table.inputs, (input, at) => {
      const asInput = !input ? 0 : input.isString || cells.hasOwnGaps ? Use.Input | Use.String : Use.Input;
      return this.#roles.includes(at) ? asInput | Use.Role : asInput;
    });
    this.form = { format: 'table', delimiter, decimal: cells.decimal, quotesHide: !mayBeUnquoted(delimiter), uses };
    this.header = header;
    this.inputNames = table.inputNames;
    this.memory = new CellMemory((cell, input, line) => inputs[input].read(unquoted(cell), line));
    this.#table = table;
    this.#row = header.map(() => '');
    this.#headerStart = (header.find(Boolean) ?? '').split(delimiter)[0].split('"')[0];
  }

  batchOf(block: TextBlock, scan: Scan): Batch | undefined {
    return this.#hasFiller(block.text, scan) ? undefined : scannedBatch(block, scan, this);
  }

  annotate(into: Annotations, roles: string[]): void {
    for (let i = 0; i < roles.length; i++) this.#row[this.#roles[i]] = unquoted(roles[i]);
    this.#table.annotate(into, this.#row);
  }

  cellsOf(row: string): string[] {
    const { delimiter } = this.form;
    if (!row.includes('"')) return row.slice(0, -1).split(delimiter);
    return splitRows({ text: row, line: 1 }, { delimiter, width: this.header.length }).rows[0].cells;
  }

  /** Splits only the rows that are empty or start as the header does. */
  #hasFiller(text: string, { bounds }: Scan): boolean {
    const stride = boundsARow(this.form.uses);
    const separator = this.form.delimiter.charCodeAt(0);
    const initial = this.#headerStart.charCodeAt(0);
    for (let bound = 1; bound < bounds.length; bound += stride) {
      let at = bounds[bound];
      let code = text.charCodeAt(at);
      while (code !== LF && (code <= SPACE || code === QUOTE || code === separator || isWideSpace(code))) {
        code = text.charCodeAt(++at);
      }
      const mayBeHeader = (code === initial || Number.isNaN(initial)) && text.startsWith(this.#headerStart, at);
      if (code !== LF && !mayBeHeader) continue;
      if (this.#table.isFiller(this.cellsOf(text.slice(bounds[bound], bounds[bound + stride])))) return true;
    }
    return false;
  }
}

function isWideSpace(code: number): boolean {
  return code > DELETE && /\s/.test(String.fromCharCode(code));
}

function unquoted(cell: string): string {
  if (cell.charCodeAt(0) !== QUOTE) return cell;
  const inner = cell.slice(1, -1);
  return inner.includes('"') ? inner.replaceAll('""', '"') : inner;
}

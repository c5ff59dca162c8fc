import { InputError } from '../../src/errors.ts';
import { AnnotationReader } from './annotations.ts';
import { CellReader, clean, holdsText, type Value } from './cells.ts';
import { type Assignment, Columns, findName, missingColumn, ROLES } from './columns.ts';
import { quoteAll } from './errors.ts';
import { InputColumn } from './input-column.ts';
import type { TableLayout } from './layout.ts';
import type { Annotations, ReadOptions } from './types.ts';

const COMMENT = /^(?:#|```)/;

/** What each position in a table's rows holds, and how to read it. */
export class TableColumns {
  readonly header: readonly string[];
  readonly delimiter: string;
  readonly cells: CellReader;
  /** By position; undefined where the column is no input. */
  readonly inputs: readonly (InputColumn | undefined)[];
  readonly inputNames: readonly string[];
  readonly roleAt: Assignment['roleAt'];
  readonly #hasHeader: boolean;
  readonly #annotations: AnnotationReader;
  readonly #blank: Record<string, Value>;

  constructor({ header, sample, delimiter }: TableLayout, options: ReadOptions) {
    const sampleAt = (column: number): string[] => sample.map((row) => row[column]);
    const columns = new Columns(header, (name) => sampleAt(header.indexOf(name)), options);
    const { roleAt, inputs: names } = columns.assign(header);
    for (const role of ROLES) {
      if (options[role] !== undefined && roleAt[role] === undefined) throw missingColumn(options[role], header, role);
    }
    for (const name of options.required ?? []) if (findName(header, name) < 0) throw missingColumn(name, header);
    columns.checkInputs(header);
    this.inputNames = names.filter((name) => name !== null);
    if (this.inputNames.length === 0) throw new InputError(`none of the columns ${quoteAll(header)} is an input`);

    const typed = names
      .map((name, at) => (name === null || options.strings?.includes(name) ? [] : sampleAt(at)))
      .filter((cells) => !holdsText(cells, options))
      .flat();
    this.header = header;
    this.delimiter = delimiter;
    this.cells = new CellReader(options, typed, delimiter);
    this.inputs = names.map((name, at) =>
      name === null ? undefined : new InputColumn(name, sampleAt(at), this.cells, options),
    );
    this.#hasHeader = options.header !== false;
    this.#annotations = new AnnotationReader(this.cells, options);
    this.roleAt = roleAt;
    this.#blank = Object.fromEntries(this.inputNames.map((name) => [name, null]));
  }

  /** Every input as a gap. Filling in a copy is quick, and safe for a column named `__proto__`. */
  blankRecord(): Record<string, Value> {
    return { ...this.#blank };
  }

  annotate(into: Annotations, cells: readonly string[]): void {
    this.#annotations.add(into, cells, this.roleAt);
  }

  /** An empty row, a comment, or the header again, as `cat` leaves it between two files. */
  isFiller(cells: readonly string[]): boolean {
    if (cells.every((cell) => cell.trim() === '')) return true;
    if (cells.length !== this.header.length) return COMMENT.test(cells[0]);
    return this.#hasHeader && cells.every((cell, at) => clean(cell) === this.header[at]);
  }
}

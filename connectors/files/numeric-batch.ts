import { InputError } from '../../src/errors.ts';
import type { Features } from '../../src/types.ts';
import { noAnnotations } from './annotations.ts';
import { type Scan, Use } from './scan.ts';
import { splitRows } from './split.ts';
import type { TableColumns } from './table-columns.ts';
import type { Batch, TextBlock } from './types.ts';

/** The batch for a scanned block, unless a cell or row of it needs the general reader. */
export function numericBatch(block: TextBlock, scan: Scan, table: TableColumns): Batch | undefined {
  try {
    return readOddCells(block, scan, table) ? annotate(block, scan, table) : undefined;
  } catch (error) {
    // The general reader finds the same fault, and keeps the rows around it.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function readOddCells({ text, line }: TextBlock, { values, odd }: Scan, table: TableColumns): boolean {
  const inputs = table.inputs.filter((input) => input !== undefined);
  for (let at = 0; at < odd.length; at += 3) {
    const index = odd[at];
    const cell = text.slice(odd[at + 1], odd[at + 2]);
    const value = inputs[index % inputs.length].read(cell, line + Math.floor(index / inputs.length)) ?? Number.NaN;
    if (typeof value !== 'number') return false;
    values[index] = value;
  }
  return true;
}

function annotate({ text, line }: TextBlock, { values, bounds }: Scan, table: TableColumns): Batch | undefined {
  const { header, delimiter, inputNames: columns } = table;
  const others = [...table.uses.keys()].filter((at) => table.uses[at] !== Use.Number);
  const stride = 1 + 2 * others.length;
  const cells = (row: number): string[] => {
    const source = text.slice(bounds[row * stride], bounds[(row + 1) * stride]);
    if (!source.includes('"')) return source.slice(0, -1).split(delimiter);
    return splitRows({ text: source, line }, { delimiter, width: header.length }).rows[0].cells;
  };
  const features = (row: number): Features => {
    const record = table.blankRecord();
    for (let at = 0; at < columns.length; at++) record[columns[at]] = values[row * columns.length + at];
    return record;
  };

  const annotations = noAnnotations();
  const lines: number[] = [];
  const otherCells = header.map(() => '');
  const firstName = Number(columns[0]);
  for (let row = 0; row < bounds.length / stride; row++) {
    // A row that starts with a gap may be blank, and one may repeat a header of numbers.
    const first = values[row * columns.length];
    if ((Number.isNaN(first) || first === firstName) && table.isFiller(cells(row))) return undefined;
    for (let i = 0, at = row * stride + 1; i < others.length; i++, at += 2) {
      otherCells[others[i]] = text.slice(bounds[at], bounds[at + 1]);
    }
    table.annotate(annotations, otherCells);
    lines.push(line + row);
  }
  return { format: 'table', header, lines, ...annotations, numeric: { columns, values }, features, cells };
}

import { InputError } from '../../src/errors.ts';
import { LONGEST_MIXED_NAME, LONGEST_MIXED_ROW, MixedRows, type Others } from '../../src/features/flat-rows.ts';
import { noAnnotations } from './annotations.ts';
import { type CellMemory, plain } from './cell-memory.ts';
import type { Value } from './cells.ts';
import { boundsARow, Odd, type Scan } from './scan.ts';
import type { ScanRequest } from './scan-block.ts';
import type { Annotations, Batch, TextBlock } from './types.ts';

const { Index: INDEX, Start: START, End: END, Hash: HASH, Size: SIZE } = Odd;

/** How one file's scans are to be read. */
export interface ScannedFormat extends Pick<Batch, 'format' | 'header'> {
  form: ScanRequest['form'];
  inputNames: readonly string[];
  /** Reads the odd inputs, each by its place in `inputNames`. */
  memory: CellMemory;
  /** Adds a row's annotations, given the text of each column that has a role. */
  annotate(into: Annotations, roles: string[]): void;
  cellsOf(row: string): string[];
}

/** The batch for a scanned block, unless a cell or row of it needs the general reader. */
export function scannedBatch(block: TextBlock, scan: Scan, format: ScannedFormat): Batch | undefined {
  try {
    return batchOf(block, scan, format);
  } catch (error) {
    // The general reader finds the same fault, and keeps the rows around it.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function batchOf(block: TextBlock, scan: Scan, format: ScannedFormat): Batch {
  const { text, line } = block;
  const { values, bounds } = scan;
  const { form, header, inputNames: columns } = format;
  const stride = boundsARow(form.uses);
  const others = readOddInputs(block, scan, format);
  const annotations = noAnnotations();
  const lines: number[] = [];
  const roles: string[] = [];
  for (let at = 0; at < bounds.length; at += stride) {
    for (let i = 2; i < stride; i += 2) roles[i / 2 - 1] = text.slice(bounds[at + i], bounds[at + i + 1]);
    format.annotate(annotations, roles);
    lines.push(line + bounds[at]);
  }
  let blank: Record<string, Value> | undefined;
  return {
    format: format.format,
    header,
    lines,
    ...annotations,
    ...(others
      ? { mixed: { columns, rows: new MixedRows(columns.length, values, others) } }
      : { numeric: { columns, values } }),
    features(row) {
      // Filling in a copy is quick, and safe for a column named `__proto__`.
      const record = { ...(blank ??= Object.fromEntries(columns.map((name) => [name, null]))) };
      for (let i = 0, at = row * columns.length; i < columns.length; i++, at++) {
        record[columns[i]] = plain(others?.[at] ?? (Number.isNaN(values[at]) ? null : values[at]));
      }
      return record;
    },
    cells: (row) => format.cellsOf(text.slice(bounds[row * stride + 1], bounds[(row + 1) * stride + 1])),
  };
}

/** Puts the numbers among them into the scan, and returns the rest, if there are any. */
function readOddInputs({ text, line }: TextBlock, scan: Scan, format: ScannedFormat): Others | undefined {
  const { values, bounds, odd } = scan;
  const { form, inputNames, memory } = format;
  const width = inputNames.length;
  const stride = boundsARow(form.uses);
  let others: Others[number][] | undefined;
  for (let at = 0, row = 0, characters = 0; at < odd.length; at += SIZE) {
    const index = odd[at + INDEX];
    for (; index >= (row + 1) * width; row++) characters = 0;
    const start = odd[at + START];
    const end = odd[at + END];
    const value = memory.find(index - row * width, text, start, end, odd[at + HASH], line + bounds[row * stride]);
    if (typeof value === 'number') values[index] = value;
    else if (value !== null) (others ??= Array<Others[number]>(values.length))[index] = value;
    if ((characters += end - start) > LONGEST_MIXED_ROW) throw new InputError('the row is long');
  }
  if (others && inputNames.some(({ length }) => length > LONGEST_MIXED_NAME)) throw new InputError('a name is long');
  return others;
}

import { noAnnotations } from './annotations.ts';
import type { CellMemory } from './cell-memory.ts';
import { FlatInputs, unlessRefused } from './flat-inputs.ts';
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
  const { bounds } = scan;
  const stride = boundsARow(format.form.uses);
  return unlessRefused(() => ({
    format: format.format,
    header: format.header,
    ...readOddInputs(block, scan, format).finish(),
    ...annotate(block, scan, format),
    cells: (row) => format.cellsOf(block.text.slice(bounds[row * stride + 1], bounds[(row + 1) * stride + 1])),
  }));
}

function readOddInputs({ text, line }: TextBlock, { values, bounds, odd }: Scan, format: ScannedFormat): FlatInputs {
  const { form, inputNames, memory } = format;
  const inputs = new FlatInputs(inputNames, values);
  const width = inputNames.length;
  const stride = boundsARow(form.uses);
  for (let at = 0, row = 0; at < odd.length; at += SIZE) {
    while (odd[at + INDEX] >= (row + 1) * width) row++;
    const column = odd[at + INDEX] - row * width;
    const start = odd[at + START];
    const end = odd[at + END];
    inputs.set(
      row,
      column,
      memory.find(column, text, start, end, odd[at + HASH], line + bounds[row * stride]),
      end - start,
    );
  }
  return inputs;
}

function annotate(
  { text, line }: TextBlock,
  { bounds }: Scan,
  format: ScannedFormat,
): Annotations & { lines: number[] } {
  const stride = boundsARow(format.form.uses);
  const annotations = noAnnotations();
  const lines: number[] = [];
  const roles: string[] = [];
  for (let at = 0; at < bounds.length; at += stride) {
    for (let i = 2; i < stride; i += 2) roles[(i >> 1) - 1] = text.slice(bounds[at + i], bounds[at + i + 1]);
    format.annotate(annotations, roles);
    lines.push(line + bounds[at]);
  }
  return { ...annotations, lines };
}

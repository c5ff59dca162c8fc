import type { Features } from '../../src/types.ts';
import { noAnnotations } from './annotations.ts';
import { atLine, type RowError } from './errors.ts';
import type { Annotations, Batch } from './types.ts';

export interface RowFormat<Row> extends Pick<Batch, 'format' | 'header'> {
  /** Adds the row's annotations and returns its inputs. Undefined for a row that holds no data. */
  read(row: Row, annotations: Annotations): Features | undefined;
  cells(row: Row): string[];
}

/** Reads rows into batches, each of which ends where a bad row comes, so that good and bad stay in file order. */
export function* toBatches<Row extends { line: number }>(
  rows: readonly Row[],
  format: RowFormat<Row>,
): Generator<Batch | RowError> {
  for (let next = 0; next < rows.length; ) {
    const annotations = noAnnotations();
    const kept: Row[] = [];
    const records: Features[] = [];
    let problem: RowError | undefined;
    while (next < rows.length && !problem) {
      const row = rows[next++];
      try {
        const record = format.read(row, annotations);
        if (record === undefined) continue;
        records.push(record);
        kept.push(row);
      } catch (error) {
        problem = atLine(row.line, error);
      }
    }
    if (kept.length > 0) {
      yield {
        format: format.format,
        header: format.header,
        lines: kept.map((row) => row.line),
        ...annotations,
        features: (row) => records[row],
        cells: (row) => format.cells(kept[row]),
      };
    }
    if (problem) yield problem;
  }
}

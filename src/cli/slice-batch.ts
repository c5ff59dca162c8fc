import { noAnnotations } from '../../connectors/files/annotations.ts';
import type { Batch } from '../../connectors/files/index.ts';
import type { Annotations } from '../../connectors/files/types.ts';

const LISTS = ['lines', ...(Object.keys(noAnnotations()) as (keyof Annotations)[])] as const;

/** The rows from `start` up to `end`. */
export function sliceBatch(batch: Batch, start: number, end: number): Batch {
  if (start === 0 && end >= batch.lines.length) return batch;
  const { numeric, mixed } = batch;
  const width = numeric?.columns.length ?? 0;
  return {
    ...batch,
    ...Object.fromEntries(LISTS.map((list) => [list, batch[list].slice(start, end)])),
    answered: batch.answered?.slice(start, end),
    numeric: numeric && { ...numeric, values: numeric.values.subarray(start * width, end * width) },
    mixed: mixed && { ...mixed, rows: mixed.rows.slice(start, end) },
    features: (row) => batch.features(start + row),
    cells: (row) => batch.cells(start + row),
  };
}

import { type NumericInputs, type ReadOptions, readRows, type Source } from '../../connectors/files/index.ts';
import type { Rows } from '../batch/index.ts';
import type { Features, Label } from '../types.ts';

/** A file's labelled rows, as `fit` takes them. */
export interface LabelledRows {
  rows: Rows;
  columns?: readonly string[];
  labels: Label[];
  /** Empty without a column of true labels. */
  truths: (Label | null)[];
  unlabelled: number;
}

/** Rows of numbers stay in one array, which takes a fraction of the time and memory that records would. */
export async function readLabelled(
  source: Source,
  options: ReadOptions,
  onRows: (count: number) => void,
): Promise<LabelledRows> {
  const parts: (NumericInputs | Features[])[] = [];
  const labels: Label[] = [];
  const truths: (Label | null)[] = [];
  let unlabelled = 0;
  for await (const batch of readRows(source, options)) {
    const kept = batch.labels.flatMap((label, row) => (label === null ? [] : [row]));
    for (const row of kept) {
      labels.push(batch.labels[row] as Label);
      if (batch.truths.length > 0) truths.push(batch.truths[row]);
    }
    unlabelled += batch.labels.length - kept.length;
    const { numeric } = batch;
    parts.push(numeric?.columns.length ? rowsOf(numeric, kept) : kept.map((row) => batch.features(row)));
    onRows(labels.length);
  }
  return { ...join(parts), labels, truths, unlabelled };
}

function rowsOf({ columns, values }: NumericInputs, rows: readonly number[]): NumericInputs {
  const width = columns.length;
  const kept = new Float64Array(rows.length * width);
  rows.forEach((row, i) => kept.set(values.subarray(row * width, (row + 1) * width), i * width));
  return { columns, values: kept };
}

function recordsOf({ columns, values }: NumericInputs): Features[] {
  return Array.from({ length: values.length / columns.length }, (_, row) =>
    Object.fromEntries(columns.map((name, column) => [name, values[row * columns.length + column]])),
  );
}

function join(parts: readonly (NumericInputs | Features[])[]): Pick<LabelledRows, 'rows' | 'columns'> {
  const numeric = parts.filter((part): part is NumericInputs => !Array.isArray(part));
  const layouts = new Set(numeric.map(({ columns }) => JSON.stringify(columns)));
  if (numeric.length < parts.length || layouts.size !== 1) {
    return { rows: parts.flatMap((part) => (Array.isArray(part) ? part : recordsOf(part))) };
  }
  const rows = new Float64Array(numeric.reduce((sum, { values }) => sum + values.length, 0));
  let at = 0;
  for (const { values } of numeric) {
    rows.set(values, at);
    at += values.length;
  }
  return { rows, columns: numeric[0].columns };
}

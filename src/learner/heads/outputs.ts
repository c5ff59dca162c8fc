// Tables with a row for each output and head, output by output.
import { indices, type Table } from '../../kernels/table.ts';

/** From one score for two classes, it makes two. */
export function resizeOutputs(table: Table, heads: number, outputs: number, columns: number): void {
  const mirrored = table.rows === heads && outputs > 1;
  table.reshape(heads * outputs, columns);
  if (!mirrored) return;
  // Subtracting keeps padding at +0, as it is in a restored model.
  for (let head = 0; head < heads; head++) table.row(heads + head).set(table.row(head).map((weight) => 0 - weight));
}

export function rowsOfHead(table: Table, heads: number, head: number): number[] {
  return indices(table.rows / heads, head, heads);
}

/** A class that leaves the model, and how many there were with it. */
export interface LeavingClass {
  index: number;
  of: number;
}

/**
 * Takes a class out of one score for each output, which stand `step` apart from `at` on. The table is to be resized
 * next. Two classes that are left share `pairScale` times the difference of their scores.
 */
export function dropScore(
  values: Float32Array,
  at: number,
  step: number,
  { index, of }: LeavingClass,
  pairScale: number = 0.5,
): void {
  for (let output = index; of > 2 && output < of - 1; output++) {
    values[at + output * step] = values[at + (output + 1) * step];
  }
  if (of <= 3) values[at] = of === 3 ? pairScale * (values[at] - values[at + step]) : 0;
}

export function dropOutput({ values, stride }: Table, heads: number, leaving: LeavingClass): void {
  for (let at = 0; at < heads * stride; at++) dropScore(values, at, heads * stride, leaving);
}

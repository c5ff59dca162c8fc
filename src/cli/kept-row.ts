import type { Batch } from '../../connectors/files/index.ts';
import type { Label, LearnManyResult } from '../types.ts';

/** What a list for people shows of a row. */
export interface KeptRow {
  line: number;
  given: Label | null;
  suggested: Label | null;
  cells: readonly string[];
}

/** It suggests the likeliest class other than `except`. */
export function keptRow(batch: Batch, result: LearnManyResult, row: number, except: Label | null = null): KeptRow {
  // Copied, because a cell that is a slice of its block would hold the whole block in memory.
  const cells = structuredClone(batch.cells(row));
  return { line: batch.lines[row], given: batch.labels[row], suggested: likeliest(result, row, except), cells };
}

/** Not the prediction, which a threshold, costs or abstaining can turn from the likeliest class. */
function likeliest({ classes, probabilities }: LearnManyResult, row: number, except: Label | null): Label | null {
  let best = -1;
  for (let at = 0; at < classes.length; at++) {
    if (except !== null && String(classes[at]) === String(except)) continue;
    if (best < 0 || probabilities[row * classes.length + at] > probabilities[row * classes.length + best]) best = at;
  }
  return classes[best] ?? null;
}

import { statSync } from 'node:fs';
import { type Batch, EncodingError, RowError, readRows } from '../../connectors/files/index.ts';
import { REVIEW_COLUMNS, type ReviewRow } from '../../connectors/files/review-file.ts';
import { InputError } from '../errors.ts';
import { ReviewPicker } from '../stream/review.ts';
import type { ReviewOptions } from '../stream/review-options.ts';
import { worthOf } from '../stream/review-worth.ts';
import { keptRow } from './kept-row.ts';
import type { LearnedBatch } from './learning-run.ts';

/** Picks the rows of a run that are most worth checking. */
export class ReviewList {
  readonly #picker: ReviewPicker<Omit<ReviewRow, 'audit'>>;

  constructor(options: ReviewOptions) {
    this.#picker = new ReviewPicker(options);
  }

  add({ batch, result, unused }: LearnedBatch): void {
    const classes = result.classes.map(String);
    for (let row = 0; row < batch.lines.length; row++) {
      if (unused.has(row) || isChecked(batch, row)) continue;
      const probabilities = result.probabilities.subarray(row * classes.length, (row + 1) * classes.length);
      const given = batch.labels[row] === null ? -1 : classes.indexOf(String(batch.labels[row]));
      this.#picker.offer(worthOf(probabilities, given), () => ({
        ...keptRow(batch, result, row),
        answered: result.classes[result.predicted[row]] ?? null,
        features: structuredClone(batch.features(row)),
        weight: batch.weights[row],
        source: batch.sources[row],
      }));
    }
  }

  rows(): ReviewRow[] {
    return this.#picker.endRound().map(({ item, audit }) => ({ ...item, audit }));
  }
}

function isChecked({ trusted, auditOf }: Batch, row: number): boolean {
  return trusted[row] || auditOf[row] != null;
}

/** Refuses to write over what a reviewer has filled in, which may not have been learned yet. */
export async function protectAnswers(path: string): Promise<void> {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile() || !(await hasAnswers(path))) return;
  throw new Error(`${path} has been filled in, and --review would overwrite it. Learn it, then move or delete it`);
}

async function hasAnswers(path: string): Promise<boolean> {
  try {
    for await (const { format } of readRows(path, { label: REVIEW_COLUMNS.checked })) return format === 'review';
    return false;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // A faulty answer is somebody's work too, and so is a file that a spreadsheet saved in another encoding.
    return error instanceof RowError || error instanceof EncodingError;
  }
}

import type { Batch } from '../../connectors/files/index.ts';
import type { ReviewRow } from '../../connectors/files/review-file.ts';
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

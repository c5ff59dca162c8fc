import { csvFile } from '../../connectors/files/csv-output.ts';
import { type Batch, withOwnColumns } from '../../connectors/files/index.ts';
import type { SuspectRow } from '../report/types.ts';
import { Shortlist } from '../stream/review-shortlist.ts';
import type { LearnManyResult } from '../types.ts';
import { type KeptRow, keptRow } from './kept-row.ts';

/** Keeps the rows whose labels look worst, however slight the doubt: the order is sound where the figure is too low. */
export class Suspects {
  /** How many labels were more likely wrong than right, kept or not. */
  likelyWrong = 0;
  readonly #worst: Shortlist<KeptRow>;

  /** With a limit of 0 they are only counted. */
  constructor(limit: number) {
    this.#worst = new Shortlist(limit);
  }

  add(batch: Batch, result: LearnManyResult): void {
    for (let row = 0; row < batch.lines.length; row++) {
      const suspicion = result.suspicion[row];
      if (suspicion > 0.5) this.likelyWrong++;
      if (suspicion > 0 && this.#worst.wants(suspicion)) {
        this.#worst.add(suspicion, batch.lines[row], keptRow(batch, result, row, batch.labels[row]));
      }
    }
  }

  worstFirst(): SuspectRow[] {
    return this.#worst.best().map(({ score, item }) => ({
      ...item,
      suspicion: score,
      given: String(item.given),
      suggested: String(item.suggested ?? ''),
    }));
  }
}

/** `header` names the rows' cells. */
export function suspectsCsv(header: readonly string[], suspects: readonly SuspectRow[]): string {
  return csvFile([
    withOwnColumns(['line', 'suspicion', 'given_label', 'suggested_label'], header),
    ...suspects.map(({ line, suspicion, given, suggested, cells }) => [
      String(line),
      suspicion.toPrecision(4),
      given,
      suggested,
      ...cells,
    ]),
  ]);
}

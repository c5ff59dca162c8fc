import { type Batch, csvLine, withOwnColumns } from '../../connectors/files/index.ts';
import type { SuspectRow } from '../report/types.ts';
import type { LearnManyResult } from '../types.ts';

/** A label is suspect when it is more likely wrong than right. */
const SUSPECT_ABOVE = 0.5;

/** Counts the rows whose labels are probably wrong, and keeps the worst of them. */
export class Suspects {
  /** How many there were, kept or not. */
  count = 0;
  /** The names of the rows' cells. */
  header: readonly string[] = [];
  readonly #limit: number;
  #kept: SuspectRow[] = [];
  /** What a row must now exceed to be among the worst. */
  #bar = SUSPECT_ABOVE;

  /** With a limit of 0 they are only counted. */
  constructor(limit: number) {
    this.#limit = limit;
  }

  add(batch: Batch, result: LearnManyResult): void {
    this.header = batch.header;
    for (let row = 0; row < batch.lines.length; row++) {
      const suspicion = result.suspicion[row];
      if (!(suspicion > SUSPECT_ABOVE)) continue;
      this.count++;
      if (this.#limit === 0 || suspicion <= this.#bar) continue;
      const given = String(batch.labels[row]);
      const suggested = likeliestOther(result, row, given);
      // Copied, because a cell that is a slice of its block would hold the whole block in memory.
      this.#kept.push({
        line: batch.lines[row],
        suspicion,
        given,
        suggested,
        cells: structuredClone(batch.cells(row)),
      });
      if (this.#kept.length >= 2 * this.#limit) this.#keepWorst();
    }
  }

  worst(count: number): SuspectRow[] {
    this.#keepWorst();
    return this.#kept.slice(0, count);
  }

  toCsv(count: number): string {
    const header = withOwnColumns(['line', 'suspicion', 'given_label', 'suggested_label'], this.header);
    const rows = this.worst(count).map(({ line, suspicion, given, suggested, cells }) => [
      String(line),
      suspicion.toFixed(4),
      given,
      suggested,
      ...cells,
    ]);
    const text = [header, ...rows].map(csvLine).join('');
    // Excel needs a byte-order mark to read UTF-8.
    return /\P{ASCII}/u.test(text) ? `\uFEFF${text}` : text;
  }

  #keepWorst(): void {
    this.#kept = this.#kept.sort((a, b) => b.suspicion - a.suspicion || a.line - b.line).slice(0, this.#limit);
    if (this.#kept.length === this.#limit) this.#bar = this.#kept[this.#limit - 1].suspicion;
  }
}

/** Not the prediction, which a threshold, costs or abstaining can turn from the likeliest class. */
function likeliestOther({ classes, probabilities }: LearnManyResult, row: number, given: string): string {
  let best = -1;
  for (let at = 0; at < classes.length; at++) {
    if (String(classes[at]) === given) continue;
    if (best < 0 || probabilities[row * classes.length + at] > probabilities[row * classes.length + best]) best = at;
  }
  return String(classes[best] ?? '');
}

import { isAscii } from 'node:buffer';
import { type Batch, csvLine, withOwnColumns } from '../../connectors/files/index.ts';
import type { LearnManyResult } from '../types.ts';

/** A label is suspect when it is more likely wrong than right. */
const SUSPECT_ABOVE = 0.5;

interface Suspect {
  suspicion: number;
  line: number;
  /** Bytes, because a string made from the row's cells could keep its whole block in memory. */
  csv: Buffer;
}

/** Counts the rows whose labels are probably wrong, and keeps the worst of them. */
export class Suspects {
  /** How many there were, kept or not. */
  count = 0;
  readonly #limit: number;
  #kept: Suspect[] = [];
  #header: readonly string[] = [];
  /** What a row must now exceed to be among the worst. */
  #bar = SUSPECT_ABOVE;

  /** With a limit of 0 they are only counted. */
  constructor(limit: number) {
    this.#limit = limit;
  }

  add(batch: Batch, result: LearnManyResult): void {
    this.#header = batch.header;
    for (let row = 0; row < batch.lines.length; row++) {
      const suspicion = result.suspicion[row];
      if (!(suspicion > SUSPECT_ABOVE)) continue;
      this.count++;
      if (this.#limit === 0 || suspicion <= this.#bar) continue;
      const line = batch.lines[row];
      const given = String(batch.labels[row]);
      const cells = [
        String(line),
        suspicion.toFixed(4),
        given,
        likeliestOther(result, row, given),
        ...batch.cells(row),
      ];
      this.#kept.push({ suspicion, line, csv: Buffer.from(csvLine(cells)) });
      if (this.#kept.length >= 2 * this.#limit) this.#keepWorst();
    }
  }

  /** Worst first. The byte-order mark tells Excel that the text is UTF-8. */
  toCsv(): Buffer {
    this.#keepWorst();
    const header = csvLine(withOwnColumns(['line', 'suspicion', 'given_label', 'suggested_label'], this.#header));
    const body = Buffer.concat([Buffer.from(header), ...this.#kept.map(({ csv }) => csv)]);
    return isAscii(body) ? body : Buffer.concat([Buffer.from('\uFEFF'), body]);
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

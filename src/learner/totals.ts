import type { Arena, Table } from '../kernels/arena.ts';
import { NO_CLASS, TallyRow, TallyStruct } from '../kernels/binary.ts';
import { countOf } from '../kernels/enums.ts';
import { setFields } from '../kernels/struct.ts';
import type { Label } from '../types.ts';

/** Counts since the model was made or restored in this process. Snapshots do not hold them. */
export interface ModelTotals {
  /** Answers given by `predict`, and by `learn` unless its label is late; and those of them that were null. */
  predictions: number;
  abstentions: number;
  labels: number;
  /** Calls refused with an `InputError`. */
  rejects: number;
  /** Labels more likely wrong than right. */
  suspects: number;
  drifts: number;
  /** Labels that met a prediction, and how many of them the model and each baseline got right. */
  scored: number;
  correct: number;
  majorityCorrect: number;
  repeatCorrect: number;
  /** `counts[i]` is the number of answers whose confidence is at most `bounds[i]` and above the bound before. */
  confidence: { bounds: number[]; counts: number[]; sum: number };
  /** `labelled` counts the class's scored labels, so that `correct / labelled` is its recall. */
  classes: { label: Label; predicted: number; labelled: number; correct: number }[];
}

const BUCKETS = 10;

export class Totals {
  readonly struct: TallyStruct;
  rejects = 0;
  drifts = 0;
  readonly #classes: Table<Float64Array>;
  readonly #confidence: Table<Float64Array>;
  readonly #ofRetired = new Float64Array(countOf(TallyRow));

  constructor(arena: Arena) {
    this.#classes = arena.table(Float64Array, countOf(TallyRow), 0);
    this.#confidence = arena.table(Float64Array, 1, BUCKETS);
    this.struct = arena.struct(TallyStruct, {
      classes: this.#classes,
      confidence: this.#confidence,
      lastLabel: NO_CLASS,
    });
  }

  resize(classes: number): void {
    this.#classes.reshape(this.#classes.rows, classes);
  }

  dropClass(index: number): void {
    const renumbered = (own: number, gone: number): number => (own === index ? gone : own - Number(own > index));
    const { struct } = this;
    // Counters must not fall, so what the class had counted stays in the sums.
    for (const row of Object.values(TallyRow)) this.#ofRetired[row] += this.#classes.get(row, index);
    this.#classes.dropColumn(index);
    setFields(struct, { majority: renumbered(struct.majority, 0), lastLabel: renumbered(struct.lastLabel, NO_CLASS) });
  }

  read(labels: readonly Label[]): ModelTotals {
    const { struct } = this;
    const classes = this.#classes;
    const total = (row: number): number => classes.row(row).reduce((sum, count) => sum + count, this.#ofRetired[row]);
    const counts = Array.from(this.#confidence.row(0));
    return {
      predictions: total(TallyRow.Predicted) + struct.abstentions,
      abstentions: struct.abstentions,
      labels: struct.labels,
      rejects: this.rejects,
      suspects: struct.suspects,
      drifts: this.drifts,
      scored: total(TallyRow.Labelled),
      correct: total(TallyRow.Correct),
      majorityCorrect: struct.majorityCorrect,
      repeatCorrect: struct.repeatCorrect,
      confidence: { bounds: counts.map((_, i) => (i + 1) / BUCKETS), counts, sum: struct.confidenceSum },
      classes: labels.map((label, i) => ({
        label,
        predicted: classes.get(TallyRow.Predicted, i),
        labelled: classes.get(TallyRow.Labelled, i),
        correct: classes.get(TallyRow.Correct, i),
      })),
    };
  }
}

import type { Table } from '../kernels/arena.ts';
import { NO_CLASS, Result } from '../kernels/binary.ts';
import type { Label, LearnManyResult } from '../types.ts';

// Plain constants, since the loop over rows runs measurably slower on look-ups in the enum.
const { Predicted: PREDICTED, Confidence: CONFIDENCE, Suspicion: SUSPICION, Probabilities: PROBABILITIES } = Result;

/** Rows that were answered with one list of classes. */
interface Stretch {
  first: number;
  rows: number;
  classes: readonly Label[];
  probabilities: Float64Array;
}

/** Gathers the answers to many rows, during which classes may come and go. */
export class ManyResults {
  readonly #byRow: Pick<LearnManyResult, 'predicted' | 'confidence' | 'suspicion'>;
  readonly #stretches: Stretch[];

  constructor(count: number, classes: readonly Label[]) {
    const [confidence, suspicion] = [new Float64Array(count), new Float64Array(count)];
    this.#byRow = { predicted: new Int32Array(count), confidence, suspicion };
    this.#stretches = [{ first: 0, rows: 0, classes, probabilities: new Float64Array(count * classes.length) }];
  }

  /** Takes `size` rows from the kernels' table. */
  collect({ values, stride }: Table<Float64Array>, first: number, size: number, classes: readonly Label[]): void {
    const { predicted, confidence, suspicion } = this.#byRow;
    const { length } = classes;
    if (classes !== this.#stretches[0].classes || this.#stretches.length > 1) {
      this.#stretches.push({ first, rows: 0, classes, probabilities: new Float64Array(size * length) });
    }
    const stretch = this.#stretches[this.#stretches.length - 1];
    const { probabilities } = stretch;
    for (let row = 0, at = 0, to = stretch.rows * length; row < size; row++, at += stride) {
      predicted[first + row] = values[at + PREDICTED];
      confidence[first + row] = values[at + CONFIDENCE];
      suspicion[first + row] = values[at + SUSPICION];
      for (let i = 0; i < length; i++) probabilities[to++] = values[at + PROBABILITIES + i];
    }
    stretch.rows += size;
  }

  /** In terms of the classes at the end. An answer of a class that has gone since counts as none. */
  finish(classes: readonly Label[]): LearnManyResult {
    const { predicted } = this.#byRow;
    const [only, ...later] = this.#stretches;
    if (later.length === 0 && only.classes === classes)
      return { classes, ...this.#byRow, probabilities: only.probabilities };
    const probabilities = new Float64Array(predicted.length * classes.length);
    const places = new Map(classes.map((label, index) => [String(label), index]));
    for (const { first, rows, classes: own, probabilities: given } of this.#stretches) {
      const to = own.map((label) => places.get(String(label)) ?? NO_CLASS);
      for (let row = first, from = 0; row < first + rows; row++) {
        if (predicted[row] !== NO_CLASS) predicted[row] = to[predicted[row]];
        for (let i = 0; i < to.length; i++, from++)
          if (to[i] >= 0) probabilities[row * classes.length + to[i]] = given[from];
      }
    }
    return { classes, ...this.#byRow, probabilities };
  }
}

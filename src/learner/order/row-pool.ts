import * as v from 'valibot';
import { check } from '../../snapshot/checks.ts';
import { floats, integers } from '../../snapshot/values.ts';

/** The rows one after another, class by class. A trusted label is held as its complement. */
export const StoredPool = v.strictObject({ labels: integers, weights: floats, sizes: integers, values: integers });
export type StoredPool = v.InferOutput<typeof StoredPool>;

/** A labelled record, as the encoder packs it. */
export interface PackedExample {
  row: Int32Array;
  weight: number;
  trusted: boolean;
}

/** Examples by class. */
export class RowPool {
  rows = 0;
  values = 0;
  readonly #byClass: PackedExample[][] = [];

  resize(classes: number): void {
    while (this.#byClass.length < classes) this.#byClass.push([]);
  }

  dropClass(index: number): void {
    while (this.sizeOf(index) > 0) this.take(index, 0);
    this.#byClass.splice(index, 1);
  }

  clear(): void {
    for (const examples of this.#byClass) examples.length = 0;
    this.rows = this.values = 0;
  }

  sizeOf(label: number): number {
    return this.#byClass[label].length;
  }

  /** The class with the most rows. */
  get fullest(): number {
    return this.#byClass.reduce((best, { length }, label) => (length > this.sizeOf(best) ? label : best), 0);
  }

  add(label: number, example: PackedExample): void {
    this.#byClass[label].push(example);
    this.rows++;
    this.values += example.row.length;
  }

  /** `draw` is from 0 to 1. */
  peek(label: number, draw: number): PackedExample {
    return this.#byClass[label][Math.floor(draw * this.sizeOf(label))];
  }

  take(label: number, draw: number): PackedExample {
    const examples = this.#byClass[label];
    const at = Math.floor(draw * examples.length);
    const example = examples[at];
    examples[at] = examples[examples.length - 1];
    examples.pop();
    this.rows--;
    this.values -= example.row.length;
    return example;
  }

  save(): StoredPool {
    const [labels, sizes, values] = [this.rows, this.rows, this.values].map((length) => new Int32Array(length));
    const weights = new Float32Array(this.rows);
    let [index, at] = [0, 0];
    this.#byClass.forEach((examples, label) => {
      for (const { row, weight, trusted } of examples) {
        labels[index] = trusted ? ~label : label;
        weights[index] = weight;
        sizes[index++] = row.length;
        values.set(row, at);
        at += row.length;
      }
    });
    return { labels, weights, sizes, values };
  }

  load({ labels, weights, sizes, values }: StoredPool, checkRow: (row: Int32Array) => void): void {
    check(weights.length === labels.length && sizes.length === labels.length, 'its lists have different lengths');
    labels.forEach((held, index) => {
      const label = Math.max(held, ~held);
      const row = values.slice(this.values, this.values + sizes[index]);
      check(label < this.#byClass.length && weights[index] > 0, 'a row has no class or no weight');
      checkRow(row);
      this.add(label, { row, weight: weights[index], trusted: held < 0 });
    });
    check(this.values === values.length, 'its rows do not add up');
  }
}

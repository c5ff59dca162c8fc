import type { Arena } from '../kernels/arena.ts';
import type { SavedState, Stateful } from '../snapshot/state.ts';
import type { Label } from '../types.ts';
import type { Blend } from './blend.ts';
import type { Example } from './example.ts';
import { NoiseMeter } from './noise-meter.ts';
import type { FlipRates } from './options.ts';

/** Keeps one label that the rates call impossible from overwhelming the blend. */
const LEAST_LIKELIHOOD = 0.002;

/** What is known of how labels go wrong, from the user or from the meter, and what follows for each label. */
export class LabelNoise implements Stateful<SavedState> {
  readonly #blend: Blend;
  readonly #meter: NoiseMeter;
  readonly #flipRates: FlipRates | 'estimate' | undefined;
  /** For each true class, the stated chance of each label. */
  #stated: Map<number, number>[] | undefined;
  #classes = 0;

  constructor(arena: Arena, blend: Blend, flipRates: FlipRates | 'estimate' | undefined) {
    this.#blend = blend;
    this.#meter = new NoiseMeter(arena);
    this.#flipRates = flipRates;
  }

  setClasses(labels: readonly Label[]): void {
    this.#classes = labels.length;
    this.#meter.resize(labels.length);
    if (typeof this.#flipRates !== 'object') return;
    const indices = new Map(labels.map((label, index) => [String(label), index]));
    const flips = new Map(Object.entries(this.#flipRates));
    this.#stated = labels.map((label, truth) => {
      const wrong = Object.entries(flips.get(String(label)) ?? {}).filter(([given]) => given !== String(label));
      const rates = new Map(wrong.map(([given, rate]) => [indices.get(given) ?? -1, rate]));
      return rates.set(truth, 1 - wrong.reduce((sum, [, rate]) => sum + rate, 0));
    });
  }

  /** The probability that this label is wrong for the row just predicted. */
  suspicion(label: number): number {
    const probabilities = this.#blend.filter.probabilities.values;
    let wrong = 0;
    for (let truth = 0; truth < this.#classes; truth++) {
      if (truth !== label) wrong += probabilities[truth] * this.#likelihood(truth, label);
    }
    return wrong / (wrong + probabilities[label] * this.#likelihood(label, label));
  }

  /** Updates the meter and the blend with the row just predicted. */
  learn(example: Example, likeliest: number): void {
    const { filter } = this.#blend;
    const given = this.#flipRates !== undefined && example.doubt > 0;
    if (given) {
      for (let truth = 0; truth < this.#classes; truth++)
        filter.setLikelihood(truth, this.#likelihood(truth, example.label));
    }
    if (example.doubt > 0) {
      let runnerUp = -Infinity;
      for (let i = 0; i < this.#classes; i++) if (i !== likeliest) runnerUp = Math.max(runnerUp, filter.logit(i));
      this.#meter.observe(likeliest, filter.logit(likeliest) - runnerUp, filter.share(likeliest), example.label);
    }
    this.#blend.learn(example, given);
  }

  classRate(index: number): number {
    return this.#classes < 2 || this.#blend.filter.labels === 0
      ? 0
      : 1 - this.#meter.rate(index, index, this.#blend.evenNoise);
  }

  overallRate(): number {
    let wrong = 0;
    let total = 0;
    for (let index = 0; index < this.#classes; index++) {
      wrong += this.#blend.filter.share(index) * this.classRate(index);
      total += this.#blend.filter.share(index);
    }
    return total > 0 ? wrong / total : 0;
  }

  reset(): void {
    this.#meter.reset();
  }

  save(): SavedState {
    return this.#meter.save();
  }

  load(saved: SavedState): void {
    this.#meter.load(saved);
  }

  #likelihood(truth: number, label: number): number {
    const rate = this.#stated
      ? (this.#stated[truth].get(label) ?? 0)
      : this.#meter.rate(truth, label, this.#blend.evenNoise);
    return rate + LEAST_LIKELIHOOD / this.#classes;
  }
}

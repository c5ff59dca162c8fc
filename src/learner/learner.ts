import { Encoder } from '../features/encoder.ts';
import { Arena } from '../kernels/arena.ts';
import { loadState, type SavedState, type Stateful, saveState } from '../snapshot/state.ts';
import type { Label, ModelStats } from '../types.ts';
import { Blend } from './blend.ts';
import { Classes } from './classes.ts';
import { DecisionRule } from './decision.ts';
import { DriftDetector } from './drift-detector.ts';
import type { Example } from './example.ts';
import { Heads } from './heads.ts';
import { LabelNoise } from './label-noise.ts';
import type { ResolvedOptions } from './options.ts';
import { Totals } from './totals.ts';

const ACCURACY_WINDOW = 1000;

/** The test-then-train cycle on the record that the encoder last read. It trusts its caller to have checked the input. */
export class Learner implements Stateful<SavedState> {
  readonly encoder: Encoder;
  readonly heads: Heads;
  readonly blend: Blend;
  readonly classes = new Classes();
  readonly totals = new Totals();
  /** The last prediction: the chosen class, and the same but -1 if the model abstained. */
  chosen = -1;
  predicted = -1;
  confidence = 0;
  #likeliest = 0;
  readonly #noise: LabelNoise;
  readonly #decision: DecisionRule;
  readonly #detector = new DriftDetector();
  readonly #detectsDrift: boolean;
  readonly #example: Example = { label: 0, weight: 1, doubt: 1, late: false };
  readonly #state;

  constructor(options: ResolvedOptions) {
    const arena = new Arena();
    this.encoder = new Encoder(arena, options);
    this.heads = new Heads(arena, this.encoder, options);
    this.blend = new Blend(arena, this.heads);
    this.#noise = new LabelNoise(arena, this.blend, options.flipRates);
    this.#decision = new DecisionRule(options);
    this.#detectsDrift = options.heads === 'blend';
    this.#state = {
      examples: 0,
      trustedExamples: 0,
      drifts: 0,
      classExamples: [] as number[],
      scored: 0,
      observedAccuracy: 0,
      classes: this.classes,
      encoder: this.encoder,
      heads: this.heads,
      blend: this.blend,
      noise: this.#noise,
      detector: this.#detector,
    };
  }

  get examples(): number {
    return this.#state.examples;
  }

  get drifts(): number {
    return this.#state.drifts;
  }

  /** The last prediction's probability for each class. */
  get probabilities(): Float64Array {
    return this.blend.filter.probabilities.values;
  }

  get temperature(): number {
    return 1;
  }

  logit(index: number): number {
    return this.blend.filter.logit(index);
  }

  predict(): void {
    if (this.classes.size > 0) {
      this.#score();
      this.chosen = this.#decision.choose(this.probabilities, this.#likeliest, this.blend.filter);
      this.confidence = this.probabilities[this.chosen];
      this.predicted = this.#decision.abstains(this.confidence) ? -1 : this.chosen;
    }
  }

  /** Learns the record just predicted, and returns the probability that its label is wrong. `index` is -1 for a new class. */
  learn(label: Label, index: number, weight: number, trusted: boolean, late: boolean): number {
    const state = this.#state;
    const example = this.#example;
    const isNew = index < 0;
    example.label = isNew ? this.#addClass(label) : index;
    example.weight = weight;
    example.doubt = trusted ? 0 : 1;
    example.late = late;
    const suspicion = trusted || isNew ? 0 : this.#noise.suspicion(index);
    this.totals.countLabel(example.label, this.predicted, suspicion);
    if (this.predicted >= 0) {
      const rate = Math.max(1 / ++state.scored, 1 / ACCURACY_WINDOW);
      state.observedAccuracy += rate * (Number(this.predicted === index) - state.observedAccuracy);
    }
    state.examples++;
    state.trustedExamples += Number(trusted);
    state.classExamples[example.label]++;
    if (weight === 0) return suspicion;

    const comparable = !isNew && this.classes.size > 1;
    if (comparable) this.#noise.learn(example, this.#likeliest);
    const verdict = comparable && this.#detectsDrift ? this.#detector.observe(this.heads.mistakes(index)) : 'quiet';
    this.heads.learn(example);
    if (verdict === 'alarm') this.heads.renewYoung();
    else if (verdict === 'drift') this.#restart();
    return suspicion;
  }

  stats(): ModelStats {
    const { examples, trustedExamples, drifts, classExamples, scored, observedAccuracy: observed } = this.#state;
    const noiseRate = this.#noise.overallRate();
    const classes = this.classes.labels.map((label, i) => ({
      label,
      examples: classExamples[i],
      noiseRate: this.#noise.classRate(i),
    }));
    const accuracy = scored > 0 ? { observed, corrected: correctAccuracy(observed, noiseRate, classes.length) } : null;
    return {
      examples,
      trustedExamples,
      inputs: this.encoder.schema.names.length,
      classes,
      noiseRate,
      accuracy,
      drifts,
    };
  }

  save(): SavedState {
    return saveState(this.#state);
  }

  load(saved: SavedState): void {
    loadState(this.#state, saved);
    this.#followClasses();
  }

  #score(): void {
    this.heads.score();
    this.#likeliest = this.blend.filter.apply();
  }

  #addClass(label: Label): number {
    const index = this.classes.add(label);
    this.#state.classExamples.push(0);
    this.#followClasses();
    this.#score();
    return index;
  }

  #followClasses(): void {
    const { size, labels } = this.classes;
    this.heads.setClasses(size);
    this.blend.filter.resize(size);
    this.#noise.setClasses(labels);
    this.#decision.setClasses(labels);
    this.totals.resize(size);
  }

  #restart(): void {
    this.heads.restartFromYoung();
    this.blend.reset();
    this.#noise.reset();
    this.#state.drifts++;
    this.totals.drifts++;
  }
}

/** The accuracy against the true labels that would show as `observed` when this share of labels is wrong, evenly. */
export function correctAccuracy(observed: number, noiseRate: number, classes: number): number {
  if (classes < 2) return observed;
  const luck = noiseRate / (classes - 1);
  return Math.min(1, Math.max(0, (observed - luck) / Math.max(1 - noiseRate - luck, 0.05)));
}

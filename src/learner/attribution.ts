import type { FeatureMap } from '../features/feature-map.ts';

/** The outputs whose scores make up the log-odds of one class against another, each with its factor. */
export type Contrast = [output: number, factor: number][];

/** Collects from the heads what the log-odds of one class against another depend on. */
export class Attribution {
  /** What one unit adds to the log-odds: of each feature in each row of the map, of each input, and of each token. */
  readonly features: Float64Array[];
  readonly inputs: Float64Array;
  readonly tokens: Map<number, number>;
  /** Whole effects, by the name of the column that they are owed to. */
  readonly effects = new Map<string, number>();
  readonly terms: Contrast;

  /** `slots` are the tokens that matter: the record's own, and those that a typical record may have. */
  constructor(contrast: Contrast, map: FeatureMap, inputs: number, slots: readonly number[]) {
    this.terms = contrast;
    this.features = map.rows.map(() => new Float64Array(map.width));
    this.inputs = new Float64Array(inputs);
    this.tokens = new Map(slots.map((slot) => [slot, 0]));
  }

  /** What these scores, one for each output, add to the log-odds. */
  contrast(scoreOf: (output: number) => number): number {
    return this.terms.reduce((sum, [output, factor]) => sum + factor * scoreOf(output), 0);
  }

  /** Adds a linear head on one row of the map, whose score a logit takes `scale` times. */
  addFeatureWeights(row: number, scale: number, weightsOf: (output: number) => Float32Array): void {
    const sum = this.features[row];
    for (const [output, factor] of this.terms) {
      const weights = weightsOf(output);
      for (let i = 0; i < weights.length; i++) sum[i] += factor * scale * weights[i];
    }
  }

  addTokenWeights(effectOf: (slot: number) => number): void {
    for (const [slot, effect] of this.tokens) this.tokens.set(slot, effect + effectOf(slot));
  }

  addEffect(name: string, effect: number): void {
    if (effect !== 0) this.effects.set(name, (this.effects.get(name) ?? 0) + effect);
  }
}

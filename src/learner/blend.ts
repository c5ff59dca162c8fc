import type { Arena } from '../kernels/arena.ts';
import type { Heads } from './heads.ts';
import { NOISE_LANE, SLOW_LANE } from './lanes.ts';
import { OFF, type Prior, SoftmaxFilter } from './softmax-filter.ts';

/** A head's weight may go a little below zero, to take a neighbour's error away. */
function headPrior(mean: number, deviation: number, low = -0.25): Prior {
  return { mean, deviation, low, high: 50 };
}

// In the order of the heads' lanes.
const SLOW_PRIORS = [headPrior(0.17, 0.55), headPrior(0.23, 0.8), headPrior(0.8, 0.35), headPrior(0.05, 0.16)];
const FAST_PRIORS = [
  headPrior(0.14, 0.4, -1),
  headPrior(0.12, 0.5, -1),
  headPrior(0.05, 0.6, -1),
  headPrior(0.05, 0.4, -1),
];
const PLAIN_PRIORS = [headPrior(1.5, 0.55, 0.01)];
const SPARSE_PRIOR = headPrior(0.55, 0.5);
const NOISE_PRIOR: Prior = { mean: 0.7, deviation: 0.26, low: 0.002, high: 0.9 };

/** Weighs the heads into probabilities of the true class, allowing for labels that are drawn at random. */
export class Blend extends SoftmaxFilter {
  readonly #heads: Heads;

  constructor(arena: Arena, heads: Heads) {
    super(arena, heads.scores, { looseness: 2e-4, normalises: true });
    this.#heads = heads;
    this.followHeads();
  }

  /** The fitted share of labels that are drawn at random. */
  get evenNoise(): number {
    return this.parameter(NOISE_LANE);
  }

  /** After a jump in mistakes, lets noise take the blame before the heads' weights do. */
  suspectNoise(): void {
    this.setPrior(NOISE_LANE, { ...NOISE_PRIOR, mean: Math.max(this.evenNoise, 0.5) });
    this.struct.labels = Math.min(this.struct.labels, 1000);
  }

  /** Turns on the lanes of the heads that have come into use, and turns off the others. */
  followHeads(): void {
    const priors = this.#priors();
    const lanes = this.#heads.scores.columns;
    for (let lane = 0; lane < lanes; lane++) {
      if (this.isOn(lane) !== priors.has(lane)) this.setPrior(lane, priors.get(lane) ?? OFF);
    }
    this.struct.lanes = this.#heads.fast?.struct.awake === false ? lanes - 4 : lanes;
  }

  /** Starts from a logit of `scale` times the mean of the banks plus the sparse corrections, all of them alike. */
  adopt(scale: number, noise: number, shares: readonly number[]): void {
    const { banks, sparseInUse, cellHead } = this.#heads;
    const means = new Map([[NOISE_LANE, noise]]);
    for (const { settings, heads } of banks) {
      // The young head is too restless to start with a say.
      const voters = Math.max(1, heads - 1);
      for (let i = 0; i < voters; i++) means.set(settings.lane + i, scale / banks.length / voters);
    }
    for (const head of sparseInUse) {
      if (head === cellHead) continue;
      // Each sparse lane carries the first slow head's score along with its own.
      means.set(head.struct.lane, scale).set(SLOW_LANE, (means.get(SLOW_LANE) ?? 0) - scale);
    }
    for (const [lane, prior] of this.#priors()) {
      const mean = means.get(lane) ?? 0;
      const low = lane === NOISE_LANE ? prior.low : Math.min(prior.low, 2 * mean);
      this.setPrior(lane, { ...prior, mean: Math.max(mean, low), low });
    }
    this.setShares(shares);
  }

  #priors(): Map<number, Prior> {
    const { banks, fast, sparseInUse } = this.#heads;
    const priors = new Map([[NOISE_LANE, NOISE_PRIOR]]);
    for (const { settings, heads } of banks) {
      (heads === 1 ? PLAIN_PRIORS : SLOW_PRIORS).forEach((prior, i) => {
        const share = { mean: prior.mean / banks.length, deviation: prior.deviation / Math.sqrt(banks.length) };
        priors.set(settings.lane + i, { ...prior, ...share });
      });
    }
    for (const { struct } of sparseInUse) priors.set(struct.lane, SPARSE_PRIOR);
    if (fast?.struct.awake) FAST_PRIORS.forEach((prior, i) => priors.set(fast.struct.lane + i, prior));
    return priors;
  }
}

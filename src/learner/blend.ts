import type { Arena } from '../kernels/arena.ts';
import { TUNE } from '../tune.ts';
import type { Heads } from './heads.ts';
import { NOISE_LANE, SLOW_LANE } from './lanes.ts';
import { OFF, type Prior, SoftmaxFilter } from './softmax-filter.ts';

function headPrior(mean: number, deviation: number, low = TUNE.low): Prior {
  return { mean, deviation, low, high: 50 };
}

/** Weighs the heads into probabilities of the true class, allowing for labels that are drawn at random. */
export class Blend extends SoftmaxFilter {
  readonly #heads: Heads;

  constructor(arena: Arena, heads: Heads) {
    super(arena, heads.scores, { looseness: TUNE.loose, normalises: true });
    this.#heads = heads;
    this.followHeads();
  }

  /** The fitted share of labels that are drawn at random. */
  get evenNoise(): number {
    return this.parameter(NOISE_LANE);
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
    const priors = new Map([[NOISE_LANE, { mean: TUNE.nmean, deviation: TUNE.ndev, low: 0.002, high: TUNE.nhigh }]]);
    for (const { settings, heads } of banks) {
      for (let i = 0; i < heads; i++) {
        const mean = heads === 1 ? 1.5 : TUNE[`mean${i}`];
        priors.set(
          settings.lane + i,
          headPrior(mean / banks.length, TUNE[`dev${i}`] / Math.sqrt(banks.length), heads === 1 ? 0.01 : TUNE.low),
        );
      }
    }
    for (const { struct } of sparseInUse) priors.set(struct.lane, headPrior(TUNE.tmean, TUNE.tdev));
    for (let i = 0; fast?.struct.awake && i < 4; i++) {
      priors.set(fast.struct.lane + i, headPrior(TUNE[`fmean${i}`], TUNE[`fdev${i}`], TUNE.flow));
    }
    return priors;
  }
}

import type { Arena } from '../kernels/arena.ts';
import { PerClass } from '../kernels/binary.ts';
import { setFields } from '../kernels/struct.ts';
import { type Lane, NO_VOTE, type Prior, SoftmaxFilter } from './softmax-filter.ts';
import type { Tuning } from './tuning.ts';

const NOISE = 'noise';

function logOdds(share: number): number {
  return Math.log(share / (1 - share));
}

/** Weighs the heads into probabilities of the true class, allowing for labels that are drawn at random. */
export class Blend extends SoftmaxFilter {
  readonly #tuning: Tuning;

  constructor(arena: Arena, tuning: Tuning) {
    const { forgetting, youngForgetting, recentRate, sizeFloor, shareFloor } = tuning.blend;
    super(arena, { forgetting, youngForgetting, recentRate, sizeFloor, shareFloor });
    this.#tuning = tuning;
  }

  /** The lane after the heads', which holds no score. Its parameter is the log-odds of `evenNoise`. */
  get noiseLane(): number {
    return this.lanes.length - 1;
  }

  /** The fitted share of labels that are drawn at random. */
  get evenNoise(): number {
    return this.struct.noise;
  }

  /** A head that joins a blend which has learned starts with no weight. */
  override setLanes(given: readonly Lane[]): void {
    const votes: Record<string, number> = this.#tuning.votes;
    const lanes = given.map((lane) => (votes[lane.name] === 0 ? { ...lane, prior: NO_VOTE } : lane));
    const noise = this.lanes.length > 0 ? this.evenNoise : undefined;
    const joining = lanes.filter(({ name }) => this.laneOf(name) < 0);
    super.setLanes([...lanes, { name: NOISE, prior: this.#tuning.noisePrior, isLogit: true }]);
    this.struct.noiseLane = this.noiseLane;
    if (noise !== undefined) this.struct.noise = noise;
    if (this.struct.labels < this.#tuning.blend.youngLabels) return;
    for (const { name, prior } of joining) this.setPrior(this.laneOf(name), { ...prior, mean: 0 });
  }

  override setPrior(lane: number, prior: Prior): void {
    super.setPrior(lane, prior);
    if (lane === this.noiseLane) this.struct.noise = 1 / (1 + Math.exp(-prior.mean));
  }

  /** Takes over another blend's lanes, and all that it has learned. */
  copyFrom(other: Blend): void {
    this.lanes = [];
    super.setLanes(other.lanes);
    this.load(other.saveModel(), other.saveTrainer());
    setFields(this.struct, { noise: other.evenNoise, noiseLane: this.noiseLane });
  }

  /** After a jump in mistakes, lets noise take the blame before the heads' weights do. */
  suspectNoise(): void {
    const { noisePrior, blend } = this.#tuning;
    this.setPrior(this.noiseLane, { ...noisePrior, mean: logOdds(Math.max(this.evenNoise, blend.alarmNoise)) });
    this.struct.labels = Math.min(this.struct.labels, blend.alarmLabels);
  }

  /** Starts from the sum of these weights by lane name, and takes the noise and the classes' shares as settled. */
  adopt(weights: readonly Record<string, number>[], noise: number, shares: readonly number[]): void {
    this.lanes.forEach(({ name, prior }, lane) => {
      const isNoise = lane === this.noiseLane;
      const mean = isNoise
        ? Math.max(logOdds(noise), prior.low)
        : weights.reduce((sum, own) => sum + (own[name] ?? 0), 0);
      this.setPrior(lane, { ...prior, mean, low: isNoise ? prior.low : Math.min(prior.low, 2 * mean) });
    });
    this.classes.row(PerClass.Share).set(shares);
    this.struct.labels = this.#tuning.blend.adoptedLabels;
  }

  protected override weighedNames(): string[] {
    return super.weighedNames().slice(0, this.noiseLane);
  }
}

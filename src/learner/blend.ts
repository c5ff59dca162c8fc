import type { Arena } from '../kernels/arena.ts';
import { loadState, type SavedState, type Stateful, saveState } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';
import type { Example } from './example.ts';
import type { Heads } from './heads.ts';
import { FAST_LANE, NOISE_LANE, SLOW_LANE, TAIL_LANE, TOKEN_LANE } from './lanes.ts';
import { type Prior, SoftmaxFilter } from './softmax-filter.ts';

const OFF: Prior = { mean: 0, deviation: 0, low: 0, high: 0 };

function headPrior(mean: number, deviation: number): Prior {
  return { mean, deviation, low: TUNE.low, high: 50 };
}

/** Weighs the heads into probabilities of the true class, allowing for labels that are drawn at random. */
export class Blend implements Stateful<SavedState> {
  readonly filter: SoftmaxFilter;
  readonly #heads: Heads;
  readonly #priors: Prior[] = [];
  /** `lanes` has a bit for each of the fast, token and tail lanes that is in use. */
  readonly #state;

  constructor(arena: Arena, heads: Heads) {
    this.#heads = heads;
    const priors = this.#priors;
    for (let i = 0; i < 4; i++) priors[FAST_LANE + i] = headPrior(TUNE[`fmean${i}`], TUNE[`fdev${i}`]);
    for (const lane of [TOKEN_LANE, TOKEN_LANE + 1, TAIL_LANE]) priors[lane] = headPrior(TUNE.tmean, TUNE.tdev);
    priors[NOISE_LANE] = { mean: TUNE.nmean, deviation: TUNE.ndev, low: 0.002, high: TUNE.nhigh };
    const banks = heads.banks.length;
    for (const { wiring, heads: count } of heads.banks) {
      for (let i = 0; i < 4; i++) {
        const mean = (count === 1 ? 1.5 : TUNE[`mean${i}`]) / banks;
        priors[wiring.lane + i] = i < count ? headPrior(mean, TUNE[`dev${i}`] / Math.sqrt(banks)) : OFF;
      }
    }
    const fixed = priors.map((prior, lane) => (lane < NOISE_LANE ? OFF : prior));
    this.filter = new SoftmaxFilter(arena, heads.scores, fixed, TUNE.loose);
    this.#state = { filter: this.filter, lanes: 0, lateShare: 0 };
  }

  /** The fitted share of labels that are drawn at random. */
  get evenNoise(): number {
    return this.filter.parameter(NOISE_LANE);
  }

  /** With `given`, the filter's likelihoods have been set from flip rates. */
  learn({ label, weight, doubt, late }: Example, given: boolean): void {
    const state = this.#state;
    const biasRate = given ? TUNE.givenBias : TUNE.biasRate;
    this.filter.learn(label, Math.min(weight, 10), given, doubt > 0 ? NOISE_LANE : -1, biasRate);
    state.lateShare = late ? 1 : state.lateShare > 0.01 ? state.lateShare * 0.99 : 0;
    const { fast, hasTokens, hasTail } = this.#heads;
    const lanes =
      (fast && state.lateShare === 0 ? 15 << FAST_LANE : 0) |
      (hasTokens ? 3 << TOKEN_LANE : 0) |
      (hasTail ? 1 << TAIL_LANE : 0);
    if (lanes !== state.lanes) this.#useLanes(lanes);
  }

  reset(): void {
    const { lanes } = this.#state;
    this.filter.reset();
    this.#state.lanes = 0;
    this.#useLanes(lanes);
  }

  save(): SavedState {
    return saveState(this.#state);
  }

  load(saved: SavedState): void {
    loadState(this.#state, saved);
  }

  #useLanes(lanes: number): void {
    for (let lane = 0; lane < SLOW_LANE; lane++) {
      if (((lanes ^ this.#state.lanes) >> lane) & 1)
        this.filter.setPrior(lane, (lanes >> lane) & 1 ? this.#priors[lane] : OFF);
    }
    this.#state.lanes = lanes;
  }
}

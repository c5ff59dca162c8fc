import { loadState, type SavedState, type Stateful, saveState } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';
import { STEADY, YOUNG } from './slow-heads.ts';

export type Verdict = 'quiet' | 'alarm' | 'drift';

/** The log-likelihood ratios of "the young head wins 60% of their disputes" to "it wins half". */
const WIN = Math.log(0.6 / 0.5);
const LOSS = Math.log(0.4 / 0.5);
const WARM_UP = 200;

/**
 * Tells drift from noise, by two of Page's cumulative sums. A jump in mistakes is only an alarm, on which the young
 * head starts afresh. Noise hurts young and old alike; it is drift when the young head goes on to beat every old one.
 */
export class DriftDetector implements Stateful<SavedState> {
  readonly #state = { rows: 0, mistakeRate: 0, excess: 0, sinceAlarm: 1e9, leads: new Float64Array(YOUNG) };

  /** `mistakes` has a bit for each slow head that missed the label. */
  observe(mistakes: number): Verdict {
    const state = this.#state;
    const youngMissed = (mistakes >> YOUNG) & 1;
    let least = Infinity;
    for (let head = 0; head < YOUNG; head++) {
      if (((mistakes >> head) & 1) !== youngMissed) {
        state.leads[head] = Math.min(2 * TUNE.confirm, Math.max(0, state.leads[head] + (youngMissed ? LOSS : WIN)));
      }
      least = Math.min(least, state.leads[head]);
    }
    if (least > TUNE.confirm) {
      this.reset();
      return 'drift';
    }

    const missed = (mistakes >> STEADY) & 1;
    const usual = state.mistakeRate;
    state.mistakeRate += (missed - usual) * Math.max(2 / (++state.rows + 1), 1 / 1000);
    state.sinceAlarm++;
    if (state.rows < WARM_UP) return 'quiet';
    state.excess = Math.max(0, state.excess + (missed - usual - TUNE.slack));
    if (state.excess < TUNE.alarm * (usual * (1 - usual) + 0.08)) return 'quiet';
    state.excess = 0;
    // The young head needs time to make its case.
    if (state.sinceAlarm < TUNE.grace) return 'quiet';
    state.sinceAlarm = 0;
    return 'alarm';
  }

  reset(): void {
    Object.assign(this.#state, { rows: 0, excess: 0, sinceAlarm: 1e9 }).leads.fill(0);
  }

  save(): SavedState {
    return saveState(this.#state);
  }

  load(saved: SavedState): void {
    loadState(this.#state, saved);
  }
}

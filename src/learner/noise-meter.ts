import type { Arena, Table } from '../kernels/arena.ts';
import { loadState, type SavedState, type Stateful, saveState } from '../snapshot/state.ts';
import { TUNE } from '../tune.ts';

// The rows of the per-class table.
const [BAR, PREDICTED, PREDICTED_SHARE, ANCHORS, MASS] = [0, 1, 2, 3, 4];
const ROWS = 5;
/** Before a class has this many anchors, its rates lean on the even noise that the blend has fitted. */
const PRIOR_ANCHORS = 10;
const QUICK_WINDOW = 60;

/**
 * Estimates how often each class is given each label, from anchors: the rows of which the model is surest, whose true
 * class is taken to be the predicted one. Where classes overlap even there, the overlap counts as noise.
 */
export class NoiseMeter implements Stateful<SavedState> {
  readonly #classes: Table<Float64Array>;
  /** For each class, its recent anchors by label. */
  readonly #counts: Table<Float64Array>;
  readonly #state;

  constructor(arena: Arena) {
    this.#classes = arena.table(Float64Array, ROWS, 0);
    this.#counts = arena.table(Float64Array, 0, 0);
    this.#state = { classes: this.#classes, counts: this.#counts, rows: 0, quickExcess: 0, quickVariance: 0 };
  }

  resize(classes: number): void {
    this.#classes.reshape(ROWS, classes);
    this.#counts.reshape(classes, classes);
  }

  reset(): void {
    this.#classes.clear();
    this.#counts.clear();
    Object.assign(this.#state, { rows: 0, quickExcess: 0, quickVariance: 0 });
  }

  /** The estimated chance that a member of `truth` gets `label`. `even` is the share of labels drawn at random. */
  rate(truth: number, label: number, even: number): number {
    const prior = even / this.#counts.columns + (truth === label ? 1 - even : 0);
    return (this.#counts.get(truth, label) + PRIOR_ANCHORS * prior) / (this.#classes.get(MASS, truth) + PRIOR_ANCHORS);
  }

  /** `sureness` ranks the prediction among others of its class, which makes up about `share` of the stream. */
  observe(predicted: number, sureness: number, share: number, label: number): void {
    const state = this.#state;
    const classes = this.#classes;
    const seen = classes.get(PREDICTED, predicted) + 1;
    state.rows++;
    classes.set(PREDICTED, predicted, seen);
    // A class that is seldom predicted, as under one-way noise, still needs its anchors.
    const wanted = Math.min(0.5, (TUNE.anchors * share * state.rows) / seen);
    const bar = seen === 1 ? sureness : classes.get(BAR, predicted);
    const isAnchor = sureness >= bar;
    const step = (Math.abs(bar) + 0.5) * Math.max(2 / (seen + 4), TUNE.barRate);
    classes.set(BAR, predicted, bar + step * (Number(isAnchor) - wanted));
    if (isAnchor) this.#count(predicted, share, label);
  }

  save(): SavedState {
    return saveState(this.#state);
  }

  load(saved: SavedState): void {
    loadState(this.#state, saved);
  }

  #count(truth: number, share: number, label: number): void {
    const state = this.#state;
    const classes = this.#classes;
    const expected = 1 - this.rate(truth, truth, 0.1);
    state.quickExcess += (Number(label !== truth) - expected - state.quickExcess) / QUICK_WINDOW;
    state.quickVariance += (expected * (1 - expected) - state.quickVariance) / QUICK_WINDOW;
    if (state.quickExcess ** 2 * 2 * QUICK_WINDOW > TUNE.jump * (state.quickVariance + 0.03)) {
      // The noise has changed, so the older anchors no longer tell.
      for (let index = 0; index < classes.columns; index++) {
        this.#shrink(index, Math.min(1, 5 / (classes.get(MASS, index) + 1)));
        classes.set(ANCHORS, index, 2 * classes.get(MASS, index));
      }
      state.quickExcess = 0;
    }
    const anchors = classes.get(ANCHORS, truth) + 1;
    // The later half of the anchors counts most, since a young model's are often wrong.
    const window = Math.min(anchors / 2 + 1, Math.max(100, TUNE.noiseWindow * share));
    classes.set(ANCHORS, truth, anchors);
    this.#shrink(truth, 1 - 1 / window);
    this.#counts.set(truth, label, this.#counts.get(truth, label) + 1);
    classes.set(MASS, truth, classes.get(MASS, truth) + 1);
  }

  #shrink(truth: number, keep: number): void {
    const { values, stride, columns } = this.#counts;
    for (let i = truth * stride; i < truth * stride + columns; i++) values[i] = values[i] > 1e-9 ? values[i] * keep : 0;
    this.#classes.set(MASS, truth, this.#classes.get(MASS, truth) * keep);
  }
}

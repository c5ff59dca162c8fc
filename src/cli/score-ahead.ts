import type { Batch } from '../../connectors/files/index.ts';
import type { FrozenClassifier, OnlineClassifier } from '../index.ts';
import { seededRandom } from '../random.ts';
import type { AheadScore } from '../report/types.ts';
import { restoreFrozen } from '../restore.ts';
import type { ScoreSummary } from '../stream/scores.ts';
import type { Label, Predictions } from '../types.ts';

const FIRST_STRETCH = 500;
const SHORTEST_STRETCH = 2000;
/** Each stretch is this share of the rows before it, so a run of any length freezes the model only a dozen or two times. */
const GROWTH = 0.5;
const SAMPLED_IN_STRETCH = 500;
/** Labels come in runs if repeating the last one mends this share of a blind guess's mistakes, beyond any luck. */
const RUNS = { leastGain: 0.02, deviations: 4 };

/**
 * Where labels come in runs, the last few give the next one away, and test-then-train scores flatter a model that will
 * have to predict without them. This cuts the run into stretches, and scores a sample of each with the model as it
 * stood when the stretch began.
 */
export class ScoreAhead {
  /** The rows until the next stretch. */
  rowsLeft = FIRST_STRETCH;
  readonly #random = seededRandom(0);
  readonly #sums = { weight: 0, ahead: 0, immediate: 0, distance: 0 };
  #rows = 0;
  #frozen: { model: FrozenClassifier; at: number; sampled: number } | undefined;

  /** Takes at most `rowsLeft` rows. */
  add(batch: Batch, actual: readonly (Label | null)[], { classes, predicted }: Predictions): void {
    const [frozen, sums] = [this.#frozen, this.#sums];
    for (let row = 0; frozen && row < actual.length; row++) {
      if (actual[row] === null || this.#random() >= frozen.sampled) continue;
      const weight = 1 / frozen.sampled;
      const weightIfRight = (answer?: Label | null): number =>
        answer != null && String(answer) === String(actual[row]) ? weight : 0;
      sums.weight += weight;
      sums.ahead += weightIfRight(frozen.model.predict(batch.features(row)).label);
      sums.immediate += weightIfRight(classes[predicted[row]]);
      sums.distance += weight * (this.#rows + row - frozen.at);
    }
    this.#rows += actual.length;
    this.rowsLeft -= actual.length;
  }

  /** Rows that show no runs cost nothing more than this look at their scores. */
  startStretch(model: OnlineClassifier, scores: ScoreSummary): void {
    this.rowsLeft = Math.max(SHORTEST_STRETCH, Math.round(GROWTH * this.#rows));
    const sampled = Math.min(1, (SAMPLED_IN_STRETCH * this.#rows) / this.rowsLeft / Math.max(1, scores.rows));
    this.#frozen = comesInRuns(scores)
      ? { model: restoreFrozen(model.snapshot({ trainer: false })), at: this.#rows, sampled }
      : undefined;
  }

  /** Null unless the labels came in runs. */
  score(scores: ScoreSummary): AheadScore | null {
    const { weight, ahead, immediate, distance } = this.#sums;
    if (weight === 0 || !comesInRuns(scores)) return null;
    return { accuracy: ahead / weight, immediate: immediate / weight, meanDistance: Math.round(distance / weight) };
  }
}

function comesInRuns({ rows, classes, baselines }: ScoreSummary): boolean {
  const byChance = classes.reduce((sum, score) => sum + (score.rows / rows) ** 2, 0);
  const luck = RUNS.deviations * Math.sqrt((byChance * (1 - byChance)) / rows);
  return (baselines.lastLabel ?? 0) - byChance > Math.max(luck, RUNS.leastGain * (1 - byChance));
}

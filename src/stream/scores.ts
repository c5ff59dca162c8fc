import type { Label, Prediction, Predictions, ScoreKeeper } from '../types.ts';
import { ProbabilityScores } from './probability-scores.ts';
import { type ProbabilitySummary, probabilitySummary } from './probability-summary.ts';
import type { CurvePoint, RankingScores } from './ranking.ts';

/** A prediction, or only its label, which leaves out the scores that need probabilities. */
export type Answer = Label | null | (Pick<Prediction, 'label'> & Partial<Pick<Prediction, 'probabilities'>>);

export interface ClassScore extends RankingScores {
  label: Label;
  /** How many rows belonged to this class. */
  rows: number;
  /** How many rows were predicted as this class. */
  predicted: number;
  /** Null for a class that was only ever predicted. */
  recall: number | null;
  /** Null for a class that was never predicted. */
  precision: number | null;
}

/** Running totals: subtract two readings for the scores of the rows between them. */
export interface ScoreCounts {
  rows: number;
  correct: number;
  /** Rows predicted as null: by a model that had no label yet, or that abstained. */
  abstentions: number;
  majorityCorrect: number;
  lastLabelCorrect: number;
}

/** Every share is a fraction, or null while it has no rows behind it. */
export interface ScoreSummary extends ScoreCounts, ProbabilitySummary {
  /** An abstention counts as a miss. */
  accuracy: number | null;
  /** Accuracy over the rows that got an answer. */
  answeredAccuracy: number | null;
  /** The mean of the classes' recalls. */
  balancedAccuracy: number | null;
  /** The accuracy of always guessing the commonest label so far, and of repeating the last one. */
  baselines: { majority: number | null; lastLabel: number | null };
  /** In order of first appearance. */
  classes: ClassScore[];
  /** Rows whose labels came once, when there are too many to list as classes. They still count in the totals. */
  oneOffLabels: number;
  /** `confusion[actual][predicted]`, both indexed like `classes`. Abstentions are in no column. */
  confusion: number[][];
}

/** What the two baselines would answer at some moment. */
export interface BaselineGuesses {
  readonly majority: Label | null;
  readonly lastLabel: Label | null;
}

/** Classes past this many count in the totals but are not listed, so stray labels cannot fill memory. */
export const MAX_SCORED_CLASSES = 1024;
/** More classes of one row than this are junk, such as ids in the label's place. */
const MOST_ONE_OFFS_LISTED = 20;

interface Tally {
  readonly label: Label;
  readonly text: string;
  /** -1 for a class that is not listed. */
  index: number;
  rows: number;
  predicted: number;
  given: number;
  predictedAs: number[];
}

/**
 * Test-then-train scores (Gama, Sebastião and Rodrigues, 2013): add each prediction that was made before its label
 * was learned. Labels with the same text are one class.
 */
export class Scores {
  /** Keyed by each class's text and by each other spelling met, which saves turning numbers into text. */
  readonly #byLabel = new Map<Label, Tally>();
  #tallies: Tally[] = [];
  #forgottenRows = 0;
  /** Rows to let pass before looking for room again. */
  #patience = 0;
  readonly #counts: ScoreCounts = { rows: 0, correct: 0, abstentions: 0, majorityCorrect: 0, lastLabelCorrect: 0 };
  readonly #probabilities = new ProbabilityScores();
  #keepers: ScoreKeeper[] = [this.#probabilities];
  #majority: Tally | null = null;
  #last: Tally | null = null;

  /**
   * Scores `predicted` against `actual`. When the model was taught something else (a noisy label, or null for none),
   * pass that as `given`: the baselines then know only what the model knew.
   */
  add(actual: Label, predicted: Answer, given: Label | null = actual): void {
    this.#makeRoom();
    const tally = this.#tallyOf(actual);
    this.#score(tally, this.#takeAnswer(actual, predicted), this.#majority, this.#last);
    this.#teachBaselines(given === actual ? tally : this.#tallyOrNull(given));
  }

  /** Scores the result of `learnMany` or `predictMany`, as `add` would row by row. A null `actual` is not scored. */
  addMany(
    actual: ArrayLike<Label | null>,
    { classes, predicted, probabilities }: Pick<Predictions, 'classes' | 'predicted'> & Partial<Predictions>,
    given: ArrayLike<Label | null> = actual,
  ): void {
    if (actual.length !== predicted.length || given.length !== predicted.length) {
      throw new RangeError(
        `got ${actual.length} actual and ${given.length} given labels for ${predicted.length} predictions`,
      );
    }
    if (probabilities)
      for (const keeper of this.#keepers) keeper.addMany(actual, { classes, predicted, probabilities });
    // Filled on first use, so that a class which these rows never mention stays out of the scores.
    const answers: (Tally | undefined)[] = classes.map(() => undefined);
    for (let row = 0; row < predicted.length; row++) {
      if (this.#makeRoom()) answers.fill(undefined);
      const tally = this.#tallyOrNull(actual[row]);
      if (tally !== null) {
        const index = predicted[row];
        const answer = index < 0 ? null : (answers[index] ??= this.#tallyOf(classes[index]));
        this.#score(tally, answer, this.#majority, this.#last);
      }
      this.#teachBaselines(given[row] === actual[row] ? tally : this.#tallyOrNull(given[row]));
    }
  }

  /** Keep this beside a prediction whose label will come late, for `addLate`. */
  guesses(): BaselineGuesses {
    return { majority: this.#majority?.label ?? null, lastLabel: this.#last?.label ?? null };
  }

  /** Scores an earlier prediction. The baselines answer as they would have then, without the labels that came since. */
  addLate(actual: Label, predicted: Answer, then: BaselineGuesses): void {
    this.#makeRoom();
    const tally = this.#tallyOf(actual);
    const answer = this.#takeAnswer(actual, predicted);
    this.#score(tally, answer, this.#tallyOrNull(then.majority), this.#tallyOrNull(then.lastLabel));
    this.#teachBaselines(tally);
  }

  /** The totals alone, cheap enough to read as often as wanted. */
  counts(): ScoreCounts {
    return { ...this.#counts };
  }

  summary(): ScoreSummary {
    const { rows, correct, abstentions, majorityCorrect, lastLabelCorrect } = this.#counts;
    const met = this.#tallies.filter((tally) => tally.rows + tally.predicted > 0);
    const oneOffs = met.filter((tally) => isOneOff(tally) && tally.rows > 0).length + this.#forgottenRows;
    const isFlooded = oneOffs > MOST_ONE_OFFS_LISTED;
    const scored = isFlooded ? met.filter((tally) => !isOneOff(tally)) : met;
    const classes = scored.map(({ label, index, rows, predicted, predictedAs }) => {
      const hits = predictedAs[index] ?? 0;
      const shares = { recall: share(hits, rows), precision: share(hits, predicted) };
      return { label, rows, predicted, ...shares, ...this.#probabilities.rankingOf(label) };
    });
    const recalls = classes.flatMap(({ recall }) => recall ?? []);
    const recallSum = recalls.reduce((sum, recall) => sum + recall, 0);
    return {
      ...this.#counts,
      accuracy: share(correct, rows),
      answeredAccuracy: share(correct, rows - abstentions),
      balancedAccuracy: share(recallSum, recalls.length),
      baselines: { majority: share(majorityCorrect, rows), lastLabel: share(lastLabelCorrect, rows) },
      ...probabilitySummary(classes, this.#probabilities.logLoss),
      classes,
      oneOffLabels: isFlooded ? oneOffs : 0,
      confusion: scored.map(({ predictedAs }) => scored.map(({ index }) => predictedAs[index] ?? 0)),
    };
  }

  /** What each threshold on a class's probability would flag, from the highest to the lowest. */
  curve(label: Label): CurvePoint[] {
    return this.#probabilities.curveOf(label);
  }

  /** Passes on each later row that has probabilities. Returns a function that stops it. */
  scoreInto(keeper: ScoreKeeper): () => void {
    this.#keepers.push(keeper);
    return () => {
      this.#keepers = this.#keepers.filter((other) => other !== keeper);
    };
  }

  /** Scores the answer's probabilities, if it has any, and gives its class. */
  #takeAnswer(actual: Label, answer: Answer): Tally | null {
    if (typeof answer !== 'object' || answer === null) return this.#tallyOrNull(answer);
    const { label, probabilities } = answer;
    if (probabilities) for (const keeper of this.#keepers) keeper.add(actual, { label, probabilities });
    return this.#tallyOrNull(label);
  }

  #score(actual: Tally, answer: Tally | null, majority: Tally | null, last: Tally | null): void {
    const counts = this.#counts;
    counts.rows++;
    actual.rows++;
    counts.majorityCorrect += hit(actual, majority);
    counts.lastLabelCorrect += hit(actual, last);
    counts.correct += hit(actual, answer);
    if (answer === null) {
      counts.abstentions++;
    } else if (answer.index >= 0) {
      answer.predicted++;
      actual.predictedAs[answer.index] = (actual.predictedAs[answer.index] ?? 0) + 1;
    }
  }

  #teachBaselines(given: Tally | null): void {
    if (given === null) return;
    given.given++;
    if (this.#majority === null || given.given > this.#majority.given) this.#majority = given;
    this.#last = given;
  }

  /** Forgets the one-off labels when the table is full, so that a real class can still be listed. Renumbers the rest. */
  #makeRoom(): boolean {
    if (this.#tallies.length < MAX_SCORED_CLASSES || this.#patience-- > 0) return false;
    const kept = this.#tallies.filter((tally) => !isOneOff(tally));
    for (const tally of kept) tally.predictedAs = kept.map(({ index }) => tally.predictedAs[index] ?? 0);
    for (const tally of this.#tallies.filter(isOneOff)) {
      this.#forgottenRows += tally.rows;
      tally.index = -1;
    }
    for (const [label, { index }] of this.#byLabel) if (index < 0) this.#byLabel.delete(label);
    for (const [index, tally] of kept.entries()) tally.index = index;
    this.#tallies = kept;
    // This takes the square of the classes kept, and frees little when they are many.
    this.#patience = kept.length > MAX_SCORED_CLASSES / 2 ? kept.length ** 2 / 16 : 0;
    return true;
  }

  #tallyOrNull(label: Label | null | undefined): Tally | null {
    return label == null ? null : this.#tallyOf(label);
  }

  #tallyOf(label: Label): Tally {
    return this.#byLabel.get(label) ?? this.#meet(label);
  }

  #meet(label: Label): Tally {
    const text = String(label);
    let tally = this.#byLabel.get(text);
    if (tally === undefined) {
      const index = this.#tallies.length < MAX_SCORED_CLASSES ? this.#tallies.length : -1;
      tally = { label, text, index, rows: 0, predicted: 0, given: 0, predictedAs: [] };
      if (index < 0) return tally;
      this.#tallies.push(tally);
      this.#byLabel.set(text, tally);
    }
    this.#byLabel.set(label, tally);
    return tally;
  }
}

function isOneOff({ rows, given }: Tally): boolean {
  return rows <= 1 && given <= 1;
}

function hit(actual: Tally, guess: Tally | null): number {
  // A class that is not listed, or was forgotten, gets a new tally, so only its text identifies it.
  return Number(
    actual === guess || (guess !== null && (actual.index < 0 || guess.index < 0) && actual.text === guess.text),
  );
}

function share(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

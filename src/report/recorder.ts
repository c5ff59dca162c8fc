import { type ScoreCounts, Scores } from '../stream/scores.ts';
import type { Label, LearnManyResult } from '../types.ts';

/** A stretch of the run. A share is null if none of its rows was scored. */
export interface Stretch {
  /** How many examples had been learned when it ended. */
  examples: number;
  accuracy: number | null;
  majority: number | null;
  lastLabel: number | null;
  /** The mean probability that a label was wrong. */
  noiseRate: number;
  /** For most of it, the evidence allowed accuracy to be corrected for that noise. */
  isNoiseEven: boolean;
}

export interface CalibrationBin {
  rows: number;
  confidence: number;
  accuracy: number;
}

export interface Recording {
  timeline: Stretch[];
  calibration: CalibrationBin[];
  /** The mean probability that a label was wrong, over the whole run. */
  noiseRate: number;
}

/** Running totals at one moment. */
interface Mark extends ScoreCounts {
  examples: number;
  suspicion: number;
  underEvenNoise: number;
}

const MOST_MARKS = 240;
const FIRST_STRIDE = 25;
const BINS = 20;

/** Follows a test-then-train run of any length in fixed memory, by keeping ever fewer of its running totals. */
export class Recorder {
  /** Whether the model finds its wrong labels evenly spread. It holds for the rows that are added next. */
  isNoiseEven = false;
  readonly #scores = new Scores();
  readonly #bins = Array.from({ length: BINS }, () => ({ rows: 0, confidence: 0, correct: 0 }));
  #examples = 0;
  #suspicion = 0;
  #underEvenNoise = 0;
  #stride = FIRST_STRIDE;
  #marks: Mark[] = [this.#mark()];

  /** Takes what `Scores.addMany` takes: the labels to score against, the model's result and the labels it was given. */
  addMany(actual: ArrayLike<Label | null>, result: LearnManyResult, given: ArrayLike<Label | null> = actual): void {
    for (let row = 0; row < actual.length; row++) {
      const predicted = result.classes[result.predicted[row]] ?? null;
      this.add(
        actual[row],
        { label: predicted, confidence: result.confidence[row] },
        given[row],
        result.suspicion[row],
      );
    }
  }

  add(
    actual: Label | null,
    prediction: { label: Label | null; confidence: number },
    given: Label | null,
    suspicion: number,
  ): void {
    if (actual !== null) {
      this.#scores.add(actual, prediction.label, given);
      if (prediction.label !== null) {
        const bin = this.#bins[Math.min(BINS - 1, Math.floor(prediction.confidence * BINS))];
        bin.rows++;
        bin.confidence += prediction.confidence;
        bin.correct += Number(String(prediction.label) === String(actual));
      }
    }
    if (given === null) return;
    this.#suspicion += suspicion;
    this.#underEvenNoise += Number(this.isNoiseEven);
    if (++this.#examples % this.#stride !== 0) return;
    if (this.#marks.push(this.#mark()) > MOST_MARKS) {
      this.#marks = this.#marks.filter((_, at) => at % 2 === 0);
      this.#stride *= 2;
    }
  }

  recording(): Recording {
    // Short stretches swing wildly, so a short run gets fewer of them, and a short last one joins the one before.
    const span = this.#stride * Math.max(1, Math.round((2 * Math.sqrt(this.#examples)) / this.#stride));
    const marks = this.#marks.filter(({ examples }) => examples % span === 0);
    if (marks.length > 1 && this.#examples % span < span / 2) marks.pop();
    if (this.#examples > 0) marks.push(this.#mark());
    return {
      timeline: marks.slice(1).map((mark, at) => between(marks[at], mark)),
      calibration: this.#bins
        .filter(({ rows }) => rows > 0)
        .map(({ rows, confidence, correct }) => ({ rows, confidence: confidence / rows, accuracy: correct / rows })),
      noiseRate: this.#suspicion / Math.max(1, this.#examples),
    };
  }

  #mark(): Mark {
    return {
      ...this.#scores.counts(),
      examples: this.#examples,
      suspicion: this.#suspicion,
      underEvenNoise: this.#underEvenNoise,
    };
  }
}

function between(start: Mark, end: Mark): Stretch {
  const rows = end.rows - start.rows;
  const share = (count: keyof ScoreCounts): number | null => (rows > 0 ? (end[count] - start[count]) / rows : null);
  return {
    examples: end.examples,
    accuracy: share('correct'),
    majority: share('majorityCorrect'),
    lastLabel: share('lastLabelCorrect'),
    noiseRate: (end.suspicion - start.suspicion) / (end.examples - start.examples),
    isNoiseEven: 2 * (end.underEvenNoise - start.underEvenNoise) > end.examples - start.examples,
  };
}

import type { Label } from '../types.ts';

/** Counts since the model was made or restored in this process. Snapshots do not hold them. */
export interface ModelTotals {
  /** Answers given by `predict` and `learn`, and those of them that were null. */
  predictions: number;
  abstentions: number;
  labels: number;
  /** Calls refused with an `InputError`. */
  rejects: number;
  /** Labels more likely wrong than right. */
  suspects: number;
  drifts: number;
  /** Labels that met a prediction, and how many of them the model and each baseline got right. */
  scored: number;
  correct: number;
  majorityCorrect: number;
  repeatCorrect: number;
  /** `counts[i]` is the number of answers whose confidence is at most `bounds[i]` and above the bound before. */
  confidence: { bounds: number[]; counts: number[]; sum: number };
  /** `labelled` counts the class's scored labels, so that `correct / labelled` is its recall. */
  classes: { label: Label; predicted: number; labelled: number; correct: number }[];
}

const BUCKETS = 10;

export class Totals {
  rejects = 0;
  drifts = 0;
  #abstentions = 0;
  #labels = 0;
  #suspects = 0;
  #majorityCorrect = 0;
  #repeatCorrect = 0;
  #majority = 0;
  #lastLabel = -1;
  /** The confidence histogram, then its sum. */
  readonly #confidence = new Float64Array(BUCKETS + 1);
  readonly #classes: { predicted: number; labelled: number; correct: number }[] = [];

  resize(classes: number): void {
    while (this.#classes.length < classes) this.#classes.push({ predicted: 0, labelled: 0, correct: 0 });
  }

  countPrediction(predicted: number, confidence: number): void {
    if (predicted < 0) {
      this.#abstentions++;
      return;
    }
    this.#classes[predicted].predicted++;
    this.#confidence[Math.max(0, Math.ceil(confidence * BUCKETS) - 1)]++;
    this.#confidence[BUCKETS] += confidence;
  }

  countLabel(label: number, predicted: number, suspicion: number): void {
    this.#labels++;
    this.#suspects += Number(suspicion > 0.5);
    if (predicted >= 0) {
      const counts = this.#classes[label];
      counts.correct += Number(label === predicted);
      this.#majorityCorrect += Number(label === this.#majority);
      this.#repeatCorrect += Number(label === this.#lastLabel);
      if (++counts.labelled > this.#classes[this.#majority].labelled) this.#majority = label;
    }
    this.#lastLabel = label;
  }

  read(labels: readonly Label[]): ModelTotals {
    const total = (key: 'predicted' | 'labelled' | 'correct'): number =>
      this.#classes.reduce((sum, counts) => sum + counts[key], 0);
    const counts = Array.from(this.#confidence.subarray(0, BUCKETS));
    return {
      predictions: total('predicted') + this.#abstentions,
      abstentions: this.#abstentions,
      labels: this.#labels,
      rejects: this.rejects,
      suspects: this.#suspects,
      drifts: this.drifts,
      scored: total('labelled'),
      correct: total('correct'),
      majorityCorrect: this.#majorityCorrect,
      repeatCorrect: this.#repeatCorrect,
      confidence: { bounds: counts.map((_, i) => (i + 1) / BUCKETS), counts, sum: this.#confidence[BUCKETS] },
      classes: labels.map((label, i) => ({ label, ...this.#classes[i] })),
    };
  }
}

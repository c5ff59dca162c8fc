import type { Label, Prediction } from '../types.ts';

/** What a model made of a row before it learned it. */
export interface Judged {
  /** Null or absent for a row that has none. */
  label?: Label | null;
  prediction: Pick<Prediction, 'probabilities'>;
  suspicion?: number | null;
}

/** How much the model stands to gain from having a row checked. Only the order of the values means anything. */
export function reviewWorth({ prediction }: Judged): number {
  const probabilities = Object.values(prediction.probabilities);
  return worthAt(probabilities, 0, probabilities.length);
}

/** The same for a row of `learnMany`'s probabilities. */
export function worthAt(probabilities: ArrayLike<number>, from: number, classes: number): number {
  let [first, second] = [0, 0];
  for (let at = from; at < from + classes; at++) {
    second = Math.max(second, Math.min(first, probabilities[at]));
    first = Math.max(first, probabilities[at]);
  }
  return second - first;
}

import type { Label, Prediction } from '../types.ts';

/** What a model made of a row before it learned it. */
export interface Judged {
  /** Null or absent for a row that has none. */
  label?: Label | null;
  prediction: Pick<Prediction, 'probabilities'>;
}

/**
 * How much the model stands to gain from having a row checked: most where it is torn between the given label and the
 * likeliest other class. A label that it plainly rejects is already doing little harm. Only the order of the values
 * means anything.
 */
export function reviewWorth({ label, prediction: { probabilities } }: Judged): number {
  const given = label == null ? -1 : Object.keys(probabilities).indexOf(String(label));
  return worthOf(Object.values(probabilities), given);
}

/** `given` is the label's place among the probabilities. With -1, the likeliest class stands in for it. */
export function worthOf(probabilities: ArrayLike<number>, given: number): number {
  // A model that knows fewer than two classes is torn between nothing.
  if (probabilities.length < 2) return -1;
  let [first, second] = [0, 0];
  for (let at = 0; at < probabilities.length; at++) {
    if (at === given) continue;
    second = Math.max(second, Math.min(first, probabilities[at]));
    first = Math.max(first, probabilities[at]);
  }
  return -Math.abs(first - (given < 0 ? second : probabilities[given]));
}

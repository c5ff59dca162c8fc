import { OnlineClassifier } from './learner/online-classifier.ts';
import type { Predictor } from './types.ts';

/** The model that a snapshot holds, for predicting. */
export function restoreModel(snapshot: Uint8Array): Predictor {
  return OnlineClassifier.restore(snapshot);
}

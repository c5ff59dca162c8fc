import { BATCH_KIND, FittedModel, type SavedModel } from './batch/fitted-model.ts';
import { OnlineClassifier } from './learner/online-classifier.ts';
import { decodeSnapshot } from './snapshot/format.ts';
import type { Predictor } from './types.ts';

/** The online or batch model that a snapshot holds, for predicting. */
export function restoreModel(snapshot: Uint8Array): Predictor {
  const { kind, state } = decodeSnapshot(snapshot);
  return kind === BATCH_KIND ? new FittedModel(state as SavedModel) : OnlineClassifier.restore(snapshot);
}

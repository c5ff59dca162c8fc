import type { LearnResult, OnlineClassifier } from '../../../src/index.ts';
import type { GivenLabel } from '../../../src/stream/join-types.ts';
import { featuresOf } from '../stored/event-text.ts';
import type { ParcelItem } from '../stored/parcels.ts';
import { causeOf } from './dead-letters.ts';

/** The one way in which an example is learned, so that a replay gives the same model. */
export function teach(model: OnlineClassifier, { event, given }: ParcelItem): LearnResult {
  const { label, weight, trusted, source, auditOf } = given as GivenLabel;
  return model.learn(featuresOf(event), label, { weight, trusted, source, auditOf, late: true });
}

/** What the model refuses was a dead letter the first time. */
export function teachAgain(model: OnlineClassifier, item: ParcelItem): void {
  try {
    teach(model, item);
  } catch (error) {
    causeOf(error);
  }
}

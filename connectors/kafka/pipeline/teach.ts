import type { LearnResult, OnlineClassifier } from '../../../src/index.ts';
import { featuresOf } from '../stored/event-text.ts';
import type { ParcelItem } from '../stored/parcels.ts';
import type { SentLabel } from '../stored/sent-label.ts';
import { causeOf } from './dead-letters.ts';

/** The one way in which an example is learned, so that a replay gives the same model. */
export function teach(model: OnlineClassifier, { event, given, predicted }: ParcelItem): LearnResult {
  const { label, weight, trusted, source, auditOf, answered: stated } = given as SentLabel;
  // The model may have learned an audited row since, so the audit judges the answer that was served.
  const answered = auditOf === undefined ? undefined : (stated ?? predicted ?? undefined);
  return model.learn(featuresOf(event), label, { weight, trusted, source, auditOf, answered, late: true });
}

/** What the model refuses was a dead letter the first time. */
export function teachAgain(model: OnlineClassifier, item: ParcelItem): void {
  try {
    teach(model, item);
  } catch (error) {
    causeOf(error);
  }
}

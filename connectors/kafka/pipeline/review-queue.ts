import type { Label, LearnResult } from '../../../src/index.ts';
import { type ReviewOptions, ReviewPicker, type ReviewState, reviewWorth } from '../../../src/stream/index.ts';
import type { GivenLabel } from '../../../src/stream/join-types.ts';
import type { OutgoingRecord } from '../client/types.ts';
import { featuresOf } from '../stored/event-text.ts';
import type { ParcelItem } from '../stored/parcels.ts';

/** The field by which a checked record is known when it comes back as a label. */
export const REVIEW_FIELD = 'hrvflReview';

/** Larger events are queued without their features. One must fit a record, and all of them a checkpoint. */
const MOST_EVENT_LENGTH = 200_000;
const MOST_LENGTH_IN_ALL = 50_000_000;

/** What the model made of a label, and where that came from. */
export interface Doubt {
  suggested: Label | null;
  suspicion: number;
  topic: string;
  partition: number;
  offset: number;
}

interface Candidate extends Pick<GivenLabel, 'label' | 'source'> {
  /** What the model said of the row before it learned it, which is what an audit must score. */
  answered: Label | undefined;
  id: ParcelItem['id'];
  event: string | undefined;
  doubt: Doubt;
}

export type QueueState = ReviewState<Candidate>;

/** Picks the examples most worth checking, as records that are labels once their `label` is filled in. */
export class ReviewQueue {
  readonly #picker: ReviewPicker<Candidate>;
  readonly #longestEvent: number;

  constructor(options: ReviewOptions & { budget: number }, state: QueueState | null) {
    this.#picker = new ReviewPicker(options, state ?? undefined);
    this.#longestEvent = Math.min(MOST_EVENT_LENGTH, MOST_LENGTH_IN_ALL / options.budget);
  }

  /** Gives the round's records if this example ends it. */
  offer({ id, given, predicted, event }: ParcelItem, result: LearnResult, doubt: () => Doubt): OutgoingRecord[] {
    const { label, source, trusted, auditOf } = given as GivenLabel;
    if (trusted || auditOf !== undefined) return [];
    const picks = this.#picker.offer(reviewWorth({ label, ...result }), () => ({
      id,
      label,
      source,
      answered: predicted ?? result.prediction.label ?? undefined,
      // A copy, since the text is a slice that would keep its whole parcel alive.
      event: event.length > this.#longestEvent ? undefined : structuredClone(event),
      doubt: doubt(),
    }));
    return picks.map(({ item, audit }) => recordOf(item, audit));
  }

  state(): QueueState {
    return this.#picker.state();
  }
}

/** The label is null, so that a record which comes back unanswered is never learned as a checked one. */
function recordOf({ id, label, source, answered, event, doubt }: Candidate, isAudit: boolean): OutgoingRecord {
  const row = {
    id,
    label: null,
    givenLabel: label,
    trusted: true,
    ...(isAudit && { auditOf: label, answered, source }),
    features: event && featuresOf(event),
    [REVIEW_FIELD]: doubt,
  };
  return { key: id === null ? null : String(id), value: JSON.stringify(row) };
}

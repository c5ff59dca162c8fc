import { concatWith, defer, mergeMap, type OperatorFunction } from 'rxjs';
import { copyEvent } from '../stream/copy.ts';
import { type ReviewPick, ReviewPicker } from '../stream/review.ts';
import { type ReviewOptions, resolveReviewOptions } from '../stream/review-options.ts';
import { reviewWorth } from '../stream/review-worth.ts';
import type { Prediction } from '../types.ts';
import type { Rejection, StreamEvent, ToReview } from './events.ts';
import { extend } from './extend.ts';
import { givenLabel } from './given-label.ts';

type Judged = StreamEvent & { prediction: Prediction; correction?: boolean };

/**
 * Emits the events that people should check: `budget` out of every `outOf`, best first, as each round ends, and the
 * last round's share on completion. Give one its checked `label` and pass it to `learnOnline`.
 *
 * ```ts
 * events$.pipe(learnOnline(model), pickForReview({ budget: 50, outOf: 10_000 })).subscribe(queue);
 * ```
 *
 * Each subscriber has its own rounds. An error or unsubscribing drops the round that is under way.
 */
export function pickForReview<E extends Judged | Rejection>(
  options: ReviewOptions = {},
): OperatorFunction<E, ToReview<E>> {
  const resolved = resolveReviewOptions(options);
  const toReview = (picks: readonly ReviewPick<Judged>[]): ToReview<E>[] => picks.map(asQuestion) as ToReview<E>[];
  return (events$) =>
    defer(() => {
      const picker = new ReviewPicker<Judged>(resolved);
      return events$.pipe(
        mergeMap((event) =>
          isCandidate(event) ? toReview(picker.offer(reviewWorth(event), () => copyEvent(event))) : [],
        ),
        concatWith(defer(() => toReview(picker.endRound()))),
      );
    });
}

/** A join's correction is of an event that has had its chance. */
function isCandidate(event: Judged | Rejection): event is Judged {
  if (event.prediction === undefined) throw new TypeError('pickForReview must come after learnOnline or classify');
  return event.prediction !== null && !event.trusted && event.auditOf == null && !event.correction;
}

/** With no label, one that comes back unanswered teaches nothing. */
function asQuestion({ item, audit }: ReviewPick<Judged>): object {
  const { label, source } = givenLabel(item);
  const question = { label: null, givenLabel: label ?? null, trusted: true, auditOf: undefined };
  if (audit && label !== undefined)
    return extend(item, { ...question, auditOf: label, answered: item.prediction.label });
  // Only a fair sample can show how often a source errs.
  return extend(item, source === undefined ? question : { ...question, source: undefined });
}

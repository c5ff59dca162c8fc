import { aSeed, numberIn, wholeNumberIn } from '../options/checks.ts';
import { type OptionTable, resolveTable } from '../options/table.ts';

export interface ReviewOptions {
  /** How many rows to pick in a round, the audit's included. */
  budget?: number;
  /** How many rows make a round. Without it, a round lasts until it is ended. */
  outOf?: number;
  /** The share of the budget that is picked at random. */
  auditShare?: number;
  seed?: number;
}

export type ResolvedReview = ReviewOptions & Required<Omit<ReviewOptions, 'outOf'>>;

export const REVIEW_OPTIONS = {
  budget: {
    check: wholeNumberIn(1, 100_000),
    default: 200,
    flag: '--budget <rows>',
    help: 'how many rows to pick for review',
  },
  outOf: { check: wholeNumberIn(1) },
  auditShare: {
    check: numberIn(0, 1),
    default: 0.2,
    flag: '--audit-share <share>',
    help: 'the share of them that is picked at random, to measure the noise rate and the accuracy',
  },
  seed: { check: aSeed, default: 0 },
} satisfies OptionTable<ReviewOptions>;

export function resolveReviewOptions(options: ReviewOptions): ResolvedReview {
  const resolved = resolveTable<ResolvedReview>(REVIEW_OPTIONS, options);
  const { budget, outOf = Infinity } = resolved;
  if (budget > outOf) throw new RangeError(`a budget of ${budget} rows cannot be picked out of ${outOf}`);
  return resolved;
}

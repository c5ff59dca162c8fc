export type { DelayStats } from './delays.ts';
export * from './generators/index.ts';
export { LabelJoin } from './join.ts';
export type * from './join-types.ts';
export { MAX_RANKED_CLASSES, type ProbabilityStats } from './probability-scores.ts';
export type { ProbabilitySummary } from './probability-summary.ts';
export type { CurvePoint, RankingScores } from './ranking.ts';
export { rejectedEvents } from './rejections.ts';
export { type ReviewPick, ReviewPicker, type ReviewState } from './review.ts';
export type { ReviewOptions } from './review-options.ts';
export { reviewWorth } from './review-worth.ts';
export {
  type Answer,
  type BaselineGuesses,
  type ClassScore,
  MAX_SCORED_CLASSES,
  type ScoreCounts,
  type ScoreSummary,
  Scores,
} from './scores.ts';

export type { DelayStats } from './delays.ts';
export * from './generators/index.ts';
export { LabelJoin } from './join.ts';
export type * from './join-types.ts';
export { rejectedEvents } from './rejections.ts';
export {
  type BaselineGuesses,
  type ClassScore,
  MAX_SCORED_CLASSES,
  type ScoreCounts,
  type ScoreSummary,
  Scores,
} from './scores.ts';

import type { JoinCounts, ProbabilityStats, ScoreCounts } from '../../src/stream/index.ts';
import type { InputHealth, ModelStats } from '../../src/types.ts';

/** `counts[i]` values fell above `bounds[i - 1]` and at or below `bounds[i]`; the last count is of those above all. */
export interface Histogram {
  bounds: readonly number[];
  counts: number[];
  sum: number;
}

/** Counts keyed by a label's text. */
export type ClassCounts = Record<string, number>;

/**
 * What this process has committed since it started. Nothing here falls on a restore or a rebalance, and the totals of
 * all workers add up to the application's.
 */
export interface PipelineTotals {
  /** Events that got a prediction. */
  events: number;
  /** Labels read, both on events and from the labels topic. */
  labels: number;
  /** Examples learned, and of those the ones sent to the suspects topic. */
  learned: number;
  suspects: number;
  drifts: number;
  /** Rows sent to the review queue. */
  reviews: number;
  /** Rollbacks and other changes made to the model. */
  changes: number;
  /** Written to the model and history topics. */
  publishedBytes: number;
  deadLetters: number;
  commits: number;
  /** How often a task started from the state in Kafka. */
  restores: number;
  /** How long brokers' quotas have held this worker's connections back, in all. */
  throttledSeconds: number;
  predicted: ClassCounts;
  /** Predictions whose label was null. */
  abstentions: number;
  confidence: Histogram;
  /** Seconds from an event's timestamp to the commit of its prediction. */
  latency: Histogram;
  /** The predictions as they were served, against the labels as given. A class's recall is `hits / labelled`. */
  scores: ScoreCounts & { labelled: ClassCounts; hits: ClassCounts };
  /** Of the probabilities served for the examples learned: the mean is `sum / count`. */
  logLoss: ProbabilityStats['logLoss'];
  /** The label join's counters, and its delays in seconds. All zero without a labels topic. */
  join: JoinCounts & { delay: Histogram };
}

export interface PartitionLag {
  topic: string;
  partition: number;
  /** Offsets between the last commit and the end of the partition. */
  lag: number;
}

export interface PipelineStats extends PipelineTotals {
  /** This worker's share of the work: the event partitions that it scores, and whether it joins and learns. */
  roles: { partitions: number[]; joiner: boolean; learner: boolean };
  /** One entry for each partition that this worker reads: events, labels and the app's own queues. */
  lag: PartitionLag[];
  /** What this worker's join tasks hold; null if it has none. */
  pending: { events: number; labels: number } | null;
  /**
   * Their bytes on disk, the share of recent events that they had room for, and whether labels wait for their events to
   * mature. Null if it has none.
   */
  joinRoom: { bytes: number; keptShare: number; holdsLabels: boolean } | null;
  /** The model that this worker predicts with, and when it last changed (milliseconds since 1970). Null before one. */
  served: { version: number; publishedAt: number } | null;
  /** The live model as last committed; null unless this worker is the learner. */
  learner: ModelStats | null;
  /** How the events that this worker has lately scored compare with what the model learned from. */
  inputs: InputHealth[];
  /** The app scores its labels, and learns none. */
  isFrozen: boolean;
  /** As in `health()`. */
  ready: boolean;
  /** This worker's tasks that keep failing, wait on a hook, or have long made no progress. */
  stuck: { task: string; cause: string }[];
  /** Each class's recent AUC and average precision; empty unless this worker is the learner. */
  rankings: ProbabilityStats['rankings'];
}

export interface PipelineHealth {
  /** False once the pipeline has failed or stopped. A broker outage alone leaves it true: a restart would not help. */
  healthy: boolean;
  /** The worker is in its group, has a model, and all of its tasks are running and none is stuck. */
  ready: boolean;
}

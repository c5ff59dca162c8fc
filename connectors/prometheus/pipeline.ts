import type { PipelineStats } from '../kafka/stats.ts';
import { ClassNames } from './class-names.ts';
import { addSource, type MetricsOptions, type Sample } from './collector.ts';
import { estimateSamples, inputSamples } from './estimates.ts';
import { hitSamples, joinSamples, labelled, probabilitySamples, unlabelled } from './samples.ts';

export interface MeasuredPipeline {
  stats(): PipelineStats;
}

/**
 * Reports on one worker of `runPipeline`, its model and join included. Only committed work is counted, and a gauge
 * comes only from the worker that holds its role. Returns the function that removes it from the registry.
 */
export function registerPipelineMetrics(pipeline: MeasuredPipeline, options: MetricsOptions = {}): () => void {
  if (typeof pipeline?.stats !== 'function') {
    throw new TypeError('registerPipelineMetrics needs the pipeline that runPipeline resolves to');
  }
  const names = new ClassNames();

  function read(): Sample[] {
    names.forgetAbsent();
    const stats = pipeline.stats();
    const { scores, roles, served } = stats;
    return [
      ...unlabelled({
        hrvfl_events_total: stats.events,
        hrvfl_abstentions_total: stats.abstentions,
        hrvfl_confidence: stats.confidence,
        hrvfl_labels_total: stats.labels,
        hrvfl_learned_total: stats.learned,
        hrvfl_rejects_total: stats.deadLetters,
        hrvfl_suspects_total: stats.suspects,
        hrvfl_drifts_total: stats.drifts,
        hrvfl_scored_total: scores.rows,
        hrvfl_kafka_latency_seconds: stats.latency,
        hrvfl_kafka_commits_total: stats.commits,
        hrvfl_kafka_restores_total: stats.restores,
        hrvfl_kafka_reviews_total: stats.reviews,
        hrvfl_kafka_changes_total: stats.changes,
        hrvfl_kafka_published_bytes_total: stats.publishedBytes,
        hrvfl_kafka_frozen: Number(stats.isFrozen),
        hrvfl_kafka_ready: Number(stats.ready),
        hrvfl_kafka_stuck_tasks: stats.stuck.length,
        hrvfl_kafka_throttled_seconds_total: stats.throttledSeconds,
        ...(served && {
          hrvfl_model_examples: served.version,
          // The learner's clock may be ahead of this one.
          hrvfl_model_age_seconds: Math.max(0, Date.now() - served.publishedAt) / 1000,
        }),
      }),
      ...hitSamples('hrvfl_correct_total', scores),
      ...names.counts('hrvfl_predictions_total', Object.entries(stats.predicted)),
      ...names.counts('hrvfl_class_scored_total', Object.entries(scores.labelled)),
      ...names.counts('hrvfl_class_correct_total', Object.entries(scores.hits)),
      ...probabilitySamples('hrvfl', stats, names),
      ...(stats.learner ? estimateSamples(stats.learner, names) : []),
      ...inputSamples(stats.inputs),
      ...joinSamples(stats.join, stats.join.delay, stats.pending, stats.joinRoom),
      ...(stats.joinRoom ? unlabelled({ hrvfl_join_holds_labels: Number(stats.joinRoom.holdsLabels) }) : []),
      ...labelled('hrvfl_kafka_tasks', 'role', {
        scorer: roles.partitions.length,
        joiner: Number(roles.joiner),
        learner: Number(roles.learner),
      }),
      ...stats.lag.map(
        ({ topic, partition, lag }): Sample => ({
          metric: 'hrvfl_kafka_lag_records',
          labels: { topic, partition: String(partition) },
          value: lag,
        }),
      ),
    ];
  }
  return addSource({ parts: ['model', 'join', 'pipeline'], read }, options);
}

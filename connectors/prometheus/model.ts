import type { ModelTotals } from '../../src/learner/totals.ts';
import { ProbabilityScores } from '../../src/stream/probability-scores.ts';
import type { InputHealth, ModelStats, ScoreKeeper } from '../../src/types.ts';
import type { MetricName } from './catalogue.ts';
import { ClassNames } from './class-names.ts';
import { addSource, type MetricsOptions, type Sample } from './collector.ts';
import { estimateSamples, inputSamples } from './estimates.ts';
import { hitSamples, probabilitySamples, unlabelled } from './samples.ts';

export interface MeasuredModel {
  totals(): ModelTotals;
  /** A model that cannot learn has none. */
  stats?(): ModelStats;
  inputHealth?(): InputHealth[];
  scoreInto?(keeper: ScoreKeeper): () => void;
  readonly version?: number;
  /** A follower's: the milliseconds since its model was published, and whether it can reach Kafka. */
  readonly age?: number;
  readonly isCurrent?: boolean;
}

/**
 * Reports on an `OnlineClassifier`, however it is fed, on a frozen one, or on what `followModel` gives. Returns the
 * function that removes it from the registry.
 */
export function registerMetrics(model: MeasuredModel, options: MetricsOptions = {}): () => void {
  if (typeof model?.totals !== 'function') {
    throw new TypeError(
      'registerMetrics needs an OnlineClassifier; see registerJoinMetrics and registerPipelineMetrics',
    );
  }
  const names = new ClassNames();
  const probabilities = ProbabilityScores.recent();
  // Reading a clock on every `learn` would cost more than it is worth, so a change is dated by the scrape that sees it.
  let changed = { examples: model.version ?? model.stats?.().examples ?? 0, at: performance.now() };

  function read(): Sample[] {
    names.forgetAbsent();
    const [stats, totals, now] = [model.stats?.(), model.totals(), performance.now()];
    const examples = model.version ?? stats?.examples ?? 0;
    if (examples !== changed.examples) changed = { examples, at: now };
    const byClass = (metric: MetricName, field: 'predicted' | 'labelled' | 'correct'): Sample[] =>
      names.counts(
        metric,
        totals.classes.map((entry) => [entry.label, entry[field]]),
      );
    return [
      ...unlabelled({
        hrvfl_events_total: totals.predictions,
        hrvfl_abstentions_total: totals.abstentions,
        hrvfl_confidence: { ...totals.confidence, counts: [...totals.confidence.counts, 0] },
        hrvfl_labels_total: totals.labels,
        hrvfl_learned_total: totals.labels,
        hrvfl_rejects_total: totals.rejects,
        hrvfl_suspects_total: totals.suspects,
        hrvfl_drifts_total: totals.drifts,
        hrvfl_scored_total: totals.scored,
        hrvfl_model_examples: examples,
        hrvfl_model_age_seconds: (model.age ?? now - changed.at) / 1000,
        ...(model.isCurrent !== undefined && { hrvfl_follower_current: Number(model.isCurrent) }),
      }),
      ...hitSamples('hrvfl_correct_total', { ...totals, lastLabelCorrect: totals.repeatCorrect }),
      ...byClass('hrvfl_predictions_total', 'predicted'),
      ...byClass('hrvfl_class_scored_total', 'labelled'),
      ...byClass('hrvfl_class_correct_total', 'correct'),
      ...probabilitySamples('hrvfl', probabilities.stats(), names),
      ...(stats ? estimateSamples(stats, names) : []),
      ...(model.inputHealth ? inputSamples(model.inputHealth()) : []),
    ];
  }
  return addSource({ parts: ['model'], read, start: () => model.scoreInto?.(probabilities) }, options);
}

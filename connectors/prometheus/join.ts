import { delayHistogram } from '../../src/stream/delays.ts';
import type { JoinStats, Scores } from '../../src/stream/index.ts';
import { ProbabilityScores } from '../../src/stream/probability-scores.ts';
import { ClassNames } from './class-names.ts';
import { addSource, type MetricsOptions, type Sample } from './collector.ts';
import { hitSamples, joinSamples, probabilitySamples } from './samples.ts';

export interface MeasuredJoin {
  stats(): JoinStats;
  readonly scores: Pick<Scores, 'counts'> & Partial<Pick<Scores, 'scoreInto'>>;
}

/** Reports on a `LabelJoin`; give it the name of its model. Returns the function that removes it from the registry. */
export function registerJoinMetrics(join: MeasuredJoin, options: MetricsOptions = {}): () => void {
  if (typeof join?.scores?.counts !== 'function') throw new TypeError('registerJoinMetrics needs a LabelJoin');
  const names = new ClassNames();
  const probabilities = ProbabilityScores.recent();

  function read(): Sample[] {
    names.forgetAbsent();
    const [stats, scores] = [join.stats(), join.scores.counts()];
    const pending = { events: stats.pendingEvents, labels: stats.pendingLabels };
    return [
      ...joinSamples(stats, delayHistogram(stats.delay), pending, stats),
      { metric: 'hrvfl_join_scored_total', value: scores.rows },
      ...hitSamples('hrvfl_join_correct_total', scores),
      ...probabilitySamples('hrvfl_join', probabilities.stats(), names),
    ];
  }
  return addSource({ parts: ['join'], read, start: () => join.scores.scoreInto?.(probabilities) }, options);
}

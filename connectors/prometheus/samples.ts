// What an embedded model or join and the Kafka pipeline have in common.
import type { JoinCounts, ProbabilityStats, RankingScores, ScoreCounts } from '../../src/stream/index.ts';
import type { MetricName } from './catalogue.ts';
import type { ClassNames } from './class-names.ts';
import type { Buckets, Sample } from './collector.ts';

export function unlabelled(values: Partial<Record<MetricName, number | Buckets>>): Sample[] {
  return Object.entries(values).map(([metric, value]) => ({ metric: metric as MetricName, value }));
}

/** A null has no series. */
export function labelled(metric: MetricName, label: string, values: Record<string, number | null>): Sample[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === null ? [] : [{ metric, labels: { [label]: name }, value }],
  );
}

export function hitSamples(metric: MetricName, hits: Omit<ScoreCounts, 'rows' | 'abstentions'>): Sample[] {
  const { correct, majorityCorrect, lastLabelCorrect } = hits;
  return labelled(metric, 'predictor', { model: correct, majority: majorityCorrect, repeat_last: lastLabelCorrect });
}

export function probabilitySamples(
  prefix: 'hrvfl' | 'hrvfl_join',
  { logLoss, rankings }: ProbabilityStats,
  names: ClassNames,
): Sample[] {
  const byClass = (score: keyof RankingScores): [string, number][] =>
    rankings.flatMap((ranking) => (ranking[score] === null ? [] : [[ranking.label, ranking[score]]]));
  return [
    { metric: `${prefix}_log_loss`, value: logLoss },
    ...names.ratios(`${prefix}_auc_ratio`, byClass('auc')),
    ...names.ratios(`${prefix}_average_precision_ratio`, byClass('averagePrecision')),
  ];
}

export function joinSamples(
  counts: JoinCounts,
  delay: Buckets,
  pending: { events: number; labels: number } | null,
  room: { bytes: number; keptShare: number } | null,
): Sample[] {
  return [
    ...labelled('hrvfl_join_outcomes_total', 'outcome', {
      matched: counts.matched,
      defaulted: counts.defaulted,
      early: counts.early,
      corrected: counts.corrections,
      duplicate_event: counts.duplicateEvents,
      duplicate_label: counts.duplicateLabels,
      expired: counts.expired,
      unmatched: counts.unmatched,
      unlabelled: counts.unlabelled,
      evicted: counts.evicted,
      rejected: counts.rejected,
    }),
    ...labelled('hrvfl_join_pending', 'side', pending ?? {}),
    ...(room ? unlabelled({ hrvfl_join_bytes: room.bytes, hrvfl_join_kept_ratio: room.keptShare }) : []),
    { metric: 'hrvfl_join_delay_seconds', value: delay },
  ];
}

import { type Chart, COUNT, RATE, RATIO, SECONDS } from './panels.ts';
import { increase, partitionLag, quantile, rate, series } from './queries.ts';

export const PIPELINE_ROWS: Record<string, Chart[]> = {
  'Do late labels meet their events?': [
    {
      title: 'Waiting in the join',
      description: 'Labels that pile up have ids that match no event.',
      unit: COUNT,
      queries: { '{{side}}': `sum by (side) (${series('hrvfl_join_pending')})` },
    },
    {
      title: 'Join outcomes',
      description: 'Expired labels call for a longer time limit, and evicted events for a larger cap.',
      unit: RATE,
      queries: { '{{outcome}}': rate('hrvfl_join_outcomes_total', { by: 'outcome' }) },
    },
    {
      title: 'Label delay',
      description: 'From an event to its label.',
      unit: SECONDS,
      queries: { median: quantile(0.5, 'hrvfl_join_delay_seconds'), p95: quantile(0.95, 'hrvfl_join_delay_seconds') },
    },
    {
      title: 'Room in the join',
      description: 'The share of recent events that it kept. Under 100% it learns from an even sample.',
      unit: RATIO,
      queries: { kept: `min(${series('hrvfl_join_kept_ratio')})` },
    },
    {
      title: 'Size of the join',
      description: 'In memory, or for a Kafka app on disk.',
      unit: 'bytes',
      queries: { size: `sum(${series('hrvfl_join_bytes')})` },
    },
    {
      title: 'Reviews and changes',
      description: 'Rows sent to the review queue, and rollbacks and other changes applied to the running app.',
      unit: COUNT,
      queries: {
        'rows to review': increase('hrvfl_kafka_reviews_total', '$__rate_interval'),
        changes: increase('hrvfl_kafka_changes_total', '$__rate_interval'),
      },
      bars: true,
    },
  ],
  'Is the Kafka pipeline behind?': [
    {
      title: 'Lag by topic',
      description: "More workers help with lag on the events; lag on the pipeline's own topics is the learner's.",
      unit: COUNT,
      queries: { '{{topic}}': `sum by (topic) (${partitionLag})` },
    },
    {
      title: 'Latency',
      description: "From an event's timestamp to its committed prediction.",
      unit: SECONDS,
      queries: {
        median: quantile(0.5, 'hrvfl_kafka_latency_seconds'),
        p99: quantile(0.99, 'hrvfl_kafka_latency_seconds'),
      },
    },
    {
      title: 'Commits, restores and tasks',
      description: 'Restores follow each start, rebalance and fault. There should be one learner.',
      unit: COUNT,
      queries: {
        'commits a second': rate('hrvfl_kafka_commits_total'),
        restores: increase('hrvfl_kafka_restores_total', '$__rate_interval'),
        '{{role}} tasks': `sum by (role) (${series('hrvfl_kafka_tasks')})`,
      },
    },
    {
      title: 'Workers',
      description: 'A worker that is not ready, or has a stuck task, gives the cause in its log.',
      unit: COUNT,
      queries: {
        running: `count(${series('hrvfl_kafka_ready')})`,
        ready: `sum(${series('hrvfl_kafka_ready')})`,
        'stuck tasks': `sum(${series('hrvfl_kafka_stuck_tasks')})`,
      },
    },
    {
      title: 'Throttling',
      description: "The share of the time for which brokers' quotas held connections back, summed over them.",
      unit: RATIO,
      queries: { throttled: rate('hrvfl_kafka_throttled_seconds_total') },
    },
    {
      title: 'Publishing',
      description: 'What the learner writes of its model and its history.',
      unit: 'Bps',
      queries: { written: rate('hrvfl_kafka_published_bytes_total') },
    },
  ],
};

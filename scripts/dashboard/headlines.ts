import { COUNT, type Headline, RATE, RATIO, SECONDS } from './panels.ts';
import { accuracy, correctedAccuracy, increase, modelAge, noiseRate, partitionLag, quantile, rate } from './queries.ts';

/** The top row, in pairs: is the model healthy, are the labels good, has the world changed, is the pipeline behind? */
export const HEADLINES: Headline[] = [
  {
    title: 'Accuracy',
    description:
      'Recent accuracy: by audits, or corrected for plainly even noise, or else against the labels as given.',
    unit: RATIO,
    query: `${correctedAccuracy} or ${accuracy('model')}`,
    colours: ['blue'],
  },
  {
    title: 'Lead over baseline',
    description: 'Observed accuracy less that of always answering the majority class. Wrong labels shrink it.',
    unit: RATIO,
    query: `${accuracy('model')} - ${accuracy('majority')}`,
    colours: ['red', [-0.02, 'yellow'], [0, 'green']],
  },
  {
    title: 'Visible noise',
    description: 'The recent share of labels that look inconsistent. Far more may be wrong, unless there are audits.',
    unit: RATIO,
    query: noiseRate,
    colours: ['green', [0.1, 'yellow'], [0.25, 'red']],
  },
  {
    title: 'Learning',
    description: 'Examples learned a second. Zero is expected of a predict-only pipeline.',
    unit: RATE,
    query: rate('hrvfl_learned_total'),
    colours: ['yellow', [1e-6, 'green']],
  },
  {
    title: 'Drifts',
    description: 'Confirmed changes in what the inputs mean, in the time shown. The model recovers by itself.',
    unit: COUNT,
    query: increase('hrvfl_drifts_total', '$__range'),
    colours: ['green', [1, 'yellow'], [3, 'red']],
  },
  {
    title: 'Model age',
    description: 'Time since the oldest model in use last changed.',
    unit: SECONDS,
    query: modelAge,
    colours: ['green', [900, 'yellow']],
  },
  {
    title: 'Lag',
    description: 'Kafka records not yet worked through.',
    unit: COUNT,
    query: `sum(${partitionLag})`,
    colours: ['green', [10_000, 'yellow'], [1_000_000, 'red']],
  },
  {
    title: 'Latency, p99',
    description: "From an event's timestamp to its committed prediction.",
    unit: SECONDS,
    query: quantile(0.99, 'hrvfl_kafka_latency_seconds'),
    colours: ['green', [2.5, 'yellow'], [60, 'red']],
  },
];

// PromQL for the chosen job and model. Counters are summed over workers before any division.
import type { MetricName } from '../../connectors/prometheus/catalogue.ts';

type SeriesName = MetricName | `${MetricName}_${'bucket' | 'sum' | 'count'}`;

const CHOSEN = 'job="$job", model="$model"';

/** The same query of the model that is set beside the chosen one. */
export function ofChallenger(query: string): string {
  return query.replaceAll(CHOSEN, 'job="$challenger_job", model="$challenger"');
}

export function series(name: SeriesName, matcher?: string): string {
  return `${name}{${CHOSEN}${matcher ? `, ${matcher}` : ''}}`;
}

export function rate(name: SeriesName, { by, matcher }: { by?: string; matcher?: string } = {}): string {
  return `sum${by ? ` by (${by}) ` : ''}(rate(${series(name, matcher)}[$__rate_interval]))`;
}

export function increase(name: MetricName, range: string): string {
  return `round(sum(increase(${series(name)}[${range}])))`;
}

/** Idle stretches are left blank. */
export function share(part: string, whole: string): string {
  return `${part} / (${whole} > 0)`;
}

export function quantile(level: number, name: MetricName): string {
  return `histogram_quantile(${level}, ${rate(`${name}_bucket`, { by: 'le' })}) >= 0`;
}

/** Behind an embedded join, the join's scores come first: they are of the predictions that were served. */
export function accuracy(predictor: 'model' | 'majority' | 'repeat_last'): string {
  const matcher = `predictor="${predictor}"`;
  const joined = share(rate('hrvfl_join_correct_total', { matcher }), rate('hrvfl_join_scored_total'));
  return `(${joined} or ${share(rate('hrvfl_correct_total', { matcher }), rate('hrvfl_scored_total'))})`;
}

const meanLoss = (name: MetricName): string => share(rate(`${name}_sum`), rate(`${name}_count`));
export const logLoss = `${meanLoss('hrvfl_join_log_loss')} or ${meanLoss('hrvfl_log_loss')}`;

/** That of always answering with the classes' shares of the labels: their entropy. */
const classShare = `(${rate('hrvfl_class_scored_total', { by: 'class' })} > 0) / scalar(${rate('hrvfl_class_scored_total')})`;
export const constantLogLoss = `-sum(${classShare} * ln(${classShare}))`;

export function ranking(score: 'auc' | 'average_precision'): string {
  const byClass = (name: MetricName): string => `avg by (class) (${series(name)})`;
  return `${byClass(`hrvfl_join_${score}_ratio`)} or ${byClass(`hrvfl_${score}_ratio`)}`;
}

/** Two workers may report one partition, or one role, for a moment during a handover. */
export const partitionLag = `max by (topic, partition) (${series('hrvfl_kafka_lag_records')})`;
export const noiseRate = `avg(${series('hrvfl_noise_ratio')})`;
export const correctedAccuracy = `avg(${series('hrvfl_accuracy_ratio', 'kind="corrected"')})`;
export const predictedMix = `${rate('hrvfl_predictions_total', { by: 'class' })} / on () group_left () (${rate('hrvfl_events_total')} > 0)`;
export const recall = share(
  rate('hrvfl_class_correct_total', { by: 'class' }),
  rate('hrvfl_class_scored_total', { by: 'class' }),
);
export const modelAge = `max(${series('hrvfl_model_age_seconds')})`;

export interface MetricDefinition {
  type: 'counter' | 'gauge' | 'histogram' | 'summary';
  help: string;
  /** How prom-client combines the workers of a Node cluster. Default `sum`. */
  aggregator?: 'average' | 'max' | 'min';
}

const counter = (help: string): MetricDefinition => ({ type: 'counter', help });
const histogram = (help: string): MetricDefinition => ({ type: 'histogram', help });
const summary = (help: string): MetricDefinition => ({ type: 'summary', help });
const gauge = (help: string, aggregator?: MetricDefinition['aggregator']): MetricDefinition => ({
  type: 'gauge',
  help,
  ...(aggregator && { aggregator }),
});

/** Counters cover this process alone, so they add up across workers and a restore does not move them. */
export const METRICS = {
  hrvfl_events_total: counter('Events answered, abstentions included.'),
  hrvfl_predictions_total: counter('Answers by predicted class.'),
  hrvfl_abstentions_total: counter('Answers with no label.'),
  hrvfl_confidence: histogram('The probability of the chosen class.'),
  hrvfl_labels_total: counter('Labels received.'),
  hrvfl_learned_total: counter('Examples learned.'),
  hrvfl_rejects_total: counter('Records refused as bad input; on Kafka, dead letters.'),
  hrvfl_suspects_total: counter('Labels that look wrong.'),
  hrvfl_drifts_total: counter('Confirmed drifts.'),
  hrvfl_scored_total: counter('Predictions scored against a label as given.'),
  hrvfl_correct_total: counter('Scored predictions that the model, or a baseline, got right.'),
  hrvfl_class_scored_total: counter('Scored predictions by the class of their label.'),
  hrvfl_class_correct_total: counter('Those of them that the model got right.'),
  hrvfl_log_loss: summary('The log loss of each prediction against its label as given.'),
  hrvfl_auc_ratio: gauge("The recent AUC of a class's probability.", 'average'),
  hrvfl_average_precision_ratio: gauge("The recent average precision of a class's probability.", 'average'),

  hrvfl_accuracy_ratio: gauge(
    'Recent accuracy, as observed and, where the evidence allows, corrected for noise.',
    'average',
  ),
  hrvfl_noise_ratio: gauge(
    'The recent share of labels that look inconsistent, which may be far fewer than are wrong; with audits, that are wrong.',
    'average',
  ),
  hrvfl_class_noise_ratio: gauge('The recent share of a class that the model sees to carry another label.', 'average'),
  hrvfl_audit_labels: gauge('The labels that were picked at random and checked.', 'max'),
  hrvfl_audit_noise_ratio: gauge('The share of wrong labels that audits show, with its 95% interval.', 'average'),
  hrvfl_audit_accuracy_ratio: gauge('The accuracy that audits show, with its 95% interval.', 'average'),
  hrvfl_source_noise_ratio: gauge("The estimated share of a source's labels that are wrong.", 'average'),
  hrvfl_source_bad: gauge('1 if the model has found the source to be bad.', 'max'),
  hrvfl_set_aside_labels: gauge('Labels of sorted batches that wait, and of classes that were not taken in.', 'max'),
  hrvfl_inputs: gauge('Inputs by their health in recent events.', 'max'),
  hrvfl_input_fault: gauge('1 for each input that is not ok in recent events.', 'max'),
  hrvfl_model_examples: gauge('Examples that the model in use has learned, before and since any restore.', 'max'),
  hrvfl_model_classes: gauge('Classes that the model knows.', 'max'),
  hrvfl_model_inputs: gauge('Input names that the model knows.', 'max'),
  hrvfl_model_age_seconds: gauge('Time since the model in use last changed.', 'max'),
  hrvfl_follower_current: gauge('1 while a follower can reach Kafka for newer models.', 'min'),

  hrvfl_join_pending: gauge('Events waiting for their label, and labels waiting for their event.'),
  hrvfl_join_bytes: gauge('The memory that the label join takes, or on Kafka the disk.'),
  hrvfl_join_kept_ratio: gauge('The share of recent events that the label join had room for.', 'average'),
  hrvfl_join_holds_labels: gauge('1 if the join has a default label, and so holds each event until it matures.', 'max'),
  hrvfl_join_outcomes_total: counter('What became of events and labels in the label join.'),
  hrvfl_join_delay_seconds: histogram('Time from an event to its label.'),
  hrvfl_join_scored_total: counter('Predictions scored by an embedded join, as they were made at the time.'),
  hrvfl_join_correct_total: counter('Those of them that the model, or a baseline, got right.'),
  hrvfl_join_log_loss: summary('The log loss of the predictions scored by an embedded join.'),
  hrvfl_join_auc_ratio: gauge('Their recent AUC, for each class.', 'average'),
  hrvfl_join_average_precision_ratio: gauge('Their recent average precision, for each class.', 'average'),

  hrvfl_kafka_latency_seconds: histogram("Time from an event's timestamp to the commit of its prediction."),
  hrvfl_kafka_lag_records: gauge('Offsets between the last commit and the end of a partition that this worker reads.'),
  hrvfl_kafka_commits_total: counter('Transactions committed.'),
  hrvfl_kafka_restores_total: counter('Tasks started from the state in Kafka.'),
  hrvfl_kafka_reviews_total: counter('Rows sent to the review queue.'),
  hrvfl_kafka_changes_total: counter('Rollbacks, and changes of model or options, applied to the running app.'),
  hrvfl_kafka_published_bytes_total: counter('Bytes written to the model and history topics.'),
  hrvfl_kafka_frozen: gauge('1 if the app scores its model and never teaches it.', 'max'),
  hrvfl_kafka_tasks: gauge('Tasks that this worker runs, by role.'),
  hrvfl_kafka_ready: gauge('1 while this worker is in its group, has a model, and none of its tasks is down or stuck.'),
  hrvfl_kafka_stuck_tasks: gauge('Tasks that keep failing, wait on a hook, or have made no progress for a minute.'),
  hrvfl_kafka_throttled_seconds_total: counter(
    "Time for which brokers' quotas have held this worker's connections back.",
  ),
};

export type MetricName = keyof typeof METRICS;

# Prometheus alert rules. Each alert is about one model of one job, however many workers run it.
# docs/alerts.md says more of what to do about each.
groups:
  - name: hrvfl
    rules:
      - alert: HrvflNoiseJump
        expr: |
          avg by (job, model) (avg_over_time(hrvfl_noise_ratio[5m]))
            - avg by (job, model) (avg_over_time(hrvfl_noise_ratio[1d] offset 15m)) > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'The share of inconsistent labels of {{ $labels.model }} is {{ $value | humanizePercentage }} above its usual level.'
          action: |
            Read the latest suspect labels, and ask what changed where the labels are made.
            Noise spread over all classes is absorbed. If one class or source carries it, have rows reviewed.
            After a bad batch on Kafka, roll back.

      - alert: HrvflBadSource
        expr: max by (job, model, source) (hrvfl_source_bad) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'The labels of {{ $labels.source }} for {{ $labels.model }} are often wrong.'
          action: |
            The model already gives them little weight. Mend or retire that source; "hrvfl inspect" names its commonest mistake.

      - alert: HrvflAuditGap
        # The model agrees with the given labels more than it can with the true ones, so it has learned their mistakes.
        expr: |
          avg by (job, model) (hrvfl_accuracy_ratio{kind="observed"})
            - avg by (job, model) (hrvfl_audit_accuracy_ratio{bound="high"}) > 0.05
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'Audits show {{ $labels.model }} to be at least {{ $value | humanizePercentage }} less accurate than its labels say.'
          action: |
            The labels make the same mistakes again and again. Compare "auditOf" with "label" in the checked rows, and mend
            the rule or guideline behind the commonest difference.

      - alert: HrvflJunkLabels
        expr: |
          (max by (job, model) (delta(hrvfl_set_aside_labels{reason="unknown"}[15m])) >= 100)
            / sum by (job, model) (increase(hrvfl_labels_total[15m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value | humanizePercentage }} of the labels of {{ $labels.model }} name classes that hardly recur.'
          action: |
            They are not learned, so they do no harm, but the real labels may be missing. Check whether a producer
            writes an id or free text into the label field.

      - alert: HrvflInputBroken
        # A new input harms nothing, and one with one-off values is an id that costs nothing.
        expr: max by (job, model, input, status) (hrvfl_input_fault{status=~"missing|changed-type"}) == 1
        for: 2m
        # A model that learns takes the fault for normal in time, though the input still says less than it did.
        keep_firing_for: 30m
        labels:
          severity: warning
        annotations:
          summary: 'The input {{ $labels.input }} of {{ $labels.model }} has a fault: {{ $labels.status }}.'
          action: |
            Ask what changed in the producer. A missing input beside a new one was renamed.
            Mend the producer, or have the model ignore the input.

      - alert: HrvflInputShifted
        # Seasons and the time of day shift inputs too.
        expr: max by (job, model, input) (hrvfl_input_fault{status="shifted"}) == 1
        for: 2m
        keep_firing_for: 30m
        labels:
          severity: info
        annotations:
          summary: 'The input {{ $labels.input }} of {{ $labels.model }} has other values than it had.'
          action: |
            If the predicted mix moved with it, ask the producer about a new unit or new codes.

      - alert: HrvflMixShift
        # A class has twice or half the answers that its share of the hour before would give it. The 25 keeps chance in
        # small counts from firing.
        expr: |
          abs(log2(
            (sum by (job, model, class) (increase(hrvfl_predictions_total[10m])) + 25)
            / (
              sum by (job, model, class) (increase(hrvfl_predictions_total[1h] offset 10m))
                * on (job, model) group_left () (
                  sum by (job, model) (increase(hrvfl_events_total[10m]))
                    / (sum by (job, model) (increase(hrvfl_events_total[1h] offset 10m)) >= 200)
                )
              + 25
            )
          )) > 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'The share of {{ $labels.class }} among the answers of {{ $labels.model }} has suddenly doubled or halved.'
          action: |
            See "Faulty inputs" first, then the marks of drifts and changes. If there are none, the traffic itself has changed.

      - alert: HrvflFollowerCutOff
        expr: min by (job, model) (hrvfl_follower_current) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'A service that follows {{ $labels.model }} cannot reach Kafka.'
          action: |
            It goes on answering with the last model that it got. Check its network and credentials, and the brokers.

      - alert: HrvflAccuracyUnderBaseline
        expr: |
          (
            sum by (job, model) (increase(hrvfl_join_correct_total{predictor="majority"}[15m]))
              - sum by (job, model) (increase(hrvfl_join_correct_total{predictor="model"}[15m]))
          ) / (sum by (job, model) (increase(hrvfl_join_scored_total[15m])) >= 200) > 0.02
          or
          (
            sum by (job, model) (increase(hrvfl_correct_total{predictor="majority"}[15m]))
              - sum by (job, model) (increase(hrvfl_correct_total{predictor="model"}[15m]))
          ) / (sum by (job, model) (increase(hrvfl_scored_total[15m])) >= 200) > 0.02
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.model }} is {{ $value | humanizePercentage }} less accurate than always answering the majority class.'
          action: |
            Check whether inputs were renamed or went missing ("Faulty inputs"), and whether the model still learns.
            Consider a fallback until it recovers. Balancing, costs and abstaining give up accuracy on purpose:
            for such a model, silence this alert and watch "Recall by class".

      - alert: HrvflDrift
        expr: sum by (job, model) (increase(hrvfl_drifts_total[15m])) > 0
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.model }} confirmed a drift in the last 15 minutes.'
          action: |
            The model relearns by itself: check that its accuracy comes back.
            Look for a release that changed the meaning of an input or a label. Drift after drift
            suggests two different sources in one stream; add an input that tells them apart.

      - alert: HrvflLabelsStopped
        expr: |
          sum by (job, model) (increase(hrvfl_labels_total[30m])) == 0
            and sum by (job, model) (increase(hrvfl_events_total[30m])) > 0
            and sum by (job, model) (increase(hrvfl_labels_total[7d])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.model }} has had events but no labels for 30 minutes.'
          action: |
            Predictions go on, but the model neither learns nor sees drift. Check the producer of the labels,
            and the dead letters for labels that were refused. If labels come in daily batches, widen the 30m above.

      - alert: HrvflLag
        # More than a minute's work, at whatever pace this pipeline runs.
        expr: |
          sum by (job, model) (max by (job, model, topic, partition) (hrvfl_kafka_lag_records)) > 100
            > 60 * sum by (job, model) (rate(hrvfl_events_total[5m]) + rate(hrvfl_labels_total[5m]))
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.model }} is {{ $value | humanize }} records behind on Kafka.'
          action: |
            See "Lag by topic". If the events lag, start more workers, up to one for each partition.
            If commits have stopped or restores keep coming, read the workers' logs and check the brokers.

      - alert: HrvflStaleModel
        # Predict-only and frozen apps are left out, since their model is meant to stand still. So is a join that holds every
        # label until its event matures, in the first window or a quiet spell.
        expr: |
          max by (job, model) (hrvfl_model_age_seconds) > 900
            and sum by (job, model) (increase(hrvfl_labels_total[10m])) > 0
            and sum by (job, model) (max_over_time(hrvfl_kafka_tasks{role="learner"}[7d])) > 0
            unless max by (job, model) (hrvfl_kafka_frozen) == 1
            unless (
              max by (job, model) (hrvfl_join_holds_labels) == 1
                and sum by (job, model) (increase(hrvfl_join_outcomes_total{outcome="defaulted"}[10m])) == 0
            )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'Labels are coming, but a worker of {{ $labels.model }} serves a model that is {{ $value | humanizeDuration }} old.'
          action: |
            Check that one worker is the learner, and read its log. If labels pile up in the join, their ids match
            no event. If only one worker's model is old, restart that worker.

      - alert: HrvflStuck
        # A task that fails in turns with starting is ready now and then.
        expr: |
          min by (job, model) (avg_over_time(hrvfl_kafka_ready[5m])) < 0.5
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: 'A worker of {{ $labels.model }} is not ready.'
          action: |
            Its log gives the cause, in "Retrying after a fault" or "A task is stuck".

      - alert: HrvflOneClass
        expr: |
          max by (job, model) (hrvfl_model_classes) == 1 and max by (job, model) (hrvfl_model_examples) >= 20
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.model }} has seen only one class, and predicts it for everything.'
          action: |
            If only positives are reported, give the other class as the default label. If it is set already, check that
            labels come, with the ids of their events.

      - alert: HrvflJoinFull
        expr: |
          min by (job, model) (hrvfl_join_kept_ratio) < 0.9
            and sum by (job, model) (increase(hrvfl_join_outcomes_total{outcome=~"expired|unmatched"}[1d])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'The label join of {{ $labels.model }} has room for {{ $value | humanizePercentage }} of the events.'
          action: |
            It learns from an even sample, and the other labels are lost. Give it more memory or a shorter time limit.

      - alert: HrvflRejects
        expr: |
          sum by (job, model) (rate(hrvfl_rejects_total[10m]))
            / sum by (job, model) (rate(hrvfl_rejects_total[10m]) + rate(hrvfl_events_total[10m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.model }} refuses {{ $value | humanizePercentage }} of its records.'
          action: |
            Each dead letter, or rejected event, names its cause. Mend the producer, then send those records again.

      - alert: HrvflGone
        # With no worker left, every other alert falls silent.
        expr: |
          count by (job, model) (max_over_time(hrvfl_events_total[6h]))
            unless count by (job, model) (hrvfl_events_total)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: 'No worker of {{ $labels.model }} reports metrics.'
          action: |
            Check that the workers run and that Prometheus reaches them. If the model was retired, silence this for 6 hours.

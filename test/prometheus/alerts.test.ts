import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { METRICS } from '../../connectors/prometheus/catalogue.ts';
import { workspace } from '../cli/run.ts';
import { hasPrometheus, promtool } from './programs.ts';

const FILE = fileURLToPath(new URL('../../connectors/prometheus/deploy/alerts.yml', import.meta.url));
const { rules } = parse(readFileSync(FILE, 'utf8')).groups[0];

// promtool's notation, with a sample a minute: `0+600x120` rises from 0 by 600, 120 times. Alerts are read at minute 120.
const HEALTHY = {
  hrvfl_events_total: '0+600x120',
  hrvfl_labels_total: '0+600x120',
  hrvfl_rejects_total: '0+1x120',
  hrvfl_drifts_total: '0x120',
  hrvfl_scored_total: '0+600x120',
  'hrvfl_correct_total predictor="model"': '0+540x120',
  'hrvfl_correct_total predictor="majority"': '0+420x120',
  hrvfl_noise_ratio: '0.05x120',
  hrvfl_model_age_seconds: '1x120',
  hrvfl_model_classes: '2x120',
  hrvfl_model_examples: '0+600x120',
  hrvfl_kafka_ready: '1x120',
  'hrvfl_kafka_tasks role="learner"': '1x120',
  'hrvfl_kafka_lag_records topic="events", partition="0"': '50x120',
};
const LAG = 'hrvfl_kafka_lag_records topic="events", partition="0"';
const CORRECT = 'hrvfl_correct_total predictor="model"';
const FRAUD = 'hrvfl_predictions_total class="fraud"';
const gone = (minutes) =>
  Object.fromEntries(
    Object.entries(HEALTHY).map(([name, values]) => [name, `${values.replace('x120', `x${120 - minutes}`)} stale`]),
  );

/** What differs from a healthy worker, and the one alert that must then fire, with its summary and own labels. */
const CASES: Record<string, [Record<string, string>, string?, string?, object?]> = {
  'all is well': [{}],
  'noise jumps': [
    { hrvfl_noise_ratio: '0.05x99 0.3x20' },
    'HrvflNoiseJump',
    'The share of inconsistent labels of m is 23.58% above its usual level.',
  ],
  'noise has always been high': [{ hrvfl_noise_ratio: '0.3x120' }],
  'noise flickers': [{ hrvfl_noise_ratio: '0.05x116 0.3 0.05x2' }],
  'accuracy falls under the baseline': [
    { [CORRECT]: '0+540x79 43200+300x40' },
    'HrvflAccuracyUnderBaseline',
    'm is 20% less accurate than always answering the majority class.',
  ],
  "the predictions served ahead of an embedded join's labels are under it": [
    {
      hrvfl_join_scored_total: '0+600x120',
      'hrvfl_join_correct_total predictor="model"': '0+360x120',
      'hrvfl_join_correct_total predictor="majority"': '0+420x120',
    },
    'HrvflAccuracyUnderBaseline',
    'm is 10% less accurate than always answering the majority class.',
  ],
  'too few labels were scored to tell': [
    { hrvfl_scored_total: '0+2x120', [CORRECT]: '0x120', 'hrvfl_correct_total predictor="majority"': '0+2x120' },
  ],
  'a drift is confirmed': [
    { hrvfl_drifts_total: '0x114 1x5' },
    'HrvflDrift',
    'm confirmed a drift in the last 15 minutes.',
  ],
  'a worker restarts long after a drift': [
    { hrvfl_drifts_total: '0x9 1x104 0x5', hrvfl_events_total: '0+600x114 0+600x5' },
  ],
  'labels stop': [
    { hrvfl_labels_total: '0+600x59 36000x60', hrvfl_model_age_seconds: '1x59 0+60x60' },
    'HrvflLabelsStopped',
    'm has had events but no labels for 30 minutes.',
  ],
  'events and labels both pause': [
    { hrvfl_labels_total: '0+600x59 36000x60', hrvfl_events_total: '0+600x59 36000x60', hrvfl_rejects_total: '0x120' },
  ],
  'there never were labels': [{ hrvfl_labels_total: '0x120', hrvfl_model_age_seconds: '0+60x120' }],
  'lag builds up': [{ [LAG]: '50x99 20000x20' }, 'HrvflLag', 'm is 20k records behind on Kafka.'],
  'the same lag is a moment of work': [{ [LAG]: '20000x120', hrvfl_events_total: '0+6000000x120' }],
  'a backlog was worked off': [{ [LAG]: '50x109 20000x4 50x5' }],
  'the learner is gone while labels come': [
    { hrvfl_model_age_seconds: '1x89 0+60x30', 'hrvfl_kafka_tasks role="learner"': '1x89 0x30' },
    'HrvflStaleModel',
    'Labels are coming, but a worker of m serves a model that is 30m 0s old.',
  ],
  'a predict-only worker serves an old model': [
    { hrvfl_model_age_seconds: '0+60x120', 'hrvfl_kafka_tasks role="learner"': '0x120' },
  ],
  'labels come while no event has matured yet': [
    {
      hrvfl_model_age_seconds: '0+60x120',
      hrvfl_join_holds_labels: '1x120',
      'hrvfl_join_outcomes_total outcome="defaulted"': '0x120',
    },
  ],
  'a task is stuck': [{ hrvfl_kafka_ready: '1x99 0x20' }, 'HrvflStuck', 'A worker of m is not ready.'],
  'only positives are reported': [
    { hrvfl_model_classes: '1x120' },
    'HrvflOneClass',
    'm has seen only one class, and predicts it for everything.',
  ],
  'the join samples, and labels are lost': [
    { hrvfl_join_kept_ratio: '0.5x120', 'hrvfl_join_outcomes_total outcome="expired"': '0+300x120' },
    'HrvflJoinFull',
    'The label join of m has room for 50% of the events.',
  ],
  'a frozen challenger serves an old model': [{ hrvfl_model_age_seconds: '0+60x120', hrvfl_kafka_frozen: '1x120' }],
  'a source is bad': [
    { 'hrvfl_source_bad source="rule-7"': '0x99 1x20', 'hrvfl_source_bad source="ann"': '0x120' },
    'HrvflBadSource',
    'The labels of rule-7 for m are often wrong.',
    { source: 'rule-7' },
  ],
  'the model has learned the mistakes of its labels': [
    { 'hrvfl_accuracy_ratio kind="observed"': '0.9x120', 'hrvfl_audit_accuracy_ratio bound="high"': '0.7x120' },
    'HrvflAuditGap',
    'Audits show m to be at least 20% less accurate than its labels say.',
  ],
  'the model is better than its noisy labels say': [
    { 'hrvfl_accuracy_ratio kind="observed"': '0.7x120', 'hrvfl_audit_accuracy_ratio bound="high"': '0.95x120' },
  ],
  'ids come as labels': [
    { 'hrvfl_set_aside_labels reason="unknown"': '0x89 0+300x30' },
    'HrvflJunkLabels',
    '50% of the labels of m name classes that hardly recur.',
  ],
  'junk labels came long ago': [{ 'hrvfl_set_aside_labels reason="unknown"': '0+300x30 9000x90' }],
  'an input went missing, and the model has since got used to that': [
    { 'hrvfl_input_fault input="amount", status="missing"': '_x100 1x5 stale' },
    'HrvflInputBroken',
    'The input amount of m has a fault: missing.',
    { input: 'amount', status: 'missing' },
  ],
  'an input has a new unit': [
    { 'hrvfl_input_fault input="amount", status="shifted"': '_x110 1x10' },
    'HrvflInputShifted',
    'The input amount of m has other values than it had.',
    { input: 'amount' },
  ],
  'an input is an id': [{ 'hrvfl_input_fault input="ref", status="one-off"': '1x120' }],
  'a class of 2% falls to a quarter of that': [
    { [FRAUD]: '0+12x104 1251+3x15' },
    'HrvflMixShift',
    'The share of fraud among the answers of m has suddenly doubled or halved.',
    { class: 'fraud' },
  ],
  'traffic triples with the same mix': [
    { [FRAUD]: '0+12x104 1284+36x15', hrvfl_events_total: '0+600x104 64200+1800x15' },
  ],
  'a class gets a few answers after none': [{ [FRAUD]: '0x104 1+1x15' }],
  'a follower loses Kafka': [
    { hrvfl_follower_current: '1x109 0x10' },
    'HrvflFollowerCutOff',
    'A service that follows m cannot reach Kafka.',
  ],
  'records are refused': [{ hrvfl_rejects_total: '0+200x120' }, 'HrvflRejects', 'm refuses 25% of its records.'],
  'every worker is gone': [gone(20), 'HrvflGone', 'No worker of m reports metrics.'],
  'the only worker is away for two minutes': [gone(2)],
};

test('every alert fires in some case, says what to do, and reads only metrics that exist', () => {
  const fired = new Set(Object.values(CASES).flatMap(([, alert]) => alert ?? []));
  expect(new Set(rules.map(({ alert }) => alert))).toEqual(fired);
  for (const { expr, annotations } of rules) {
    expect(Object.keys(METRICS)).toEqual(expect.arrayContaining(expr.match(/hrvfl_\w+/g)));
    expect(annotations.action).toMatch(/\w/);
  }
  const manual = readFileSync(new URL('../../docs/alerts.md', import.meta.url), 'utf8');
  expect(new Set(manual.match(/(?<=^### )\w+/gm))).toEqual(fired);
});

describe.skipIf(!hasPrometheus())('promtool test rules', { tags: 'slow' }, () => {
  test.each(Object.entries(CASES))('%s', (_, [changes, firing, summary, about]) => {
    const input_series = Object.entries({ ...HEALTHY, ...changes }).map(([key, values]) => {
      const [name, ...own] = key.split(' ');
      return { series: `${name}{job="j", model="m", instance="a", ${own.join(' ')}}`, values };
    });
    const alert_rule_test = rules.map(({ alert, labels, annotations }) => {
      const fired = {
        exp_labels: { job: 'j', model: 'm', ...labels, ...about },
        exp_annotations: { ...annotations, summary },
      };
      return { eval_time: '120m', alertname: alert, exp_alerts: alert === firing ? [fired] : [] };
    });
    const suite = { rule_files: [FILE], tests: [{ interval: '1m', input_series, alert_rule_test }] };
    const { status, output } = promtool([
      'test',
      'rules',
      workspace({ 'suite.yml': stringify(suite) }).path('suite.yml'),
    ]);
    expect(status, output).toBe(0);
  });
});

import fc from 'fast-check';
import { AggregatorRegistry, Gauge, Registry, register } from 'prom-client';
import { from } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { ClassNames } from '../../connectors/prometheus/class-names.ts';
import { registerJoinMetrics, registerMetrics } from '../../connectors/prometheus/index.ts';
import { MAX_NAMED_SERIES } from '../../connectors/prometheus/label-value.ts';
import { InputError, OnlineClassifier, restoreModel } from '../../src/index.ts';
import { learnOnline } from '../../src/operators/index.ts';
import { demoStream, LabelJoin, Scores, syntheticStream } from '../../src/stream/index.ts';
import { annotated } from '../cli/run.ts';
import { hasPrometheus, parseMetrics, promtool } from './programs.ts';

const examples = [...demoStream({ rows: 4000 })];

function watched(name = 'm', registry = new Registry(), model = new OnlineClassifier()) {
  const remove = registerMetrics(model, { registry, name });
  return { model, registry, remove, scrape: async () => parseMetrics(await registry.metrics()) };
}

function teach(model, count = 100) {
  for (const { features, label } of examples.slice(0, count)) model.learn(features, label);
}

const named = (values, name) => Object.entries(values).filter(([series]) => series.startsWith(`${name}{`));

test('a scrape before any data has zeros and no class', async () => {
  const values = await watched().scrape();
  expect(values).toMatchObject({ 'hrvfl_events_total{model="m"}': 0, 'hrvfl_drifts_total{model="m"}': 0 });
  expect(Object.values(values).every(Number.isFinite)).toBe(true);
  expect(Object.keys(values).join()).not.toContain('class=');
});

test('the metrics agree with scores kept beside the model', async () => {
  const { model, scrape } = watched();
  const scores = new Scores();
  let [suspects, confidence] = [0, 0];
  for (const { features, label } of examples) {
    const { prediction, suspicion } = model.learn(features, label);
    if (prediction.label === null) continue;
    scores.add(label, prediction.label);
    suspects += Number(suspicion > 0.5);
    confidence += prediction.confidence;
  }
  const fraud = scores.summary().classes.find(({ label }) => label === 'fraud');
  const values = await scrape();
  expect(values).toMatchObject({
    'hrvfl_events_total{model="m"}': 4000,
    'hrvfl_learned_total{model="m"}': 4000,
    'hrvfl_abstentions_total{model="m"}': 1,
    'hrvfl_suspects_total{model="m"}': suspects,
    'hrvfl_correct_total{model="m",predictor="model"}': scores.counts().correct,
    'hrvfl_predictions_total{model="m",class="fraud"}': fraud.predicted,
    'hrvfl_class_correct_total{model="m",class="fraud"}': Math.round(fraud.recall * fraud.rows),
    'hrvfl_noise_ratio{model="m"}': model.stats().noiseRate,
    'hrvfl_accuracy_ratio{model="m",kind="observed"}': model.stats().accuracy.observed,
  });
  expect(values['hrvfl_correct_total{model="m",predictor="majority"}']).toBeCloseTo(
    scores.counts().majorityCorrect,
    -1,
  );
  expect(values['hrvfl_confidence_bucket{model="m",le="+Inf"}']).toBe(values['hrvfl_confidence_count{model="m"}']);
  expect(values['hrvfl_confidence_sum{model="m"}']).toBeCloseTo(confidence, 1);
});

test('log loss, AUC and average precision are those of the rows learned while registered, one by one or many', async () => {
  const { model, scrape } = watched();
  const scores = new Scores();
  const rows = [...syntheticStream({ rows: 800 })];
  for (const { features, label } of rows.slice(0, 400)) scores.add(label, model.learn(features, label).prediction);
  const values = Float64Array.from(rows.slice(400).flatMap(({ features }) => Object.values(features)));
  const labels = rows.slice(400).map(({ label }, row) => (row % 10 ? label : null));
  scores.addMany(labels, model.learnMany(values, labels, { columns: Object.keys(rows[0].features) }));
  const { logLoss, auc, averagePrecision, positiveClass } = scores.summary();
  expect(await scrape()).toMatchObject({
    'hrvfl_log_loss_count{model="m"}': 759,
    'hrvfl_log_loss_sum{model="m"}': expect.closeTo(759 * logLoss, 6),
    [`hrvfl_auc_ratio{model="m",class="${positiveClass}"}`]: auc,
    [`hrvfl_average_precision_ratio{model="m",class="${positiveClass}"}`]: averagePrecision,
  });
});

test('a model scores into Scores until it is told to stop', () => {
  const [model, scores] = [new OnlineClassifier(), new Scores()];
  const stop = model.scoreInto(scores);
  teach(model, 50);
  stop();
  teach(model, 50);
  expect(scores.summary()).toMatchObject({ rows: 50, logLoss: expect.any(Number) });
});

test('calls, arrays and the operator all count, and so do their rejects', async () => {
  const { model, scrape } = watched();
  model.learn([1, 2], 'a');
  model.predict([1, 2]);
  model.learnMany(Float64Array.of(1, 2, 3, 4), ['a', 'b']);
  expect(() => model.learn(null, 'a')).toThrow(InputError);
  from([{ features: [1, 2], label: 'b' }, { features: 7 }])
    .pipe(learnOnline(model))
    .subscribe();
  expect(await scrape()).toMatchObject({
    'hrvfl_events_total{model="m"}': 5,
    'hrvfl_labels_total{model="m"}': 4,
    'hrvfl_rejects_total{model="m"}': 2,
  });
});

test('a restored model starts its counters at zero, and keeps its gauges', async () => {
  const { model, registry, remove } = watched();
  teach(model);
  remove();
  expect(await watched('m', registry, OnlineClassifier.restore(model.snapshot())).scrape()).toMatchObject({
    'hrvfl_learned_total{model="m"}': 0,
    'hrvfl_model_examples{model="m"}': 100,
  });
});

test("a model's age runs until it learns", async () => {
  const { model, scrape } = watched();
  const age = async () => (await scrape())['hrvfl_model_age_seconds{model="m"}'];
  expect(await age()).toBeLessThan(await age());
  teach(model);
  expect(await age()).toBe(0);
});

test('models share a registry, and leave nothing in it when removed', async () => {
  const [registry, events] = [new Registry(), 'hrvfl_events_total'];
  const [first, second] = [watched('a', registry), watched('b', registry)];
  teach(second.model);
  expect(named(await first.scrape(), events).map(([, value]) => value)).toEqual([0, 100]);
  expect(() => watched('a', registry)).toThrow('already has a model named "a"');
  first.remove();
  expect(named(await first.scrape(), events)).toEqual([[`${events}{model="b"}`, 100]]);
  second.remove();
  expect(registry.getMetricsAsArray()).toEqual([]);

  const third = watched('a', registry);
  first.remove();
  second.remove();
  expect(named(await third.scrape(), events)).toHaveLength(1);
  registry.clear();
  expect(named(await watched('a', registry).scrape(), events)).toHaveLength(1);
});

test('the defaults are the global registry and the name "default"', async () => {
  const remove = registerMetrics(new OnlineClassifier());
  expect(await register.metrics()).toContain('hrvfl_events_total{model="default"} 0');
  remove();
});

test('wrong arguments and a clashing metric are named', () => {
  const registry = new Registry();
  expect(() => registerMetrics({}, { registry })).toThrow('needs an OnlineClassifier');
  expect(() => registerJoinMetrics({}, { registry })).toThrow('needs a LabelJoin');
  expect(() => watched('', registry)).toThrow(TypeError);
  new Gauge({ name: 'hrvfl_noise_ratio', help: 'Taken.', registers: [registry] }).set(0);
  expect(() => watched('m', registry)).toThrow('already has a metric named hrvfl_noise_ratio');
  expect(registry.getMetricsAsArray()).toHaveLength(1);
});

test('hundreds of classes, sources and broken inputs give a bounded number of series, which still add up', async () => {
  const { model, scrape } = watched();
  const record = (value) => Object.fromEntries(Array.from({ length: 80 }, (_, input) => [`x${input}`, value + input]));
  for (let row = 0; row < 1200; row++) model.learn(record(row % 7), Math.floor(row / 20), { source: `s${row % 200}` });
  for (let row = 0; row < 1200; row++) model.predict({ other: row % 7 });
  const values = await scrape();
  const classes = named(values, 'hrvfl_class_scored_total');
  expect(classes).toHaveLength(MAX_NAMED_SERIES + 1);
  expect(classes.reduce((sum, [, value]) => sum + value, 0)).toBe(values['hrvfl_scored_total{model="m"}']);
  for (const name of ['hrvfl_source_bad', 'hrvfl_input_fault'])
    expect(named(values, name)).toHaveLength(MAX_NAMED_SERIES);
  expect(values['hrvfl_inputs{model="m",status="missing"}']).toBe(80);
});

test('a flood of one-off labels leaves a series for the real class that follows', async () => {
  const { model, scrape } = watched();
  teach(model, 500);
  for (const [row, { features }] of examples.slice(0, 1500).entries()) {
    model.learn(features, `id${row}`);
    if (row % 300 === 0) await scrape();
  }
  for (const { features, label } of examples.slice(0, 200)) model.learn(features, label === 'fraud' ? 'stolen' : label);
  const values = await scrape();
  expect(values['hrvfl_class_scored_total{model="m",class="stolen"}']).toBeGreaterThan(0);
  expect(values['hrvfl_auc_ratio{model="m",class="stolen"}']).toBeGreaterThan(0.5);
  expect(Object.keys(values).length).toBeLessThan(150);
});

test('a class that is gone frees its name, and the shared series does not fall', () => {
  const names = new ClassNames();
  const read = (from, to) => {
    names.forgetAbsent();
    const counts = Array.from({ length: to - from }, (_, at) => [from + at, 1]);
    return Object.fromEntries(
      names.counts('hrvfl_predictions_total', counts).map(({ labels, value }) => [labels.class, value]),
    );
  };
  expect(read(0, MAX_NAMED_SERIES + 5)['(other)']).toBe(5);
  expect(read(0, 1)['(other)']).toBe(5);
  expect(read(99, 100)).toEqual({ 0: 1, 99: 1, '(other)': 5 });
});

test('sources and audits show once there are any, and an estimate without evidence has no series', async () => {
  const { model, scrape } = watched();
  teach(model, 10);
  expect(Object.keys(await scrape()).join()).not.toMatch(/corrected|bound=|source=/);
  const other = watched();
  from(annotated(6000)).pipe(learnOnline(other.model)).subscribe();
  expect(await other.scrape()).toMatchObject({
    'hrvfl_source_bad{model="m",source="<careless>"}': 1,
    'hrvfl_source_bad{model="m",source="ann"}': 0,
    'hrvfl_audit_labels{model="m"}': 240,
    'hrvfl_audit_noise_ratio{model="m",bound="high"}': other.model.stats().audit.noiseRate.high,
  });
});

test('a model without its trainer reports its answers and its version', async () => {
  const model = new OnlineClassifier();
  teach(model);
  const { model: frozen, scrape } = watched('m', new Registry(), restoreModel(model.snapshot({ trainer: false })));
  frozen.predict(examples[0].features);
  expect(await scrape()).toMatchObject({ 'hrvfl_events_total{model="m"}': 1, 'hrvfl_model_examples{model="m"}': 100 });
});

test("prom-client's cluster aggregation sums counts and averages ratios", async () => {
  const workers = [watched(), watched()];
  for (const { model } of workers) teach(model, 2000);
  const readings = await Promise.all(workers.map(({ registry }) => registry.getMetricsAsJSON()));
  const values = parseMetrics(await AggregatorRegistry.aggregate(readings).metrics());
  expect(values['hrvfl_learned_total{model="m"}']).toBe(4000);
  expect(values['hrvfl_noise_ratio{model="m"}']).toBe(workers[0].model.stats().noiseRate);
});

test('an OpenMetrics registry gets one _total on each counter, scrape after scrape', async () => {
  const { scrape, registry, remove } = watched('m', new Registry(Registry.OPENMETRICS_CONTENT_TYPE));
  await scrape();
  expect(await scrape()).toHaveProperty(['hrvfl_events_total{model="m"}'], 0);
  remove();
  expect(registry.getMetricsAsArray()).toEqual([]);
});

test('a join reports its outcomes, delays and scores beside its model', async () => {
  const { registry, scrape } = watched();
  const join = new LabelJoin({ ttl: 60_000 });
  registerJoinMetrics(join, { registry, name: 'm' });
  for (const id of [1, 2]) join.addEvent(id, { features: {}, prediction: { label: 'a' } }, 0);
  join.addLabel(1, { label: 'a' }, 5000);
  join.addLabel(9, { label: 'a' }, 5000);
  expect(await scrape()).toMatchObject({
    'hrvfl_join_pending{model="m",side="events"}': 1,
    'hrvfl_join_pending{model="m",side="labels"}': 1,
    'hrvfl_join_outcomes_total{model="m",outcome="matched"}': 1,
    'hrvfl_join_delay_seconds_bucket{model="m",le="1"}': 0,
    'hrvfl_join_delay_seconds_bucket{model="m",le="10"}': 1,
    'hrvfl_join_delay_seconds_sum{model="m"}': 5,
    'hrvfl_join_correct_total{model="m",predictor="model"}': 1,
  });
  join.advance(70_000);
  join.addLabel(2, { label: 'a' }, 70_000);
  expect(await scrape()).toMatchObject({
    'hrvfl_join_outcomes_total{model="m",outcome="unlabelled"}': 1,
    'hrvfl_join_outcomes_total{model="m",outcome="unmatched"}': 1,
    'hrvfl_join_outcomes_total{model="m",outcome="expired"}': 1,
  });
});

describe.skipIf(!hasPrometheus())('promtool check metrics', () => {
  test('passes whatever text the classes and the name hold, and no two series are alike', async () => {
    const awkward = ['a"} 1\nforged_total 1', 'back\\slash', '\ud800', '\ud801', '(other)', '__proto__', 'cr\r'];
    const long = [1, 2].map((end) => 'é'.repeat(110) + end);
    const labels = fc.array(fc.string({ unit: 'binary', minLength: 1 }), { maxLength: 5 });
    const property = fc.asyncProperty(labels, async (drawn) => {
      const { model, registry } = watched('na"me\n');
      registerJoinMetrics(new LabelJoin(), { registry });
      const events = [...awkward, ...long, ...drawn].map((label) => ({ features: { x: 1 }, label, source: label }));
      from(events).pipe(learnOnline(model)).subscribe();
      const text = Buffer.from(await registry.metrics()).toString();
      expect(promtool(['check', 'metrics'], text)).toEqual({ status: 0, output: '' });
      const series = Object.keys(parseMetrics(text));
      expect(series).toHaveLength(text.match(/(?<=\n)[^#\n]/g).length);
      expect(series.filter((name) => !name.startsWith('hrvfl_'))).toEqual([]);
    });
    await fc.assert(property, { seed: 5, numRuns: 5 });
  });
});

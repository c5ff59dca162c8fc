// Run by Jest with no configuration. Its sandbox has an Object, a Date and typed arrays other than Node's own.
const { readFileSync } = require('node:fs');
const { OnlineClassifier } = require('hrvfl');
const { fit } = require('hrvfl/batch');
const { loadClassifier, readExamples, saveModel } = require('hrvfl/files');
const { followModel } = require('hrvfl/kafka');
const { registerMetrics } = require('hrvfl/prometheus');
const { learnOnline } = require('hrvfl/rxjs');
const { demoStream } = require('hrvfl/stream');
const { register } = require('prom-client');
const { from } = require('rxjs');

test('learns, is measured, and comes back from a file', async () => {
  const rows = [...demoStream({ rows: 300 })];
  const model = new OnlineClassifier();
  registerMetrics(model);
  from(rows).pipe(learnOnline(model)).subscribe();
  expect(await register.metrics()).toMatch(/hrvfl_learned_total\S* 300/);
  await saveModel('jest.hrvfl', model);
  const [{ features }] = rows;
  for (const copy of [OnlineClassifier.restore(readFileSync('jest.hrvfl')), await loadClassifier('jest.hrvfl')]) {
    expect(copy.predict(features)).toEqual(model.predict(features));
  }
});

test("reads the values that Node's own functions make", () => {
  const record = { at: new Date(0), sizes: new Float32Array([1, 2]), user: { age: 3 } };
  const [model, twin] = [new OnlineClassifier(), new OnlineClassifier()];
  model.learn(record, 'a');
  twin.learn(structuredClone(record), 'a');
  expect(twin.inputNames).toEqual(model.inputNames);
});

test('fits a batch model', () => {
  expect(fit([[1], [2], [8], [9]], ['a', 'a', 'b', 'b'], { hidden: 8 }).predict([9]).label).toBe('b');
});

test.each(['rows.csv', 'rows.parquet'])('reads %s', async (file) => {
  const { labels } = await readExamples(file);
  expect(labels.slice(0, 2)).toEqual(['fraud', 'genuine']);
});

test('loads the Kafka connector', async () => {
  await expect(followModel({ brokers: [] })).rejects.toThrow(/brokers/);
});

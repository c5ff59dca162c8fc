// Stores models as a release saves them, for the test that later releases open them. Run it once for each format:
// npx tsx scripts/snapshot-fixtures.ts test/learner/fixtures/vN
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { fit } from '../src/batch/index.ts';
import { OnlineClassifier, type Predictor } from '../src/index.ts';
import { CASES, type Row, rowsOf } from '../test/learner/fixtures/v1/streams.ts';

const PROBES = 100;
const [folder] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });
const expected: Record<string, object> = {};

function taught(name: string, rows: readonly Row[] = rowsOf(name).training, audits = false): OnlineClassifier {
  const model = new OnlineClassifier(CASES[name].options);
  rows.forEach(({ features, label, truth }, row) => {
    if (!audits) model.learn(features, label);
    else if (row % 10) model.learn(features, label, { source: `rule ${row % 3}` });
    else model.learn(features, truth, { source: `rule ${row % 3}`, auditOf: label });
  });
  return model;
}

function store(file: string, stream: string, model: Predictor, snapshot: Uint8Array = model.snapshot()): void {
  const probes = rowsOf(stream).probes.slice(0, PROBES);
  const labels = probes.map(({ features }) => model.predict(features).label);
  const { classes, inputNames } = model;
  const stats = model instanceof OnlineClassifier ? model.stats() : undefined;
  expected[file] = { stream, classes, inputNames, labels, stats };
  writeFileSync(join(folder, `${file}.hrvfl.gz`), gzipSync(snapshot, { level: 9 }));
}

for (const name of ['awake-fast-heads', 'text', 'many-classes']) store(name, name, taught(name));

const audited = taught('trusted-labels', undefined, true);
store('audits', 'trusted-labels', audited);
store('model-layer', 'trusted-labels', audited, audited.snapshot({ trainer: false }));

// A drift, and then a sorted batch of which rows still wait.
const { training } = rowsOf('two-classes');
const swapped = training.slice(0, 1200).map((row) => ({ ...row, label: row.label === '0' ? '1' : '0' }));
const sorted = training.slice(2700).filter(({ label }) => label === '0');
store('drift-and-batch', 'two-classes', taught('two-classes', [...swapped, ...training.slice(1200, 2700), ...sorted]));

const texts = rowsOf('batch-text').training;
const [records, labels] = [texts.map(({ features }) => features), texts.map(({ label }) => label)];
store('batch', 'batch-text', fit(records, labels, CASES['batch-text'].options));
writeFileSync(join(folder, 'expected.json'), `${JSON.stringify(expected)}\n`);

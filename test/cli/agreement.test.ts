import { gzipSync } from 'node:zlib';
import { from, lastValueFrom, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { learnOnline } from '../../src/operators/index.ts';
import { evenNoise, syntheticStream } from '../../src/stream/generators/index.ts';
import { payments, sameBytes, toCsv, toJsonLines, workspace } from './run.ts';

function numbers(rows: number) {
  const stream = evenNoise(syntheticStream({ rows, inputs: 12, classes: 3 }), { rate: 0.2, classes: [0, 1, 2] });
  return Array.from(stream, ({ features, label, truth }, row) => ({
    features: { ...features, x1: Math.round(features.x1 * 1000) / 1000 || 0, x2: row % 7 ? features.x2 : null },
    label: `c${label}`,
    truth: `c${truth}`,
  }));
}

async function expectAgreement(rows) {
  const model = new OnlineClassifier();
  const predictions = rows.map(({ features, label }) => model.learn(features, label).prediction.label);
  const accuracy = rows.filter(({ truth }, row) => truth === predictions[row]).length / rows.length;

  const piped = new OnlineClassifier();
  const events = await lastValueFrom(from<(typeof rows)[number][]>(rows).pipe(learnOnline(piped), toArray()));
  expect(events.map(({ prediction }) => prediction?.label)).toEqual(predictions);
  expect(sameBytes(piped.snapshot(), model.snapshot())).toBe(true);

  const files = {
    'rows.csv': toCsv(rows, true),
    'rows.csv.gz': gzipSync(toCsv(rows, true), { level: 1 }),
    'events.jsonl': toJsonLines(rows),
    'flat.jsonl': toJsonLines(rows.map(({ features, label, truth }) => ({ ...features, label, truth }))),
  };
  const { json, read } = workspace(files);
  for (const name of [...Object.keys(files), '-']) {
    const summary = json(
      `learn ${name} --truth truth --model ${name.replace('-', 'pipe')}.hrvfl`,
      name === '-' ? files['rows.csv.gz'] : '',
    );
    expect(summary.accuracy, name).toBe(accuracy);
    expect(sameBytes(read(`${name.replace('-', 'pipe')}.hrvfl`), model.snapshot()), name).toBe(true);
  }
}

describe('the class, the operator and the command make the same predictions and the same model', () => {
  it('from numbers and gaps', () => expectAgreement(numbers(3000)));
  it('from numbers and categories', () => expectAgreement(payments(3000, 0.2)));
  it('from a file large enough for a second thread', { tags: 'slow' }, () => expectAgreement(numbers(60_000)));

  it('with weights, trusted labels and rows without a label', () => {
    const rows = numbers(1000).map(({ features, label }, row) => ({
      features,
      label: row % 11 ? label : null,
      weight: 1 + (row % 3),
      trusted: row % 20 === 0,
    }));
    const model = new OnlineClassifier();
    for (const { features, label, ...options } of rows) if (label) model.learn(features, label, options);

    const { succeed, read } = workspace({ 'rows.csv': toCsv(rows, true), 'events.jsonl': toJsonLines(rows) });
    succeed('learn rows.csv --weight weight --trusted trusted --model a');
    succeed('learn events.jsonl --model b');
    expect([sameBytes(read('a'), model.snapshot()), sameBytes(read('b'), model.snapshot())]).toEqual([true, true]);
  });
});

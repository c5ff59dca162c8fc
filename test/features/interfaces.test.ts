import fc from 'fast-check';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, it } from 'vitest';
import { RecordDecoder } from '../../connectors/kafka/pipeline/decoder.ts';
import { featuresOf } from '../../connectors/kafka/stored/event-text.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { seededRandom } from '../../src/random.ts';
import { sameBytes, toCsv, toJsonLines, workspace } from '../cli/run.ts';

type Value = number | bigint | boolean | string | Date;

const pick = <T>(list: readonly T[], draw: number): T => list[Math.floor(draw * list.length)];

/** By name: its type in Parquet, and its value for a draw from [0, 1). */
const COLUMNS: Record<string, [string, (draw: number, row: number) => Value]> = {
  price: ['DOUBLE', (draw) => Math.round(1e5 * draw - 2e4) / 100 || 0],
  tiny: ['DOUBLE', (draw) => 1e-9 * draw],
  shop: ['INT32', (draw) => (37 * Math.floor(30 * draw)) % 101],
  order_id: ['INT64', (_, row) => BigInt(5000 + row)],
  card: ['INT64', (draw) => 2n ** 60n + BigInt(Math.floor(20 * draw))],
  unix: ['INT64', (draw) => BigInt(1_700_000_000 + Math.floor(1e7 * draw))],
  at: ['TIMESTAMP', (draw) => new Date(1.7e12 + Math.floor(1e10 * draw))],
  flag: ['BOOLEAN', (draw) => draw < 0.5],
  size: ['STRING', (draw) => pick(['S', 'M', '38', '40.5', 'XL', 'São Paulo'], draw)],
  note: [
    'STRING',
    (draw) => pick(['很好吃', 'de\u0301c\u0327u, "really" so sad', 'ok', '12', 'top 👍', 'a@b.com'], draw),
  ],
};

const spelled = (value: Value | null) =>
  value instanceof Date ? value.toJSON() : value === null ? null : String(value);

function tableOf(names: string[], seed: number) {
  const random = seededRandom(seed);
  return Array.from({ length: 400 }, (_, row) => {
    const draws = names.map(random);
    const values = names.map((name, at) => (random() < 0.05 ? null : COLUMNS[name][1](draws[at], row)));
    const record = <T>(as: (value: Value | null) => T) =>
      Object.fromEntries(names.map((name, at) => [name, as(values[at])]));
    return {
      typed: record((value) => value),
      strings: record(spelled),
      label: Math.floor(30 * draws[0]) % 2 ? 'a' : 'b',
    };
  });
}

function learned(rows: { features: object; label: unknown }[]) {
  const model = new OnlineClassifier();
  const answers = rows.map(({ features, label }) => model.learn(features, label as string).prediction);
  return { model, answers };
}

it('reads a table alike as CSV, as JSON with strings and as Parquet, through the command, the class and Kafka', {
  tags: 'slow',
}, () => {
  const columns = fc.shuffledSubarray(Object.keys(COLUMNS), { minLength: 6 });
  const property = fc.property(columns, fc.nat(), (names, seed) => {
    const table = tableOf(names, seed);
    const events = table.map(({ strings, label }) => ({ features: strings, label }));
    const { model, answers } = learned(table.map(({ typed, label }) => ({ features: typed, label })));
    expect(learned(events).answers).toEqual(answers);

    const decoder = new RecordDecoder({}, {}, 1e6);
    const decoded = events.map(
      (event) => decoder.event({ key: null, value: Buffer.from(JSON.stringify(event)) } as never) as never,
    );
    const examples = decoded.map((event) => ({
      features: featuresOf(decoder.textOf(event)),
      label: decoder.inlineLabel(event)?.label,
    }));
    expect(learned(examples).answers).toEqual(answers);

    const columnData = [
      ...names.map((name) => ({ name, type: COLUMNS[name][0], data: table.map(({ typed }) => typed[name]) })),
      { name: 'label', type: 'STRING', data: table.map(({ label }) => label) },
    ];
    const parquet = new Uint8Array(parquetWriteBuffer({ columnData } as never));
    const files = { csv: toCsv(events), jsonl: toJsonLines(events), parquet };
    const { succeed, read } = workspace(files);
    const scored = decoded.map(({ features }) => model.predict(features).confidence);
    for (const file of Object.keys(files)) {
      succeed(`learn ${file} --model ${file}.hrvfl`);
      expect(sameBytes(read(`${file}.hrvfl`), model.snapshot()), file).toBe(true);
      const lines = succeed(`predict ${file} --model csv.hrvfl --json`).trim().split('\n');
      expect(lines.map((line) => JSON.parse(line).prediction.confidence)).toEqual(
        scored.map((p) => expect.closeTo(p, 5)),
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 3, endOnFailure: true });
});

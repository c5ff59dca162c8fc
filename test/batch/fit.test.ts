import fc from 'fast-check';
import { Matrix } from 'ml-matrix';
import { firstValueFrom, of } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { type FitOptions, FittedModel, fit, MODELS } from '../../src/batch/index.ts';
import { InputError, OnlineClassifier, restoreModel, SnapshotError } from '../../src/index.ts';
import { classify } from '../../src/operators/index.ts';
import { seededRandom } from '../../src/random.ts';
import { accuracyOn, messages, sectors } from './data.ts';

const train = sectors(600, { classes: 3 });
const fresh = sectors(500, { classes: 3, seed: 2 });
const small = { hidden: 48 };

describe.each(MODELS)('%s', (name) => {
  test('learns untuned, is as sure as it is right, and survives a snapshot', () => {
    const model = fit(train.rows, train.labels, { model: name });
    const accuracy = accuracyOn(model, fresh);
    const predictions = fresh.rows.map((row) => model.predict(row));
    expect(accuracy).toBeGreaterThan(0.88);
    expect(Math.abs(predictions.reduce((sum, p) => sum + p.confidence, 0) / 500 - accuracy)).toBeLessThan(0.05);
    const restored = restoreModel(model.snapshot());
    expect(fresh.rows.map((row) => restored.predict(row))).toEqual(predictions);
    expect(Buffer.compare(restored.snapshot(), model.snapshot())).toBe(0);
  });

  test("takes the HawkEye loss, and its paper's features", () => {
    expect(
      accuracyOn(fit(train.rows, train.labels, { ...small, model: name, loss: 'hawkeye' }), fresh),
    ).toBeGreaterThan(0.8);
    const model = fit(train.rows, train.labels, { ...small, model: name, preset: 'paper', loss: 'squared' });
    expect(accuracyOn(restoreModel(model.snapshot()), fresh)).toBeGreaterThan(0.75);
  });

  test.each([10, 150])('reads free text, with %i words to a class', (words) => {
    const { rows, labels } = messages(500, words);
    expect(accuracyOn(fit(rows, labels, { ...small, model: name }), messages(200, words, 2))).toBeGreaterThan(0.95);
  });
});

describe('rows', () => {
  test('arrays, a Matrix and a typed array give one model, and are left untouched', () => {
    const flat = Float64Array.from(train.rows.flat());
    const snapshots = [train.rows, new Matrix(train.rows), flat].map((rows) =>
      fit(rows, train.labels, small).snapshot(),
    );
    expect(snapshots.map((bytes) => Buffer.compare(bytes, snapshots[0]))).toEqual([0, 0, 0]);
    expect(Array.from(flat)).toEqual(train.rows.flat());
  });

  test('named columns are read as records, in any key order, and predictMany agrees with predict', () => {
    const columns = ['a', 'b', 'c', 'd'];
    const record = ([a, b, c, d]: number[]) => ({ d, b, a, c });
    const model = fit(new Matrix(train.rows), train.labels, { ...small, columns });
    expect(Buffer.compare(fit(train.rows.map(record), train.labels, small).snapshot(), model.snapshot())).toBe(0);
    expect(model.inputNames).toEqual(columns);
    const many = model.predictMany(new Matrix(fresh.rows), { columns });
    const single = fresh.rows.map((row) => model.predict(record(row)));
    expect(Array.from(many.predicted, (index) => many.classes[index])).toEqual(single.map(({ label }) => label));
    expect(Array.from(many.probabilities)).toEqual(
      single.flatMap((p) => many.classes.map((c) => p.probabilities[String(c)])),
    );
  });

  test('rows sorted by class fit as well as shuffled ones', () => {
    const order = train.rows.map((_, i) => i).sort((a, b) => train.labels[a] - train.labels[b]);
    const model = fit(
      order.map((i) => train.rows[i]),
      order.map((i) => train.labels[i]),
    );
    expect(accuracyOn(model, fresh)).toBeGreaterThan(0.92);
  });

  test('a category with hundreds of rare values is learned', () => {
    const rows = Array.from({ length: 1800 }, (_, i) => ({ shop: `s${i % 600}` }));
    const truths = rows.map((_, i) => seededRandom(i % 600)() < 0.5);
    expect(accuracyOn(fit(rows, truths, small), { rows, truths })).toBeGreaterThan(0.99);
  });

  test('labels with one text are one class, and 0 and false are labels', () => {
    const model = fit([[0], [10], [10], [20]], [0, 1, '1', false]);
    expect(model.classes).toEqual([0, 1, false]);
    expect(model.predict([10])).toMatchObject({ label: 1, modelVersion: 4 });
  });

  test.each(MODELS)('%s recalls a handful of rows', (model) => {
    const rows = [{ amount: 12.5 }, { amount: 9000 }, { amount: 20 }, { amount: 7000 }];
    const truths = ['genuine', 'fraud', 'genuine', 'fraud'];
    for (const count of [2, 3, 4]) {
      const few = { rows: rows.slice(0, count), truths: truths.slice(0, count) };
      expect(accuracyOn(fit(few.rows, few.truths, { model }), few)).toBe(1);
    }
  });

  test('any few records, with gaps and wild values, give valid probabilities', () => {
    const value = fc.oneof(fc.double(), fc.string(), fc.boolean(), fc.constant(null), fc.constant(7));
    const record = fc.dictionary(fc.constantFrom('a', 'b', 'c'), value);
    const examples = fc.array(fc.tuple(record, fc.constantFrom('x', 'y', '__proto__')), {
      minLength: 1,
      maxLength: 30,
    });
    const variant = fc.constantFrom<FitOptions>({}, { preset: 'paper' }, { solver: 'pseudoinverse' }, { C: 1000 });
    const property = fc.property(
      examples,
      record,
      fc.constantFrom(...MODELS),
      variant,
      (pairs, query, model, options) => {
        const fitted = fit(
          pairs.map(([row]) => row),
          pairs.map(([, label]) => label),
          { model, hidden: 6, ...options },
        );
        const probabilities = Object.values(fitted.predict(query).probabilities);
        expect(probabilities.reduce((sum, p) => sum + p)).toBeCloseTo(1, 9);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 120 });
  });

  test.each([
    [() => fit([], []), 'no labelled rows'],
    [() => fit([[1], [2]], ['a']), '2 rows and 1 labels'],
    [() => fit(new Matrix(3, 2), ['a', 'b']), '3 rows and 2 labels'],
    [() => fit(new Float32Array(5), ['a', 'b']), '5 values do not make 2 rows'],
    [() => fit(new Float32Array(4), ['a', 'b'], { columns: ['x'] }), '2 columns, not 1'],
    [() => fit([[1], [2]], ['a', null as never]), 'the row at index 1: a label must be'],
    [() => fit([[1], [2], 'three' as never], [1, 2, 3]), 'the row at index 2: features must be'],
    [() => fit(new Float32Array(7000), new Uint8Array(7000), { solver: 'dual', hidden: 4 }), 'limit of 6144'],
  ])('bad input %# is refused', (attempt, message) => {
    expect(attempt).toThrow(InputError);
    expect(attempt).toThrow(message);
  });

  test.each([
    [{ model: 'svm' }, 'model must be one of'],
    [{ hiden: 4 }, '"hiden" is not an option'],
    [{ C: 0 }, 'C must be'],
    [{ layers: 2 }, 'has one layer'],
    [{ model: 'elm', directLinks: true }, 'no direct links'],
    [{ combine: 'vote' }, 'no ensemble'],
    [{ solver: 'pseudoinverse', C: 1 }, 'no ridge'],
  ])('the options %o are refused', (options, message) => {
    expect(() => fit([[1]], ['a'], options as FitOptions)).toThrow(message);
  });
});

describe('answers', () => {
  test('30% wrong labels cost a few points, and the same seed gives the same model', () => {
    const { rows, labels } = sectors(3000, { noise: 0.3 });
    const [model, twin, other] = [1, 1, 2].map((seed) => fit(rows, labels, { hidden: 128, seed }));
    expect(accuracyOn(model, sectors(1000, { seed: 2 }))).toBeGreaterThan(0.9);
    expect(twin.predict(rows[0])).toEqual(model.predict(rows[0]));
    expect(other.predict(rows[0])).not.toEqual(model.predict(rows[0]));
  });

  test.each([{}, { C: 500 }, { model: 'drvfl', loss: 'hawkeye' }] as const)(
    'a few distinct rows, repeated and separable, do not upset the descent, with %o',
    (options) => {
      const rows = sectors(2000).rows.map(([x, y]) => ({ region: x > 0.8 ? 'south' : 'north', large: y > 0.3 }));
      const truths = rows.map(({ region, large }) => region === 'south' || large);
      for (const seed of [0, 1, 2]) {
        const model = fit(rows, truths, { ...options, seed });
        expect(accuracyOn(model, { rows, truths })).toBe(1);
        expect(model.solutions[0].converged).toBe(true);
      }
    },
  );

  test('a model that knows nothing is only as sure as the class shares', () => {
    const { rows } = sectors(3000);
    const random = seededRandom(9);
    const model = fit(
      rows,
      rows.map(() => random() < 0.7),
      small,
    );
    for (const row of rows.slice(0, 20))
      expect(Math.abs(model.predict(row).probabilities.true - 0.7)).toBeLessThan(0.1);
  });

  test('a vote differs from the average, and is about as accurate', () => {
    const [vote, average] = (['vote', 'average'] as const).map((combine) =>
      fit(train.rows, train.labels, { model: 'edrvfl', hidden: 16, layers: 4, combine }),
    );
    expect(fresh.rows.some((row) => vote.predict(row).label !== average.predict(row).label)).toBe(true);
    expect(Math.abs(accuracyOn(vote, fresh) - accuracyOn(average, fresh))).toBeLessThan(0.03);
  });

  test('thresholds and abstention act on the probabilities', () => {
    const options = { ...small, threshold: { label: 2, probability: 0.05 } };
    const [gated, shy] = [options, { ...small, abstainBelow: 0.9 }].map((own) => fit(train.rows, train.labels, own));
    for (const row of fresh.rows) {
      expect(gated.predict(row).label === 2).toBe(gated.predict(row).probabilities[2] >= 0.05);
      expect(shy.predict(row).label === null).toBe(shy.predict(row).confidence < 0.9);
    }
  });

  test('classify takes a fitted model', async () => {
    const model = fit(train.rows, train.labels, small);
    const event = await firstValueFrom(of({ features: fresh.rows[0] }).pipe(classify(model)));
    expect(event.prediction).toEqual(model.predict(fresh.rows[0]));
  });
});

describe('snapshots', () => {
  test("each kind of model refuses the other's", () => {
    expect(() => OnlineClassifier.restore(fit([[1]], ['a']).snapshot())).toThrow(SnapshotError);
    expect(() => FittedModel.restore(new OnlineClassifier().snapshot())).toThrow(SnapshotError);
    expect(restoreModel(new OnlineClassifier().snapshot())).toBeInstanceOf(OnlineClassifier);
  });
});

import { describe, expect, it } from 'vitest';
import { checkExample, InputError, LIMITS, OnlineClassifier } from '../../src/index.ts';
import { examples, fingerprint, trained } from './support.ts';

const cycle = { inner: {} };
cycle.inner = cycle;
const long = 'n'.repeat(LIMITS.labelLength + 1);

describe('bad input is refused by name, and leaves the model as it was', () => {
  const model = trained(examples(100));
  const before = fingerprint(model);
  const refuses = (call, message) => {
    const { rejects } = model.totals();
    expect(call).toThrow(expect.objectContaining({ constructor: InputError, message: expect.stringMatching(message) }));
    expect(fingerprint(model)).toBe(before);
    expect(model.totals().rejects).toBe(rejects + 1);
  };

  it.each([
    [null, /must be a record or an array, not null/],
    ['x=1', /not a string/],
    [new Map([['x', 1]]), /not a Map/],
    [{ fresh: 1, tags: new Set() }, /"tags" is a Set/],
    [{ a: { callback() {} } }, /"a.callback" is a function/],
    [cycle, /nests more than 32 levels/],
    [{ wide: new Uint8Array(1e8) }, /more than 65536 values/],
    [{ text: 'a '.repeat(LIMITS.textLength) }, /characters of text, at "text"/],
    [{ [long]: 1 }, /name "n+…" is over 1024/],
  ])('features %#', (features, message) => {
    refuses(() => model.learn(features as object, 'new class'), message);
    refuses(() => model.predict(features as object), message);
    expect(() => checkExample(features)).toThrow(message);
  });

  it.each([null, undefined, NaN, Infinity, {}, long])('label %#', (label) => {
    refuses(() => model.learn({ fresh: 1 }, label as string), /label/);
  });

  it.each([-1, NaN, Infinity, '2'])('weight %s', (weight) => {
    refuses(() => model.learn({ fresh: 1 }, 0, { weight: weight as number }), /weight must be a number from 0/);
  });

  it('rows in bulk, of which none is learned if one is bad', () => {
    const six = new Float64Array(6);
    refuses(() => model.learnMany(six, [0, 1, NaN]), /label/);
    refuses(() => model.learnMany(six, [0, 1, 0, 1]), /6 values do not make 4 rows/);
    refuses(() => model.learnMany(six, [0, 1], { columns: 2 }), /6 values do not make 2 rows of 2/);
    refuses(() => model.learnMany(six, [0, 1], { weights: [1] }), /weights has 1 values for 2 rows/);
    refuses(() => model.learnMany(six, [0, 1], { weights: [1, -1] }), /weight must be/);
    refuses(() => model.predictMany(six), /give the `columns` option/);
    refuses(() => model.predictMany(six, { columns: ['a', 'a'] }), /two columns have one name/);
    refuses(() => model.predictMany([[1]] as never), /typed array or a Matrix/);
    refuses(
      () =>
        model.learnMany(
          new Float64Array(2002),
          Array.from({ length: 2002 }, (_, row) => row >> 1),
        ),
      /limit of 1000 classes/,
    );
  });
});

it('a class past the limit is refused, and the known ones are still learned', () => {
  const rows = Array.from({ length: 5 * LIMITS.classes }, (_, row) => ({ features: {}, label: Math.floor(row / 5) }));
  const model = trained(rows, { hidden: 0 });
  expect(() => model.learn({}, 'one more')).toThrow(/"one more" would take the model past its limit of 1000 classes/);
  const { version } = model;
  model.learn({}, 7);
  expect(model.version).toBe(version + 1);
});

it.each([
  [{ hiden: 3 }, TypeError, /"hiden" is not an option/],
  [{ a: '1' }, TypeError, /a must be a number/],
  [{ momentum: 1 }, RangeError, /momentum must be a number from 0 to 0.99, not 1/],
  [{ layers: 1.5 }, RangeError, /whole number/],
  [{ loss: 'hinge' }, RangeError, /one of hawkeye, squared, huber/],
  [{ text: 'body' }, TypeError, /array of input names/],
  [{ flipRates: { a: { b: 0.6, c: 0.5 } } }, RangeError, /flipRates.a must list only the wrong labels/],
  [{ threshold: 0.3 }, TypeError, /threshold.label/],
  [{ layers: 10, depth: 'stacked', hidden: 256 }, RangeError, /2048 units in all/],
])('the option %j is refused', (options, type, message) => {
  expect(() => new OnlineClassifier(options as object)).toThrow(type);
  expect(() => new OnlineClassifier(options as object)).toThrow(message);
});

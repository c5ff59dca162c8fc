import { describe, expect, it } from 'vitest';
import { read } from './helpers.ts';

const lines = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

describe('JSON Lines', () => {
  it('reads flat records and events alike, and keeps the truth out of both', async () => {
    const features = { x: 1, user: { tags: ['a'] }, zip: 'N1' };
    const about = { id: 'e1', label: 0, truth: false };
    const flat = await read(lines({ ...features, ...about }), { truth: 'truth' });
    const events = await read(lines({ features, ...about }), { truth: 'truth' });
    expect(flat.rows).toEqual([{ line: 1, features, ...about }]);
    expect(events.rows).toEqual([{ line: 1, features, ...about, weight: 1, trusted: false }]);
  });

  it('keeps the truth out wherever it is and however a later record spells it', async () => {
    const content = lines(
      { features: { x: 1, truth: 'b' }, label: 'a' },
      { features: { X: 2, Truth: 'a' }, LABEL: 'b' },
    );
    const { rows } = await read(content, { truth: 'truth' });
    expect(rows.map(({ features, label, truth }) => [features, label, truth])).toEqual([
      [{ x: 1 }, 'a', 'b'],
      [{ x: 2 }, 'b', 'a'],
    ]);
  });

  it("takes an event's weight and trust, but not its inputs of those names", async () => {
    const features = { weight: 70, label: 'own brand' };
    const { rows } = await read(
      lines({ features, label: 'a' }, { features: [1, 2], label: 'a', weight: 2, trusted: true }),
    );
    expect(rows).toMatchObject([
      { features, weight: 1, trusted: false },
      { features: { 0: 1, 1: 2 }, weight: 2, trusted: true },
    ]);
  });

  it('takes roles by their paths, and keeps them out of the inputs', async () => {
    const content = lines(
      { payload: { op: 'c', after: { key: 7, amount: 1, Outcome: true, gold: [false] } } },
      { payload: { op: 'd', after: null } },
    );
    const options = { label: 'payload.after.outcome', id: 'payload.after.key', truth: 'payload.after.gold.0' };
    const after = { amount: 1, gold: [null] };
    expect((await read(content, options)).rows).toEqual([
      { line: 1, features: { payload: { op: 'c', after } }, label: true, id: 7, truth: false },
      { line: 2, features: { payload: { op: 'd', after: null } }, label: null, id: '', truth: null },
    ]);
  });

  it('takes a name with a dot as it is, and a path beside an event', async () => {
    expect((await read(lines({ x: 1, 'a.b': 'y' }), { label: 'a.b' })).examples).toEqual([[{ x: 1 }, 'y']]);
    expect((await read(lines({ features: { x: 1 }, a: { b: 'y' } }), { label: 'a.b' })).examples).toEqual([
      [{ x: 1 }, 'y'],
    ]);
  });

  it('leaves strings to the model, unless told how the file spells them', async () => {
    const content = lines({ x: '1.234', day: '01/02/2024', gap: 'NA', label: 'a' });
    const { rows, notes } = await read(content);
    expect([rows[0].features, notes]).toEqual([{ x: '1.234', day: '01/02/2024', gap: 'NA' }, []]);
    const told = await read(content, { decimal: ',', dates: 'dmy' });
    expect(told.rows[0].features).toEqual({ x: 1234, day: new Date('2024-02-01') });
  });

  it('takes labels and ids out of their wrappers', async () => {
    const content = lines({ _id: { $oid: '65a1b2c3' }, x: 1, label: { string: 'a' } });
    expect((await read(content)).rows).toEqual([{ line: 1, id: '65a1b2c3', features: { x: 1 }, label: 'a' }]);
  });

  it('skips blank lines and comments, and takes any key', async () => {
    const { rows } = await read('\uFEFF// exported\r\n\r\n{"__proto__":1,"label":null}\r\n');
    expect(rows).toMatchObject([{ line: 3, label: null }]);
    expect(Object.keys(rows[0].features)).toEqual(['__proto__']);
  });

  it("reads Python's NaN and Infinity as gaps", async () => {
    const { examples } = await read('{"x": NaN, "y": -Infinity, "z": "a \\" NaN", "label": "Infinity"}\n');
    expect(examples).toEqual([[{ z: 'a " NaN' }, 'Infinity']]);
  });

  it.each([
    ['{"x":1,"label":"a"}\n{"x":\n', /line 2: not valid JSON/],
    ['{"x":1,"label":"a"}\n{"x":1,"label":[1]}\n', /line 2: the label .* is not a single value/],
    ['[\n  {"x":1,"label":"a"}\n]\n', /line 1: expected one JSON object on each line/],
  ])('names the line of a fault in %j', async (content, message) => {
    expect((await read(content)).error).toMatch(message);
  });

  it('refuses a truth column that is not there, since the real one would be learned from', async () => {
    expect((await read(lines({ x: 1, label: 1, gold: 1 }), { truth: 'glod' })).error).toMatch(/no column "glod"/);
  });
});

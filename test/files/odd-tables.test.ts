import fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { read } from './helpers.ts';

const repeat = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join('');

describe.each(['\t', '|'])('quotes between %j', (delimiter) => {
  const header = ['a', 'label', 'b'];
  const rowsOf = (cell: fc.Arbitrary<string>) => fc.array(fc.tuple(cell, fc.constant('y'), cell), { minLength: 1 });
  const padding = fc.constantFrom(0, 210).map((count) => Array.from({ length: count }, () => ['p', 'y', 'q']));

  async function readsBack(cell: fc.Arbitrary<string>, write: (rows: string[][]) => string) {
    const property = fc.asyncProperty(
      padding,
      rowsOf(cell),
      fc.constantFrom(3, 40, Infinity),
      async (top, odd, size) => {
        const rows = [...top, ...odd];
        const { examples, error } = await read(write([header, ...rows]), {}, size);
        expect({ examples, error }).toEqual({ examples: rows.map(([a, label, b]) => [{ a, b }, label]) });
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 120 });
  }

  it('are text in a file that never quotes', async () => {
    const cell = fc.constantFrom('plain', '"opens', 'closes"', '"Hi" she said', 'a "b" c', '"', '"a" and "b"');
    await readsBack(cell, (rows) => rows.map((cells) => cells.join(delimiter)).join('\n'));
  });

  it('are quotes in a file from a spreadsheet', async () => {
    const cell = fc.constantFrom('plain', '"opens', 'two\nlines', 'a\n\n"b"\nc', `a${delimiter}b`, '"whole"');
    await readsBack(cell, (rows) => Papa.unparse(rows, { delimiter, newline: '\n' }));
  });
});

describe('one odd cell in a column of text', () => {
  const table = (at: number, odd: string, usual = 'at home') =>
    `day;place;label\n${repeat(400, (row) => `${row < 300 ? '01' : '25'}/0${row === 9 ? '1' : '2'}/2015;${row === at ? odd : usual};a\n`).replace('01/01', '13/01')}`;

  it.each(['2/26/14', '1,234', '"Hi" she said'])('%s is text, early or late', async (odd) => {
    for (const at of [0, 350]) {
      const { rows, error } = await read(table(at, odd));
      expect([error, rows[at].features.place, rows[1].features.day]).toEqual([undefined, odd, new Date('2015-02-01')]);
    }
  });

  it('is text in a column that starts empty, and in JSON strings', async () => {
    const sparse = `x,note,label\n${repeat(300, () => '1,,a\n')}1,call back,a\n1,1/2/14,a\n`;
    expect((await read(sparse)).rows.at(-1).features.note).toBe('1/2/14');
    const json = ['at home', 'Lyon', '1/2/14'].map((place) => `${JSON.stringify({ place, label: 'a' })}\n`).join('');
    expect((await read(json, { decimal: '.' })).rows[2].features.place).toBe('1/2/14');
  });
});

it.each([
  ['2024-01-01 99:99', undefined],
  ['2024-01-01 24:30', undefined],
  ['2024-01-01 10:60', undefined],
  ['2024-01-01 10:00:75', undefined],
  ['1 Jan 2024 13:00 pm', undefined],
  ['2024-01-01T10:00+99:00', undefined],
  ['0100-02-29', undefined],
  ['2024-01-01 24:00', '2024-01-02T00:00Z'],
  ['0001-01-01', '0001-01-01T00:00Z'],
  ['29.02.0004', '0004-02-29T00:00Z'],
])('reads %s as a date only if there is such a time', async (cell, time) => {
  expect((await read(`x,label\n${cell},a\n`)).rows[0].features.x).toEqual(time ? new Date(time) : cell);
});

describe('columns that a model knows by number', () => {
  const options = { label: undefined, known: ['1', '2', '3'], onlyKnown: true };

  it.each(['3,1,2\n4,5,6\n', '7,8,9\n1,2,3\n4,5,6\n', '1,1,2\n', 'x,y,z\nu,v,w\n', '2,5,7\n'])(
    'are not matched to a row of values in %j',
    async (content) =>
      expect(await read(content, options)).toMatchObject({ rows: [], error: expect.stringContaining('--no-header') }),
  );

  it('are matched to a header in order, with a note, or in any order when told', async () => {
    const inOrder = await read('1,2,3\n4,5,6\n', options);
    expect([inOrder.rows[0].features, inOrder.notes]).toEqual([
      { 1: 4, 2: 5, 3: 6 },
      [expect.stringContaining('--no-header')],
    ]);
    expect((await read('3,1,2\n4,5,6\n', { ...options, header: true })).rows[0].features).toEqual({ 1: 5, 2: 6, 3: 4 });
  });
});

describe('an id whose first values all differ', () => {
  const record = (at: number) => ({ order_id: 1000 + at, user_id: at, index: at, x: 1.5, label: 'a' });

  it.each([
    ['a table', `order_id,user_id,index,x,label\n${repeat(300, (at) => `${Object.values(record(at)).join(',')}\n`)}`],
    ['JSON Lines', repeat(300, (at) => `${JSON.stringify(record(at))}\n`)],
  ])('names the rows of %s, and is an input unless it is a position or is named as the id', async (_, content) => {
    const last = async (options) =>
      (await read(content, options)).rows.map(({ id, features }) => [Number(id), features])[299];
    expect(await last({})).toEqual([1299, { order_id: 1299, user_id: 299, x: 1.5 }]);
    expect(await last({ id: 'user_id', keep: ['index'] })).toEqual([299, { order_id: 1299, index: 299, x: 1.5 }]);
  });

  it('keeps every digit of a long one, wherever in a table it first comes', async () => {
    const { rows, notes } = await read(`card,label\n${repeat(300, () => '1.5,a\n')}9007199254740993,a\n`);
    expect([rows[300].features, notes]).toEqual([{ card: '9007199254740993' }, []]);
  });
});

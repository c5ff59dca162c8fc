import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readRows } from '../../connectors/files/read.ts';
import { chunked, read } from './helpers.ts';

const CLEAN = 'amount,city,label\n1234.5,Köln,fraud\n-0.25,"Paris, TX",fine\n,Oslo,fine\n';
const EXAMPLES = [
  [{ amount: 1234.5, city: 'Köln' }, 'fraud'],
  [{ amount: -0.25, city: 'Paris, TX' }, 'fine'],
  [{ city: 'Oslo' }, 'fine'],
];
const SEMICOLONS = 'amount;city;label\n1.234,5;Köln;fraud\n-0,25;Paris, TX;fine\n;Oslo;fine\n';
const filler = (count: number) => '1.5,2,a\n'.repeat(count);

describe('a table as people save it', () => {
  it.each(
    Object.entries({
      clean: CLEAN,
      gzipped: gzipSync(CLEAN),
      'a byte-order mark': `\uFEFF${CLEAN}`,
      CRLF: CLEAN.replaceAll('\n', '\r\n'),
      CR: CLEAN.replaceAll('\n', '\r'),
      'mixed line ends': CLEAN.replace('\n', '\r\n'),
      'no last line end': CLEAN.trimEnd(),
      'empty rows': `\n${CLEAN.replace('fraud\n', 'fraud\n\n   \n')},,\n\n`,
      'a title': `Payments, March,\n,,\n${CLEAN}`,
      comments: `# exported today\n${CLEAN}# the end\n`,
      'group names above the header': `Details,,Result\n${CLEAN}`,
      'semicolons and decimal commas': SEMICOLONS,
      "Excel's sep line": `sep=;\n${SEMICOLONS}`,
      tabs: SEMICOLONS.replaceAll(';', '\t'),
      'stray spaces': CLEAN.replace(/,(?! )/g, ' ,')
        .replace('Köln', ' Köln')
        .replace('Oslo', ' "Oslo"'),
      'a trailing delimiter': CLEAN.replaceAll('\n', ',\n'),
      'a trailing delimiter below the header only': CLEAN.replace(/(fraud|fine)\n/g, '$1,\n'),
      'NA for a gap': CLEAN.replace('\n,', '\nNA,'),
      '? for a gap': CLEAN.replace('\n,', '\n?,'),
      'a label in other letter case': CLEAN.replace('Oslo,fine', 'Oslo,FINE'),
      'the label column in other letter case': CLEAN.replace('label', 'Label '),
      'decomposed accents': CLEAN.normalize('NFD'),
      'an id column': CLEAN.replace(/^(?=.)/gm, (_, at) => (at === 0 ? 'ID,' : `${at},`)),
      "pandas' unnamed index": CLEAN.replace(/^(?=.)/gm, (_, at) => (at === 0 ? ',' : `${at},`)),
      'a row of totals': `${CLEAN}Total,1234.25,\n`,
      'the header repeated': CLEAN.replace('fraud\n', 'fraud\n\uFEFFamount,city,label\n'),
    }),
  )('reads %s as the clean file, however it is chunked', async (_, content) => {
    for (const size of [Infinity, 1, 7]) {
      const { examples, error } = await read(content, {}, size);
      expect({ examples, error }).toEqual({ examples: EXAMPLES });
    }
  });

  it('finds the header under a title without being told a column', async () => {
    const { rows } = await read(`Report;;\n${SEMICOLONS}`, { label: undefined });
    expect(rows[0].features).toEqual({ amount: 1234.5, city: 'Köln', label: 'fraud' });
  });

  it('reads a table without a header', async () => {
    const { examples } = await read('1,2,a\n3,4,b\n', { header: false, label: '3' });
    expect(examples).toEqual([
      [{ 1: 1, 2: 2 }, 'a'],
      [{ 1: 3, 2: 4 }, 'b'],
    ]);
  });

  it('keeps a row that starts with "Total" when others follow', async () => {
    expect((await read('firm,x,label\nTotal,1,0\nShell,2,1\n', {}, 1)).rows).toHaveLength(2);
  });

  it('takes any name as a column', async () => {
    for (const cell of ['1', 'text']) {
      const { rows } = await read(`__proto__,constructor,label\n${cell},2,a\n`);
      expect(Object.keys(rows[0].features)).toEqual(['__proto__', 'constructor']);
    }
  });

  it('numbers lines as an editor does, past titles, blank lines and cells that span lines', async () => {
    const content = `Title\n\nx,y,label\n${filler(300)}\n"one\r\ntwo",1,b\n2,2,c\n`;
    for (const size of [Infinity, 5]) {
      const { rows } = await read(content, {}, size);
      expect(rows.slice(-3).map(({ line }) => line)).toEqual([303, 305, 307]);
      expect(rows.at(-2)?.features.x).toBe('one\ntwo');
    }
  });
});

describe('cells', () => {
  const date = (text: string) => new Date(text);
  it.each([
    ['1e3', 1000],
    ['+.5', 0.5],
    ['1,234.5', 1234.5],
    ['1,234', 1234],
    ['12,34,567', 1234567],
    ["1'234.5", 1234.5],
    ['−3', -3],
    ['(3.5)', -3.5],
    ['3.5-', -3.5],
    ['１２', 12],
    ['$1,200.00', 1200],
    ['-€5', -5],
    ['12%', 12],
    ['12 kg', 12],
    ['12 g', '12 g'],
    ['40-49', '40-49'],
    ['192.168.100.200', '192.168.100.200'],
    ['0x10', '0x10'],
    ['TRUE', true],
    ['false', false],
    ['#DIV/0!', undefined],
    ['inf', undefined],
    ['none', 'none'],
    ['2024-01-31', date('2024-01-31')],
    ['2024-01-31 10:00:05.5', date('2024-01-31T10:00:05.5Z')],
    ['2024-01-31T15:30+05:30', date('2024-01-31T10:00Z')],
    ['31.01.2024', date('2024-01-31')],
    ['31/01/2024', date('2024-01-31')],
    ['1/31/24 12:15 AM', date('2024-01-31T00:15Z')],
    ['31 Jan 2024', date('2024-01-31')],
    ['January 31, 2024', date('2024-01-31')],
    ['2024-02-30', '2024-02-30'],
  ])('reads %s', async (cell, value) => {
    const { rows } = await read(`weight_kg,label\n"${cell}",a\n`);
    expect(rows[0].features.weight_kg).toEqual(value);
  });

  it('settles an ambiguous number or date by the rest of the file, or by an option', async () => {
    const first = async (content: string, options = {}) => (await read(content, options)).rows[0].features.x;
    expect(await first('x;label\n1.234;a\n0,5;b\n')).toBe(1234);
    expect(await first('x;label\n1.234;a\n0.5;b\n')).toBe(1.234);
    expect(await first('x;label\n1,234;a\n', { decimal: ',' })).toBe(1.234);
    expect(await first('x,label\n01/02/2024,a\n13/02/2024,b\n')).toEqual(date('2024-02-01'));
    expect(await first('x,label\n01/02/2024,a\n', { dates: 'mdy' })).toEqual(date('2024-01-02'));
  });

  it('keeps the numbers of a column that turns out to hold text, and says so', async () => {
    const { rows, notes } = await read(`x,y,label\n${filler(500)}3+,2,a\n7,2,b\n`, {}, 1000);
    expect(rows.slice(-3).map(({ features }) => features.x)).toEqual([1.5, '3+', 7]);
    expect(notes).toEqual([expect.stringContaining('line 502: "3+" in column "x" is not a number')]);
  });

  it('keeps the cells of string columns as they are, and takes other gaps when told', async () => {
    const { examples } = await read('zip,x,label\n01234,-999,NA\n', { strings: ['zip'], missing: ['-999'] });
    expect(examples).toEqual([[{ zip: '01234' }, 'NA']]);
  });

  it('gives the very doubles that Number does, as typed arrays', async () => {
    const digits = fc.stringMatching(/^-?(\d{1,15}|\d{1,18}\.\d{1,18})$/);
    const doubles = fc.double({ noNaN: true, noDefaultInfinity: true }).map((x) => x.toExponential());
    const cell = fc.oneof(digits, doubles, fc.constant(''));
    const property = fc.asyncProperty(fc.array(fc.tuple(cell, cell), { minLength: 1 }), async (pairs) => {
      const content = `x,label,y\n${pairs.map(([x, y]) => `${x},"a",${y}\n`).join('')}`;
      const values = [];
      for await (const batch of readRows(chunked(content), { label: 'label' })) values.push(...batch.numeric!.values);
      expect(values).toEqual(pairs.flat().map((text) => (text === '' ? NaN : Number(text))));
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('gives the same rows and faults wherever the chunks end', async () => {
    const cell = fc.constantFrom(
      '1',
      '-2.5',
      '',
      'NA',
      '"3"',
      '"a,\nb"',
      'a"b',
      ' 4 ',
      '1,2',
      '5.',
      '-',
      'é',
      '"x""y"',
    );
    const line = fc.oneof(
      fc.tuple(cell, cell, cell).map((cells) => cells.join(',')),
      fc.constantFrom('', ',,', '1,2,b'),
    );
    const property = fc.asyncProperty(fc.array(line), fc.integer({ min: 1, max: 40 }), async (lines, size) => {
      const content = `x,y,label\n${filler(200)}${lines.join('\r\n')}`;
      const { rows, error } = await read(content, {}, size);
      expect(await read(content)).toMatchObject({ rows, error });
    });
    await fc.assert(property, { seed: 2, numRuns: 150 });
  });
});

describe('columns', () => {
  it('keeps every column that has a role out of the inputs', async () => {
    const options = { truth: 'truth', weight: 'w', trusted: 'checked', ignore: ['secret'] };
    const { rows } = await read('id,x,TRUTH,W,checked,Secret,label\n7,1,b,2.5,yes,9,a\n', options);
    expect(rows).toEqual([
      { line: 2, features: { x: 1 }, label: 'a', truth: 'b', weight: 2.5, trusted: true, id: '7' },
    ]);
  });

  it('spells names and labels as the model knows them', async () => {
    const options = { known: ['unit_price', 'x', 'X'], classes: ['Fraud', 1], onlyKnown: true };
    const { examples } = await read('Unit Price,X,x,new,label\n1,2,3,4,FRAUD\n1,2,3,4,1.0\n', options);
    const features = { unit_price: 1, X: 2, x: 3 };
    expect(examples).toEqual([
      [features, 'Fraud'],
      [features, 1],
    ]);
  });

  it('keeps single letters apart as labels, and any labels when told', async () => {
    expect((await read('x,label\n1,a\n1,A\n')).rows.map(({ label }) => label)).toEqual(['a', 'A']);
    expect((await read('x,label\n1,Aa\n1,AA\n', { exactSpelling: true })).rows[1].label).toBe('AA');
  });

  it('mends a slip in the case of a category, but keeps common spellings apart', async () => {
    const content = `region,gene,label\nNORTH,AA,a\n${'North,AA,a\nNorth,Aa,a\n'.repeat(4)}`;
    const { rows, notes } = await read(content);
    expect([rows[0].features, rows[2].features]).toEqual([
      { region: 'North', gene: 'AA' },
      { region: 'North', gene: 'Aa' },
    ]);
    expect(notes).toEqual([expect.stringContaining('line 2: "NORTH"'), expect.stringContaining('line 4: "Aa"')]);
  });

  it('passes over a row of units', async () => {
    const { rows, notes } = await read('mass,x,label\nkg,-,-\n1,2,0\n3,4,1\n5,6,0\n');
    expect([rows.map(({ line }) => line), notes]).toEqual([[3, 4, 5], ['line 2 is left out as a row of units']]);
  });
});

describe('a file that cannot be read', () => {
  it.each([
    ['nothing', '\n', 0, /no rows/],
    ['no label column', 'x,y\n1,2\n', 0, /no column "label".*--label.*"x", "y"/],
    ['no header', '1,2,a\n3,4,b\n', 0, /line 1: .*--no-header/],
    ['a repeated name', 'x,x,label\n', 0, /line 1: two columns are named "x"/],
    ['a short row', `x,y,label\n${filler(300)}1,a\n${filler(3)}`, 300, /line 302: expected 3 cells but found 2/],
    ['a long row', `x,y,label\n${filler(3)}1,5,2,a\n`, 3, /line 5: expected 3 cells but found 4/],
    ['an open quote', `x,y,label\n${filler(3)}"1,2,a\n${filler(3)}`, 3, /line 5: a quote opens/],
    ['a stray quote', `x,y,label\n"1,2,a\n"big" one",2,a\n`, 0, /line 2: text follows a closing quote/],
    ['an ambiguous number', 'x;label\n5;a\n1,234;a\n', 1, /line 3: in column "x", "1,234".*--decimal/],
    ['an ambiguous date', 'x,label\n01/02/2024,a\n', 0, /line 2: .*--dates/],
    ['dates in both orders', 'x,label\n13/02/2024,a\n02/13/2024,a\n', 1, /line 3: .*day first/],
    ['Latin-1', Buffer.from('x,label\n1,a\n2,é\n', 'latin1'), 1, /line 3: this is not UTF-8/],
    ['UTF-16', Buffer.from('\uFEFFx,label\n1,a\n', 'utf16le'), 0, /line 1: this is not UTF-8/],
    ['gzip that was cut short', gzipSync(`x,y,label\n${filler(5)}`).subarray(0, -4), 5, /line 7: the gzip data/],
    ['an endless line', `x,y,label\n${filler(1)}${'x'.repeat(17 * 2 ** 20)}`, 1, /line 3: longer than 16 MB/],
  ] as const)('names %s, after the rows before it', async (_, content, before, message) => {
    const { rows, error } = await read(content, {}, 2 ** 16);
    expect(error).toMatch(message);
    expect(rows).toHaveLength(before);
  });

  it('carries on past bad rows when someone takes them', async () => {
    const bad: number[] = [];
    const content = 'x,w,label\n1,1,a\n2\n3,-1,a\n4,,b\n';
    const { rows } = await read(content, { weight: 'w', onBadRow: ({ line }) => bad.push(line) });
    expect([rows.map(({ line, weight }) => [line, weight]), bad]).toEqual([
      [
        [2, 1],
        [5, 1],
      ],
      [3, 4],
    ]);
  });
});

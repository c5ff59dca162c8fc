import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readRows } from '../../connectors/files/read.ts';
import type { ReadOptions } from '../../connectors/files/types.ts';
import { chunked, read } from './helpers.ts';

/** Reads the lines as they are, and with a comment after them, at which a scanner gives up. Says if they were scanned. */
async function expectAlike(lines: string[], options: ReadOptions = {}) {
  const content = `${lines.join('\n')}\n`;
  const [scanned, general] = [await read(content, options), await read(`${content}# end\n`, options)];
  expect({ ...scanned, error: scanned.error?.slice(0, 30) }).toEqual({
    ...general,
    error: general.error?.slice(0, 30),
  });
  if (scanned.error) return false;
  for await (const { numeric, mixed } of readRows(chunked(content), { label: 'label', ...options })) {
    if (numeric || mixed) return true;
  }
  return false;
}

it('scans a table as the general reader reads it', async () => {
  const numbers = '1|-2.5|007|1e3|"4"||""|NA|-999|12345678901234567890| 7 |1.|-|true';
  const words = 'red|Red|"a,b"|"say ""hi"""|"two\nlines"|it"s|São Paulo|2024-01-31|x|y';
  const cell = fc.constantFrom(...`${numbers}|${words}|${'a long text '.repeat(8)}`.split('|'));
  const row = fc.oneof(
    { weight: 30, arbitrary: fc.tuple(cell, cell, fc.constantFrom('a', '"b"', '"c,d"', ''), cell) },
    fc.constantFrom(['x', 'y', 'label', 'z'], ['\uFEFF"x"', ' y', 'label', 'z'], ['', ' ', '""', '']),
  );
  const options = fc.constantFrom<ReadOptions>({}, { strings: ['y'] }, { missing: ['-999'] }, { id: 'z' });
  let scans = 0;
  const rows = fc.array(row, { minLength: 1, size: 'medium', maxLength: 20 });
  const property = fc.asyncProperty(rows, fc.constantFrom(',', '\t'), options, async (table, delimiter, given) => {
    const lines = [['x', 'y', 'label', 'z'], ['1', '2', 'a', '3'], ...table, ['1', '2', 'a', '3']].map((cells) =>
      cells.join(delimiter),
    );
    scans += Number(await expectAlike(lines, { delimiter, ...given }));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(scans).toBeGreaterThan(50);
});

it('scans JSON Lines as the general reader reads them', async () => {
  const literals = '1 -0.5 0 1e-7 0.12345678901234567 null NaN -Infinity true false';
  const strings = String.raw`"" "red" "12.5" "a\"b\\" "\u00e9\n" "é,}" "NaN"`;
  const good = fc.constantFrom(...`${literals} ${strings}`.split(' '));
  const bad = fc.constantFrom(
    '01',
    '1.',
    '+1',
    'nul',
    String.raw`"\x"`,
    '"a\tb"',
    '"open',
    '[1]',
    '{"x":1}',
    '1,"x":2',
  );
  const value = fc.oneof({ weight: 60, arbitrary: good }, bad);
  const keys = fc.shuffledSubarray(['x', 'y', 'é', String.raw`\u007a`, 'label', 'id'], { minLength: 2 });
  const record = fc.tuple(keys, fc.array(value, { minLength: 6, maxLength: 6 }), fc.constantFrom('', ' '));
  let scans = 0;
  const property = fc.asyncProperty(fc.array(record, { minLength: 1 }), fc.boolean(), async (records, asEvents) => {
    const lines = records.map(([names, values, space]) => {
      const pairs = (wanted: (name: string) => boolean) =>
        names.flatMap((name, at) => (wanted(name) ? `"${name}":${space}${values[at]}` : []));
      const isOuter = (name: string) => asEvents && (name === 'label' || name === 'id');
      const inner = `{${pairs((name) => !isOuter(name)).join(`,${space}`)}}`;
      return asEvents ? `{${[`"features":${space}${inner}`, ...pairs(isOuter)].join(`,${space}`)}}` : inner;
    });
    scans += Number(await expectAlike(lines));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
  expect(scans).toBeGreaterThan(80);
});

it('leaves a row that a model might refuse to the general reader', async () => {
  expect(await expectAlike(['x,label', `${'ﷺ'.repeat(60_000)},a`, 'red,b'])).toBe(false);
  expect(await expectAlike([`${'x'.repeat(1020)},label`, '2024-01-31,a'])).toBe(false);
});

import { describe, expect, it } from 'vitest';
import { read } from './helpers.ts';

const lines = (...records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

describe('where a label came from', () => {
  it.each([
    ['numbers', '2', 2],
    ['words', 'two', 'two'],
  ])('is read from the named columns of a table of %s', async (_, cell, x) => {
    const content = `x,by,was,label\n${cell},rule-7,,spam\n${cell},,Spam,ham\n`;
    expect((await read(content, { source: 'by', auditOf: 'was' })).rows).toEqual([
      { line: 2, features: { x }, label: 'spam', source: 'rule-7' },
      { line: 3, features: { x }, label: 'ham', auditOf: 'spam' },
    ]);
  });

  it('leaves a column or a flat field named source an input', async () => {
    for (const content of ['source,label\nweb,a\n', lines({ source: 'web', label: 'a' })]) {
      expect((await read(content)).rows).toMatchObject([{ features: { source: 'web' }, source: undefined }]);
    }
  });

  it.each([{}, { source: 'source' }])("is an event's own field, and not its input of that name", async (options) => {
    const features = { source: 'web' };
    const { rows } = await read(lines({ features, label: 'a', source: 12, auditOf: 'b' }), options);
    expect(rows).toMatchObject([{ features, source: '12', auditOf: 'b' }]);
  });

  it('refuses a source that is no name only where it was asked for', async () => {
    const content = lines({ features: { x: 1 }, label: 'a', source: { db: 'shop' } });
    expect((await read(content)).rows).toMatchObject([{ label: 'a', source: undefined }]);
    expect((await read(content, { source: 'source' })).error).toMatch(/line 1: the source .* is not a name/);
    expect((await read('x,label\n1,a\n', { auditOf: 'was' })).error).toMatch(/--audit-of/);
  });
});

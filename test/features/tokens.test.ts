import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Field } from '../../src/features/fields.ts';
import { SlotIndex } from '../../src/features/slot-index.ts';
import { Tokens } from '../../src/features/tokens.ts';
import { Words } from '../../src/features/words.ts';
import { Arena } from '../../src/kernels/arena.ts';
import { hashText, mix } from '../../src/random.ts';

it('finds slots as a Map does, while hashes come and go', () => {
  const [index, map] = [new SlotIndex(), new Map<number, number>()];
  for (let step = 0; step < 20_000; step++) {
    const hash = mix(mix(step) & 511);
    if (map.delete(hash)) index.delete(hash);
    else index.set(hash, map.set(hash, step).get(hash)!);
  }
  const hashes = Array.from({ length: 512 }, (_, key) => mix(key));
  expect(hashes.map((hash) => index.get(hash))).toEqual(hashes.map((hash) => map.get(hash) ?? -1));
  expect(index.size).toBe(map.size);
});

it("sorts a record's categories and drops their repeats, however many there are", () => {
  const arena = new Arena();
  const [tokens, raw, field] = [new Tokens(arena), arena.table(Float64Array, 1, 0), new Field('x', 'auto')];
  const hash = fc.oneof(fc.integer(), fc.constantFrom(0, 1, -(2 ** 31), 2 ** 31 - 1));
  const property = fc.property(fc.array(hash, { maxLength: 130, size: 'max' }), (hashes) => {
    tokens.clear();
    for (const own of hashes) tokens.add(own, field, true);
    tokens.resolve(raw);
    expect([...tokens.pack()[1]]).toEqual([...new Set(hashes)].sort((a, b) => a - b));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('parts ASCII text into the words that it has beside other scripts', () => {
  const hashesOf = (text: string, isLiteral: boolean) => {
    const words = new Words();
    words.add(text, isLiteral);
    return Array.from({ length: words.count }, (_, word) => words.hash(word, 7));
  };
  const expected = ['win', '$', '100', 'now', '!', '!', 'don', 't'];
  expect(hashesOf("WIN $100now!! Don't.", false)).toEqual(expected.map((word) => hashText(word, 7)));
  const property = fc.property(fc.string({ unit: 'binary-ascii', maxLength: 400 }), fc.boolean(), (text, isLiteral) => {
    expect(hashesOf(text, isLiteral)).toEqual(hashesOf(`${text} é`, isLiteral).slice(0, -1));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

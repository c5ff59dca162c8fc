import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Field } from '../../src/features/fields.ts';
import { Grams } from '../../src/features/grams.ts';
import { IntList } from '../../src/features/int-list.ts';
import { Tokens } from '../../src/features/tokens.ts';
import { WordHasher } from '../../src/features/word-hasher.ts';
import { Arena } from '../../src/kernels/arena.ts';
import { hashText, mix } from '../../src/random.ts';

it('keeps the tokens that recur, and finds every token that it holds, while one-offs come and go', () => {
  const arena = new Arena();
  const [tokens, raw, field] = [new Tokens(arena), arena.table(Float64Array, 1, 0), new Field('x', 'auto')];
  for (let row = 0; row < 5000; row++) {
    tokens.clear();
    for (let i = 0; i < 40; i++) tokens.add(mix(i === 0 ? row % 50 : 100 * row + 50 + i), field, false);
    tokens.resolve(raw);
    tokens.learn();
  }
  const { vocabulary } = tokens;
  expect(vocabulary.size).toBe(65_536);
  expect(vocabulary.saveModel().every((hash, slot) => vocabulary.slotOf(hash) === slot)).toBe(true);
  expect([mix(7), mix(51)].map((hash) => vocabulary.slotOf(hash) >= 0)).toEqual([true, false]);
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

it('hashes the words of any text as the host does, and ASCII as it does other scripts', () => {
  const arena = new Arena();
  const [words, grams] = [new IntList(arena), new Grams(arena)];
  const hasher = new WordHasher(arena, words, grams);
  grams.isWanted = true;
  const hashesOf = (text: string, isLiteral: boolean) => {
    const field = Object.assign(new Field('x', 'auto'), { hash: 7, isLiteral });
    grams.clear();
    words.struct.count = 0;
    expect(hasher.hash(field, text)).toBe(hashText(text, 7));
    return { words: [...words.view()], grams: [...grams.pack()] };
  };
  const expected = ['win', '$', 'now', '!', '!', 'don', 't', 'été'];
  expect(hashesOf("WIN $now!! Don't. Été", false).words).toEqual(expected.map((word) => hashText(word, ~7)));
  const property = fc.property(fc.string({ unit: 'binary-ascii', size: 'large' }), fc.boolean(), (text, isLiteral) => {
    expect(hashesOf(text, isLiteral)).toEqual(hashesOf(`${text}\u00a0`, isLiteral));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

// A record as the kernels see it, in one array that can be kept and read again. It holds no text.
import { check } from '../snapshot/checks.ts';
import type { Encoder } from './encoder.ts';
import { MOST_GRAMS } from './grams.ts';

/** In this order, after a header of their lengths. `numbers` and `codes` are pairs of a position and its value. */
const PARTS = ['numbers', 'codes', 'slots', 'categories', 'grams'] as const;
type Parts = Record<(typeof PARTS)[number], Int32Array>;

const LARGEST = 3.4e38;
const float = new Float32Array(1);
const bits = new Int32Array(float.buffer);

function partsOf(row: Int32Array): Parts {
  let end = PARTS.length;
  const [numbers, codes, slots, categories, grams] = PARTS.map((_, part) => row.subarray(end, (end += row[part])));
  return { numbers, codes, slots, categories, grams };
}

export function packRow({ raw, codes, tokens, grams }: Encoder): Int32Array {
  const numbers: number[] = [];
  for (let input = 0, { values, columns } = raw; input < columns; input++) {
    if (Number.isNaN(values[input])) continue;
    float[0] = Math.max(-LARGEST, Math.min(LARGEST, values[input]));
    numbers.push(input, bits[0]);
  }
  const parts = [numbers, codes.pack(), ...tokens.pack(), grams.pack()];
  const row = new Int32Array(parts.reduce<number>((sum, { length }) => sum + length, PARTS.length));
  let at = PARTS.length;
  parts.forEach((values, part) => {
    row[part] = values.length;
    row.set(values, at);
    at += values.length;
  });
  return row;
}

/** The encoder must have been cleared. */
export function unpackRow(encoder: Encoder, row: Int32Array): void {
  const { numbers, codes, slots, categories, grams } = partsOf(row);
  for (let i = 0, { values } = encoder.raw; i < numbers.length; i += 2) {
    bits[0] = numbers[i + 1];
    values[numbers[i]] = float[0];
  }
  for (let i = 0; i < codes.length; i += 2) encoder.codes.addCategory(codes[i], codes[i + 1]);
  encoder.tokens.unpack(slots, categories);
  encoder.grams.unpack(grams);
}

export function checkPackedRow({ raw, codes: { columns }, tokens }: Encoder, row: Int32Array): void {
  const lengths = row.subarray(0, PARTS.length);
  const total = lengths.reduce((sum, length) => sum + length, PARTS.length);
  check(total === row.length && lengths.every((length) => length >= 0), 'a kept row has the wrong length');
  const { numbers, codes, slots, grams } = partsOf(row);
  const isBelow = (value: number, limit: number): boolean => value >= 0 && value < limit;
  const arePairs = (pairs: Int32Array, limit: number): boolean =>
    pairs.length % 2 === 0 && pairs.every((position, i) => i % 2 === 1 || isBelow(position, limit));
  check(arePairs(numbers, raw.columns) && arePairs(codes, columns), 'a kept row has an input that the model lacks');
  const hasTokens = slots.every((slot) => isBelow(slot, tokens.vocabulary.size));
  check(hasTokens && grams.length <= MOST_GRAMS, 'a kept row has a token that the model lacks');
}

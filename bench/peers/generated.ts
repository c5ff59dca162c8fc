// Rows of the shapes that users have, each with a rule to learn and some wrong labels.
import { evenNoise, syntheticStream } from 'hrvfl/stream';
import { mix, normal, seededRandom } from '../../src/random.ts';
import type { Example } from '../cases.ts';

export const INPUTS = 20;
const CARDINALITIES = [5, 8, 12, 25, 50, 100, 250, 500, 2000, 5000, 20_000, 50_000];
const CROSSED = [
  [0, 3],
  [1, 2],
];
const [VOCABULARY, WORDS] = [50_000, 25];
const NEGATION = 'not';
const WRONG_SHARE = 0.1;

/** Records of numbers with four decimals, with a fifth of the labels wrong. */
export function* numberRows(rows: number, classes = 2, inputs = INPUTS): Generator<Example> {
  const noise = { rate: 0.2, classes: Array.from({ length: classes }, (_, label) => label) };
  for (const { features, label, truth } of evenNoise(syntheticStream({ rows, inputs, classes }), noise)) {
    for (const name in features) features[name] = Math.round(features[name] * 1e4) / 1e4;
    yield { features, label: String(label), truth: String(truth) };
  }
}

/** Every value has an effect of its own, and so has each pair of values in two pairs of the columns. */
export function* categoryRows(rows: number): Generator<Example> {
  const random = seededRandom(1);
  for (let row = 0; row < rows; row++) {
    const ranks = CARDINALITIES.map((values) => zipf(values, random));
    const alone = ranks.reduce((sum, rank, column) => sum + effect(column, rank), 0);
    const crossed = CROSSED.reduce((sum, [a, b]) => sum + effect(100 + a, 1000 * ranks[a] + ranks[b]), 0);
    const features = Object.fromEntries(ranks.map((rank, column) => [`c${column}`, `v${rank}`]));
    yield labelled(features, alone + 1.5 * crossed, random);
  }
}

/** One word in five leans to a class, and leans the other way after "not". */
export function* textRows(rows: number): Generator<Example> {
  const random = seededRandom(2);
  const spellings = Array.from({ length: VOCABULARY }, (_, rank) => (rank === 2 ? NEGATION : spelling(rank)));
  const leanings = spellings.map((_, rank) => (rank > 20 && rank % 5 === 0 ? effect(0, rank) : 0));
  for (let row = 0; row < rows; row++) {
    const ranks = Array.from({ length: WORDS }, () => zipf(VOCABULARY, random));
    const words = ranks.map((rank) => spellings[rank]);
    const score = ranks.reduce((sum, rank, at) => sum + (words[at - 1] === NEGATION ? -1 : 1) * leanings[rank], 0);
    yield labelled({ text: words.join(' ') }, score + 0.1 * normal(random), random);
  }
}

/** Ten numbers and ten categories. The numbers' rule holds where the first category has its commonest value. */
export function* mixedRows(rows: number): Generator<Example> {
  const categories = categoryRows(rows);
  for (const numeric of numberRows(rows)) {
    const other: Example = categories.next().value;
    const entries = [...Object.entries(numeric.features).slice(0, 10), ...Object.entries(other.features).slice(0, 10)];
    yield { ...(other.features.c0 === 'v0' ? numeric : other), features: Object.fromEntries(entries) };
  }
}

/** As a service gets them, each record from a JSON text of its own. */
export function asParsed(examples: Iterable<Example>): Example[] {
  return Array.from(examples, (example) => JSON.parse(JSON.stringify(example)));
}

/** A rank from 0, whose chance falls about as its reciprocal. */
function zipf(values: number, random: () => number): number {
  return Math.floor((values + 1) ** random()) - 1;
}

function effect(group: number, value: number): number {
  return normal(seededRandom(mix(group + 1) + value));
}

/** Common words are short, as in a language: two or three letters at first, and about eight among the rare. */
function spelling(rank: number): string {
  const random = seededRandom(rank);
  const length = 2 + Math.round(Math.log(rank + 1) * (0.25 + 0.6 * random()));
  const letterOf = (letters: string): string => letters[Math.floor(letters.length * random())];
  return Array.from({ length }, (_, at) => letterOf(at % 2 === 0 ? 'bcdfghlmnprstvw' : 'aeiouy')).join('');
}

function labelled(features: Example['features'], score: number, random: () => number): Example {
  const isWrong = random() < WRONG_SHARE;
  return { features, label: String(Number(score > 0 !== isWrong)), truth: String(Number(score > 0)) };
}

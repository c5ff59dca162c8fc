import { normal, seededRandom } from '../../src/random.ts';

/** Points in sectors of a warped plane, which no linear model separates. Further inputs are noise. */
export function sectors(count: number, { classes = 2, inputs = 4, noise = 0, seed = 1 } = {}) {
  const random = seededRandom(seed);
  const rows = Array.from({ length: count }, () => Array.from({ length: inputs }, () => normal(random)));
  const truths = rows.map(([x, y]) => Math.floor((Math.atan2(y + x * x - 1, x) / Math.PI / 2 + 0.5) * classes));
  const labels = truths.map((truth) =>
    random() < noise ? (truth + 1 + Math.floor(random() * (classes - 1))) % classes : truth,
  );
  return { rows, labels, truths };
}

/** Messages whose class shows only in their words, of which there are `words` to each class. */
export function messages(count: number, words: number, seed = 1) {
  const random = seededRandom(seed);
  const word = (stem: string) =>
    stem + String(Math.floor(random() * words)).replace(/\d/g, (digit) => 'abcdefghij'[Number(digit)]);
  const labels = Array.from({ length: count }, (): string => (random() < 0.5 ? 'spam' : 'ham'));
  const rows = labels.map((label) => ({
    body: [label, 'any', label, 'any', label].map(word).join(' '),
    size: random(),
  }));
  return { rows, labels, truths: labels };
}

export function accuracyOn(
  model: { predict(features: object): { label: unknown } },
  { rows, truths }: { rows: object[]; truths: unknown[] },
) {
  return rows.filter((row, i) => model.predict(row).label === truths[i]).length / rows.length;
}

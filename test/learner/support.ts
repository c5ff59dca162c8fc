import { createHash } from 'node:crypto';
import { OnlineClassifier } from '../../src/index.ts';
import { seededRandom } from '../../src/random.ts';
import { evenNoise, syntheticStream } from '../../src/stream/index.ts';

export function examples(rows, { noise = 0, ...options } = {}): { features; label; truth; trusted? }[] {
  return [...evenNoise(syntheticStream({ rows, ...options }), { rate: noise, seed: 9 })];
}

/** Numbers, a category, text, tags, a nested value, gaps, and an input that comes late. */
export function mixedExamples(rows, classes = 3) {
  const random = seededRandom(4);
  return examples(rows, { inputs: 4, classes, noise: 0.1 }).map(({ features, label, truth }, row) => ({
    features: {
      ...features,
      x3: random() < 0.2 ? null : features.x3,
      colour: `c${Math.floor(random() * 30)}`,
      note: `order ${Math.floor(random() * 500)} of kind ${random() < 0.3 ? 'abcdefgh'[truth] : 'z'}`,
      user: { verified: random() < 0.5, tags: ['a', random() < 0.5 ? 'b' : 'c'] },
      ...(row > 300 && { late: truth + 3 * random() }),
    },
    label,
    truth,
  }));
}

export function learnAll(model, rows) {
  return rows.map(({ features, label, trusted, weight, late, source, auditOf }) =>
    model.learn(features, label, { trusted, weight, late, source, auditOf }),
  );
}

export function trained(rows, options = {}) {
  const model = new OnlineClassifier(options);
  learnAll(model, rows);
  return model;
}

export const share = (values, test) => values.filter(test).length / values.length;

/** Test-then-train accuracy against the true labels, from row `from` on. */
export function prequential(model, rows, from = 0) {
  const results = learnAll(model, rows).slice(from);
  return share(results, ({ prediction }, i) => prediction.label === rows[from + i].truth);
}

export function heldOut(model, rows) {
  return share(rows, ({ features, truth }) => model.predict(features).label === truth);
}

export function fingerprint(model) {
  return createHash('sha1').update(model.snapshot()).digest('hex');
}

export function mapFeatures(rows, change) {
  return rows.map((row, i) => ({ ...row, features: change(row.features, i, row) }));
}

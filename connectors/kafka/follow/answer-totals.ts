import type { ModelTotals } from '../../../src/index.ts';

/** The counts of two models that answered one after the other, as if they had been one. Neither has learned. */
export function addAnswers(earlier: ModelTotals | undefined, later: ModelTotals): ModelTotals {
  if (!earlier) return later;
  const classes = new Map(later.classes.map((entry) => [String(entry.label), entry]));
  for (const entry of earlier.classes) {
    const predicted = entry.predicted + (classes.get(String(entry.label))?.predicted ?? 0);
    if (predicted > 0) classes.set(String(entry.label), { ...entry, predicted });
  }
  const { bounds, counts, sum } = later.confidence;
  return {
    ...later,
    predictions: earlier.predictions + later.predictions,
    abstentions: earlier.abstentions + later.abstentions,
    rejects: earlier.rejects + later.rejects,
    confidence: {
      bounds,
      counts: counts.map((count, bucket) => count + earlier.confidence.counts[bucket]),
      sum: sum + earlier.confidence.sum,
    },
    classes: [...classes.values()],
  };
}

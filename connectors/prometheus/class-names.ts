import type { Label } from '../../src/types.ts';
import type { MetricName } from './catalogue.ts';
import type { Sample } from './collector.ts';

export const MAX_CLASS_SERIES = 50;
const MAX_NAME_BYTES = 200;
const OTHER = '(other)';

/** Gives the first classes a series each and the rest one to share. A class never moves, so counters never fall. */
export class ClassNames {
  readonly #names = new Map<string, string>();

  /** One sample for each name. Classes that share a name are added up. */
  counts(metric: MetricName, counts: readonly (readonly [Label, number])[]): Sample[] {
    const sums = new Map<string, number>();
    for (const [label, count] of counts) {
      const name = this.#nameOf(label);
      sums.set(name, (sums.get(name) ?? 0) + count);
    }
    return samplesOf(metric, sums);
  }

  /** Ratios cannot be added up, so the shared series has none. */
  ratios(metric: MetricName, ratios: readonly (readonly [Label, number])[]): Sample[] {
    const byName = new Map(ratios.map(([label, ratio]) => [this.#nameOf(label), ratio]));
    byName.delete(OTHER);
    return samplesOf(metric, byName);
  }

  #nameOf(label: Label): string {
    const text = String(label);
    if (!this.#names.has(text) && this.#names.size < MAX_CLASS_SERIES) {
      // Through UTF-8, as the scrape will go: names that come out alike there must be one series.
      this.#names.set(text, Buffer.from(text).toString('utf8', 0, MAX_NAME_BYTES));
    }
    return this.#names.get(text) ?? OTHER;
  }
}

function samplesOf(metric: MetricName, values: Map<string, number>): Sample[] {
  return Array.from(values, ([name, value]) => ({ metric, labels: { class: name }, value }));
}

import type { Label } from '../../src/types.ts';
import type { MetricName } from './catalogue.ts';
import type { Sample } from './collector.ts';
import { labelValue, MAX_NAMED_SERIES } from './label-value.ts';

const OTHER = '(other)';

/**
 * Gives the first classes a series each and the rest one to share. A class never moves, so counters never fall; one
 * that is gone, as a junk or retired class is, leaves its place to the next.
 */
export class ClassNames {
  readonly #classes = new Map<string, { name: string; counts: Map<MetricName, number>; isPresent: boolean }>();
  /** What classes that are gone had added to the shared series. */
  readonly #left = new Map<MetricName, number>();
  #named = 0;

  /** Call it before each reading. */
  forgetAbsent(): void {
    for (const [text, entry] of this.#classes) {
      if (entry.isPresent) {
        entry.isPresent = false;
        continue;
      }
      this.#classes.delete(text);
      if (entry.name !== OTHER) this.#named--;
      else for (const [metric, count] of entry.counts) this.#left.set(metric, (this.#left.get(metric) ?? 0) + count);
    }
  }

  /** One sample for each name. Classes that share a name are added up. */
  counts(metric: MetricName, counts: readonly (readonly [Label, number])[]): Sample[] {
    for (const [label, count] of counts) this.#meet(label).counts.set(metric, count);
    const sums = new Map<string, number>(this.#left.has(metric) ? [[OTHER, this.#left.get(metric) ?? 0]] : []);
    for (const { name, counts } of this.#classes.values()) {
      const count = counts.get(metric);
      if (count !== undefined) sums.set(name, (sums.get(name) ?? 0) + count);
    }
    return samplesOf(metric, sums);
  }

  /** Ratios cannot be added up, so the shared series has none. */
  ratios(metric: MetricName, ratios: readonly (readonly [Label, number])[]): Sample[] {
    const byName = new Map(ratios.map(([label, ratio]) => [this.#meet(label).name, ratio]));
    byName.delete(OTHER);
    return samplesOf(metric, byName);
  }

  #meet(label: Label): { name: string; counts: Map<MetricName, number> } {
    const text = String(label);
    let entry = this.#classes.get(text);
    if (entry === undefined) {
      const name = this.#named < MAX_NAMED_SERIES ? labelValue(text) : OTHER;
      if (name !== OTHER) this.#named++;
      entry = { name, counts: new Map(), isPresent: true };
      this.#classes.set(text, entry);
    }
    entry.isPresent = true;
    return entry;
  }
}

function samplesOf(metric: MetricName, values: Map<string, number>): Sample[] {
  return Array.from(values, ([name, value]) => ({ metric, labels: { class: name }, value }));
}

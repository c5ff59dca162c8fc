import { type ClassifierOptions, type LearnOptions, OnlineClassifier } from 'hrvfl';
import type { Example } from '../cases.ts';
import { mean } from '../table.ts';

export interface Setting {
  folder: string;
  seeds: readonly number[];
}

export type Lesson = Pick<Example, 'features' | 'label'> & LearnOptions;

export function teach(model: OnlineClassifier, lessons: readonly Lesson[], late?: boolean): OnlineClassifier {
  for (const { features, label, trusted, source, auditOf } of lessons) {
    model.learn(features, label, { trusted, source, auditOf, late });
  }
  return model;
}

export function trained(lessons: readonly Lesson[], options: ClassifierOptions, late?: boolean): OnlineClassifier {
  return teach(new OnlineClassifier(options), lessons, late);
}

/** Against the true labels, of rows that the model has not learned. */
export function accuracyOn(model: OnlineClassifier, rows: readonly Example[]): number {
  return mean(rows.map(({ features, truth }) => Number(model.predict(features).label === truth)));
}

export function logLossOn(model: OnlineClassifier, rows: readonly Example[]): number {
  return mean(
    rows.map(({ features, truth }) => -Math.log(Math.max(1e-6, model.predict(features).probabilities[truth] ?? 0))),
  );
}

/** The rows up to a share of them, and the rest. */
export function split<Row>(rows: readonly Row[], share: number): [Row[], Row[]] {
  const at = Math.floor(share * rows.length);
  return [rows.slice(0, at), rows.slice(at)];
}

/** The classes, rarest first. */
export function byRarity(rows: readonly Example[]): string[] {
  const counts = new Map<string, number>();
  for (const { truth } of rows) counts.set(truth, (counts.get(truth) ?? 0) + 1);
  return [...counts].sort((a, b) => a[1] - b[1]).map(([label]) => label);
}

/** The mean of each figure over the seeds. */
export function overSeeds({ seeds }: Setting, figures: (seed: number) => number[]): number[] {
  const runs = seeds.map(figures);
  return runs[0].map((_, column) => mean(runs.map((run) => run[column])));
}

/** A difference of two fractions in percentage points, with its sign. */
export function points(difference: number): string {
  const text = (100 * Math.abs(difference)).toFixed(1);
  return text === '0.0' ? text : `${difference < 0 ? '−' : '+'}${text}`;
}

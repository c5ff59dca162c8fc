import type { Label } from '../../types.ts';

export interface Example<F = Record<string, number>, L extends Label = Label> {
  id: number;
  features: F;
  /** The label to learn from. */
  label: L;
  /** The label to score against. */
  truth: L;
  /** How far the example lies from the boundary between classes. */
  margin: number;
}

/** The least that noise and class swaps need of an example. Without a `truth`, its label is taken to be true. */
export interface Labelled {
  label: Label;
  truth?: Label;
}

export type Relabelled<T> = Omit<T, 'label' | 'truth'> & { label: Label; truth: Label };

export function sameClass(a: Label, b: Label): boolean {
  return a === b || String(a) === String(b);
}

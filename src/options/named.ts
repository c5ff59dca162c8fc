// The classes and inputs that options name. One that is misspelled would silently do nothing.
import { LIMITS } from '../limits.ts';
import type { Label, Predictor } from '../types.ts';
import type { ClassifierOptions } from './classifier.ts';

type Naming = { [Name in 'threshold' | 'costs' | 'flipRates' | 'classes' | 'ignore']?: ClassifierOptions[Name] | null };
type Named = Pick<Predictor, 'classes' | 'inputNames'> & { options: Naming };

const MOST_SHOWN = 12;

export function labelsNamedIn({ threshold, costs, flipRates }: Naming): string[] {
  const flips = flipRates === 'estimate' ? [] : Object.entries(flipRates ?? {});
  const flipped = flips.flatMap(([actual, rates]) => [actual, ...Object.keys(rates)]);
  return [...new Set([...(threshold ? [String(threshold.label)] : []), ...Object.keys(costs ?? {}), ...flipped])];
}

/** Refuses changes that name a class or an input which the model does not have. */
export function checkNamed({ classes, inputNames, options }: Named, changes: Naming, retire: readonly Label[]): void {
  const known = [...new Set([...classes, ...(changes.classes ?? options.classes ?? [])].map(String))];
  for (const label of [...retire.map(String), ...labelsNamedIn(changes)]) {
    if (!known.includes(label)) throw lacks('class', label, known);
  }
  // A new model has no inputs yet, and past the limit a model has some whose names it does not keep.
  if (inputNames.length === 0 || inputNames.length >= LIMITS.inputs) return;
  const inputs = [...new Set([...inputNames, ...(options.ignore ?? [])])];
  for (const name of changes.ignore ?? []) {
    if (!inputs.some((input) => input === name || input.startsWith(`${name}.`))) throw lacks('input', name, inputs);
  }
}

function lacks(kind: string, name: string, known: string[]): Error {
  const shown = known.slice(0, MOST_SHOWN).map((one) => JSON.stringify(one));
  const rest = known.length > MOST_SHOWN ? ` and ${known.length - MOST_SHOWN} more` : '';
  const others = known.length > 0 ? `, only ${shown.join(', ')}${rest}` : '';
  return new Error(`the model has no ${kind} ${JSON.stringify(name)}${others}`);
}

import { isDeepStrictEqual } from 'node:util';
import { type Command, InvalidArgumentError } from 'commander';
import { CLASSIFIER_OPTIONS, type ClassifierOptions, type FlipRates } from '../options/classifier.ts';
import { CHANGEABLE_OPTIONS } from '../with-options.ts';
import { pair } from './flag-values.ts';
import { addFlags, type FlagSettings, flaggedOptions, optionsFrom } from './option-flags.ts';

export const MODEL_FLAGS: FlagSettings = { heading: 'The model:', parsers: { threshold, costs, flipRates } };

export function addModelOptions(command: Command): Command {
  return addFlags(command, CLASSIFIER_OPTIONS, MODEL_FLAGS);
}

export function modelOptions(flags: object): ClassifierOptions {
  return optionsFrom(CLASSIFIER_OPTIONS, flags);
}

/** Refuses flags that a saved model would silently overrule. */
export function checkSavedOptions(wanted: ClassifierOptions, saved: ClassifierOptions): void {
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
  for (const { name, flag } of flaggedOptions(CLASSIFIER_OPTIONS)) {
    const [value, kept] = [wanted, saved].map((options) => options[name as keyof ClassifierOptions]);
    if (value === undefined || isDeepStrictEqual(plain(value), plain(kept))) continue;
    const remedy = name in CHANGEABLE_OPTIONS ? 'change it with hrvfl change' : 'start a new model in another file';
    throw new Error(
      `the saved model has ${name} ${JSON.stringify(kept) ?? 'unset'}. Leave out ${flag.long}, or ${remedy}`,
    );
  }
}

function threshold(text: string): { label: string; probability: number } {
  const [label, probability] = pair(text, 'like fraud=0.2');
  return { label, probability };
}

function costs(text: string, previous: Record<string, number> = {}): Record<string, number> {
  const [label, cost] = pair(text, 'like fraud=10');
  return { ...previous, [label]: cost };
}

function flipRates(text: string, previous?: FlipRates | 'estimate'): FlipRates | 'estimate' {
  if (previous === 'estimate' || (previous && text === 'estimate')) {
    throw new InvalidArgumentError('Either state the rates or have them estimated.');
  }
  if (text === 'estimate') return text;
  const form = 'like fraud:fine=0.4, or "estimate"';
  const [labels, rate] = pair(text, form);
  const [actual, given, ...rest] = labels.split(':');
  if (!actual || !given || rest.length > 0) throw new InvalidArgumentError(`It must be ${form}.`);
  return { ...previous, [actual]: { ...previous?.[actual], [given]: rate } };
}

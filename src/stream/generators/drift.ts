import { checkRange } from '../../check-range.ts';
import type { Label } from '../../types.ts';
import { drawsFor } from './draws.ts';
import type { Labelled, Relabelled } from './example.ts';
import type { Schedule } from './schedules.ts';

export interface SwapOptions {
  /** Each of these classes becomes the next, and the last the first. Others stay as they are. */
  classes: readonly Label[];
  /** Each row's chance of being swapped. */
  when: Schedule;
  seed?: number;
}

export interface ScaleOptions {
  /** What the inputs are multiplied by once the change is complete. */
  factor: number;
  /** The power of the factor at each row. */
  when: Schedule;
  /** Names, or an array's positions. Default: every number at the top level. */
  inputs?: readonly (string | number)[];
}

/** Real drift on any data: the classes trade places, in `truth` and `label` alike. */
export function swapClasses<T extends Labelled>(examples: Iterable<T>, options: SwapOptions): Generator<Relabelled<T>> {
  const { classes, when, seed = 0 } = options;
  const next = new Map(classes.map((label, index) => [String(label), classes[(index + 1) % classes.length]]));
  if (next.size < 2 || next.size < classes.length) {
    throw new RangeError(`a swap needs two or more classes, each named once, not ${JSON.stringify(classes)}`);
  }
  const swap = (label: Label): Label => next.get(String(label)) ?? label;
  const random = drawsFor('swap', seed);
  return mapRows(examples, (example, row) => {
    const { label, truth = label } = example;
    return random() < when(row) ? { ...example, label: swap(label), truth: swap(truth) } : { ...example, truth };
  });
}

/** Drifting input scales, as with inflation or a change of unit. Labels stay as they are. */
export function scaleInputs<T extends { features: object }>(
  examples: Iterable<T>,
  options: ScaleOptions,
): Generator<T> {
  const { factor, when, inputs } = options;
  checkRange('factor', factor, Number.MIN_VALUE, Number.MAX_VALUE);
  return mapRows(examples, (example, row) => {
    const scale = factor ** when(row);
    const source = example.features;
    const isList = Array.isArray(source) || ArrayBuffer.isView(source);
    const features = (isList ? Array.from(source as unknown[]) : { ...source }) as Record<string, unknown>;
    for (const input of inputs ?? Object.keys(features)) {
      const value = features[input];
      if (typeof value === 'number') features[input] = value * scale;
    }
    return { ...example, features };
  });
}

function* mapRows<T, U>(examples: Iterable<T>, change: (example: T, row: number) => U): Generator<U> {
  let row = 0;
  for (const example of examples) yield change(example, row++);
}

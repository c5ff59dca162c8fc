import { InputError } from '../errors.ts';
import { RecordWalker } from '../features/record-walker.ts';
import { LEAST_WEIGHT } from '../kernels/binary.ts';
import { LIMITS } from '../limits.ts';
import { checkLabel } from '../labels/classes.ts';
import { LONGEST_SOURCE } from '../labels/sources.ts';
import type { ResolvedOptions } from '../options/classifier.ts';
import type { Label, LearnOptions } from '../types.ts';

const ignore = (): void => {};
const walker = new RecordWalker({}, { number: ignore, category: ignore, text: ignore });

/** Throws the `InputError` that `learn` would, bar the limit on classes. A label of null or undefined is none. */
export function checkExample(features: unknown, label?: unknown): void {
  walker.walk(features);
  if (label !== undefined && label !== null) checkLabel(label);
}

/** An example that weighs nothing is only predicted. */
export function teaches(weight: number): boolean {
  return Math.fround(weight) >= LEAST_WEIGHT;
}

export function checkAllowed({ classes }: ResolvedOptions, label: Label): void {
  if (!classes || classes.some((allowed) => String(allowed) === String(label))) return;
  const listed = classes.length > 10 ? `${classes.slice(0, 10).join(', ')}, …` : classes.join(', ');
  throw new InputError(`the label "${label}" is not one of the classes ${listed}`);
}

export function checkAnnotations({ source, auditOf, answered }: LearnOptions): void {
  if (auditOf !== undefined) checkLabel(auditOf);
  if (answered !== undefined) checkLabel(answered);
  if (source === undefined || (typeof source === 'string' && source.length <= LONGEST_SOURCE)) return;
  const given = typeof source === 'string' ? `one of ${source.length}` : `of type ${typeof source}`;
  throw new InputError(`a source must be a string of at most ${LONGEST_SOURCE} characters, not ${given}`);
}

export function checkWeight(weight: unknown): void {
  if (typeof weight === 'number' && weight >= 0 && weight <= LIMITS.weight) return;
  const given = typeof weight === 'number' ? weight : `of type ${typeof weight}`;
  throw new InputError(`a weight must be a number from 0 to ${LIMITS.weight}, not ${given}`);
}

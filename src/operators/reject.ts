import { InputError } from '../errors.ts';
import type { Rejected, Rejection } from './events.ts';
import { extend } from './extend.ts';

export function checkIsRecord(event: unknown): void {
  if (typeof event === 'object' && event !== null) return;
  throw new InputError(`An event must be an object, not ${event === null ? 'null' : typeof event}`);
}

/** An earlier operator has rejected and counted this event, so it only needs passing on. */
export function isRejected(event: unknown): boolean {
  const fields = event as Partial<Rejection> | null | undefined;
  return fields?.prediction === null && fields.error instanceof InputError;
}

/** Turns bad input into a value. Any other error is a fault, and is thrown on to end the stream. */
export function reject<E>(event: E, error: unknown): Rejected<E> {
  if (!(error instanceof InputError)) throw error;
  // Spreading a string would give a field for each character.
  const fields = typeof event === 'object' && event !== null ? event : { value: event };
  return extend(fields, { prediction: null, error }) as Rejected<E>;
}

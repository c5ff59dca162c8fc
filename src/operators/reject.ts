import { InputError } from '../errors.ts';
import type { Rejected, Rejection } from './events.ts';
import { extend } from './extend.ts';

/** Wraps a value that is no object, so that the model or the join refuses and counts it like any other bad record. */
export function asRecord<T>(value: T): T {
  return typeof value === 'object' && value !== null ? value : ({ value } as T);
}

/** An earlier operator has rejected and counted this event, so it only needs passing on. */
export function isRejected(event: unknown): boolean {
  const fields = event as Partial<Rejection>;
  return fields.prediction === null && fields.error instanceof InputError;
}

/** Turns bad input into a value. Any other error is a fault, and is thrown on to end the stream. */
export function reject<E>(event: E, error: unknown): Rejected<E> {
  if (!(error instanceof InputError)) throw error;
  return extend(event, { prediction: null, error }) as Rejected<E>;
}

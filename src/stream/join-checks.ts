import { InputError } from '../errors.ts';
import { checkWeight } from '../learner/checks.ts';
import { checkLabel } from '../labels/classes.ts';
import type { GivenLabel } from './join-types.ts';

const MAX_ID_LENGTH = 1024;
const MAX_SOURCE_LENGTH = 200;

/** The text by which the join knows an id. Throws an InputError for one that it cannot use. */
export function idText(id: unknown): string {
  if (typeof id === 'number') {
    // Past 2^53 a parser has already rounded the id, and neighbours would take each other's labels.
    if (Math.abs(id) <= Number.MAX_SAFE_INTEGER) return String(id);
    throw new InputError(`the id ${id} is not exact as a number; send it as a string`);
  }
  if (typeof id !== 'string' && typeof id !== 'bigint') {
    throw new InputError(`joining labels needs an id that is a string or a number, not ${kindOf(id)}`);
  }
  const text = String(id);
  if (text.length > 0 && text.length <= MAX_ID_LENGTH) return text;
  throw new InputError(`an id must have 1 to ${MAX_ID_LENGTH} characters, not ${text.length}`);
}

export function checkTime(time: number): void {
  if (Number.isFinite(time)) return;
  throw new InputError(`a time must be a finite number of milliseconds, not ${kindOf(time)}`);
}

/** A label that the model would refuse must not use up its event, or be scored. */
export function checkGivenLabel(given: GivenLabel): void {
  checkLabel(given?.label);
  checkWeight(given.weight ?? 1);
  checkTrusted(given.trusted);
  checkSource(given.source);
  if (given.auditOf != null) checkLabel(given.auditOf);
}

/** In a record it is data, so a bad one rejects the record and does not end the stream. */
export function checkTrusted(trusted: unknown): void {
  if (trusted == null || typeof trusted === 'boolean') return;
  throw new InputError(`"trusted" must be true or false, not ${kindOf(trusted)}`);
}

function checkSource(source: unknown): void {
  if (source == null || (typeof source === 'string' && source.length <= MAX_SOURCE_LENGTH)) return;
  throw new InputError(`a source must be a string of up to ${MAX_SOURCE_LENGTH} characters`);
}

function kindOf(value: unknown): string {
  return value === null || typeof value === 'number' ? String(value) : typeof value;
}

/** How far the clocks of records may plausibly be out. */
export function slackOf(ttl: number): number {
  return ttl / 16;
}

/** How far a source's time has surely got. A leap is believed only when the next record bears it out. */
export function believedTime(time: number, previous: number, ttl: number): number {
  return time - previous > slackOf(ttl) ? previous : time;
}

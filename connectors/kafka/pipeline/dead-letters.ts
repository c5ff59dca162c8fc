import { isUtf8 } from 'node:buffer';
import { InputError } from '../../../src/errors.ts';
import type { OutgoingRecord, Position } from '../client/types.ts';

const MAX_COPIED_BYTES = 65_536;
const MAX_CAUSE_LENGTH = 2000;

export type Stage = 'score' | 'join' | 'learn';

/** The record's position, and what is at hand of its contents. */
interface Source extends Position {
  key?: Buffer | null;
  value?: Buffer | null;
}

export function deadLetter(
  stage: Stage,
  cause: string,
  { topic, partition, offset, key, value }: Source,
): OutgoingRecord {
  const contents = { ...copy('key', key), ...copy('value', value) };
  const truncated = [key, value].some((bytes) => bytes && bytes.length > MAX_COPIED_BYTES) || undefined;
  const letter = { cause: cause.slice(0, MAX_CAUSE_LENGTH), stage, topic, partition, offset, ...contents, truncated };
  return { value: JSON.stringify(letter) };
}

/** The message of an InputError. Anything else is not the record's fault, and is thrown on. */
export function causeOf(error: unknown): string {
  if (error instanceof InputError) return error.message;
  throw error;
}

function copy(field: string, bytes: Buffer | null | undefined): Record<string, string> {
  if (!bytes) return {};
  const kept = bytes.subarray(0, MAX_COPIED_BYTES);
  return isUtf8(bytes) ? { [field]: kept.toString() } : { [`${field}Base64`]: kept.toString('base64') };
}

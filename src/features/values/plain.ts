// Turns what Node's libraries make into plain values, one level at a time.
import { isBuffer } from '../../bytes.ts';
import { InputError } from '../../errors.ts';
import { LIMITS } from '../../limits.ts';
import { withoutSchema } from './connect.ts';
import { contentOf, fieldsOf, isPlain, kindOf, Unreadable } from './instances.ts';
import { exactly } from './integers.ts';
import { type PlainRecord, unwrapped, valueOfBytes } from './wrappers.ts';

export function isList(value: object): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value);
}

/** A string, number, boolean, date, gap, list or plain record, whose own values may be anything; or an `Unreadable`. */
export function plainValue(given: unknown): unknown {
  let value = given;
  for (let depth = 0; depth < LIMITS.depth; depth++) {
    if (typeof value === 'bigint') return exactly(value);
    if (typeof value === 'function' || typeof value === 'symbol') {
      return new Unreadable(`is ${kindOf(value)}, which cannot be learned from`);
    }
    if (typeof value !== 'object' || value === null) return value;
    if (isPlain(value)) {
      const inner = unwrapped(value as PlainRecord);
      if (inner === undefined) return withoutSchema(value as PlainRecord);
      value = inner;
    } else if (isBuffer(value)) return valueOfBytes(value);
    else if (isList(value) || value instanceof Date || value instanceof Unreadable) return value;
    else value = contentOf(value);
  }
  return new Unreadable('is wrapped in itself');
}

/** As `plainValue`, for an input whose parts a model has already learned one by one. */
export function plainParts(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || value instanceof Date) return plainValue(value);
  return isPlain(value) || isList(value) || value instanceof Unreadable ? value : fieldsOf(value);
}

/** A whole record, which is never the wrapper of one value. */
export function openRecord(record: unknown, keepsParts = false): PlainRecord | ArrayLike<unknown> {
  if (typeof record === 'object' && record !== null && !(record instanceof Date)) {
    const content = isPlain(record) || isList(record) ? record : keepsParts ? fieldsOf(record) : contentOf(record);
    if (content instanceof Unreadable) {
      if (!(Symbol.toStringTag in record)) throw new InputError(`the record ${content.reason}`);
    } else if (typeof content === 'object' && content !== null) {
      return keepsParts ? (content as PlainRecord) : withoutSchema(content as PlainRecord);
    }
  }
  throw new InputError(`features must be a record or an array, not ${kindOf(record)}`);
}

export function refusal(name: string, { reason }: Unreadable): InputError {
  return new InputError(`the input "${name}" ${reason}`);
}

export function checkDepth(depth: number): void {
  if (depth < LIMITS.depth) return;
  throw new InputError(`the record nests more than ${LIMITS.depth} levels deep, or contains itself`);
}

export function checkCount(values: number): void {
  if (values > LIMITS.values) throw new InputError(`the record has more than ${LIMITS.values} values`);
}

/** A copy that a model reads as it would the record, made only of what JSON holds, and dates. */
export function plainRecord(record: unknown): object {
  let values = 0;
  const copyParts = (whole: PlainRecord | ArrayLike<unknown>, prefix: string, depth: number): object => {
    checkDepth(depth);
    const copy = (given: unknown, key: string | number): unknown => {
      checkCount(++values);
      const value = plainValue(given);
      if (value instanceof Unreadable) throw refusal(prefix + key, value);
      if (typeof value !== 'object' || value === null || value instanceof Date) return value;
      return copyParts(value as PlainRecord, `${prefix}${key}.`, depth + 1);
    };
    if (isList(whole)) return Array.from(whole, copy);
    return Object.fromEntries(Object.entries(whole).map(([key, value]) => [key, copy(value, key)]));
  };
  return copyParts(openRecord(record), '', 0);
}

import { InputError } from '../errors.ts';

const MAX_DEPTH = 100;

/** Copies an event and all of its `features`. Its other fields may be handles of any kind, and are shared. */
export function copyEvent<E>(event: E): E {
  if (typeof event !== 'object' || event === null || !('features' in event)) return copyData(event, 0) as E;
  const copy = { ...event };
  copy.features = copyData(event.features, 0);
  return copy;
}

/**
 * A deep copy of records, arrays, typed arrays and dates. `structuredClone` is many times slower on small records, and
 * copies the whole buffer behind a view of one row.
 */
function copyData(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth > MAX_DEPTH) throw new InputError(`A record contains itself, or nests more than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value)) return value.map((item) => copyData(item, depth + 1));
  // All typed arrays share this method; a Buffer's own `slice` would not copy.
  if (ArrayBuffer.isView(value)) return value instanceof DataView ? value : Uint8Array.prototype.slice.call(value);
  if (value instanceof Date) return new Date(value);
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) {
    const item = copy[key];
    if (typeof item === 'object' && item !== null) copy[key] = copyData(item, depth + 1);
  }
  return copy;
}

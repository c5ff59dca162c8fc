import { InputError } from '../errors.ts';
import { contentOf, isPlain, Unreadable } from '../features/values/instances.ts';
import { LIMITS } from '../limits.ts';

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
  if (depth > LIMITS.depth)
    throw new InputError(`the record nests more than ${LIMITS.depth} levels deep, or contains itself`);
  if (Array.isArray(value)) return value.map((item) => copyData(item, depth + 1));
  // All typed arrays share this method; a Buffer's own `slice` would not copy.
  if (ArrayBuffer.isView(value)) return value instanceof DataView ? value : Uint8Array.prototype.slice.call(value);
  if (value instanceof Date) return new Date(value);
  if (value instanceof Unreadable) return value;
  if (!isPlain(value)) {
    // An instance is copied as the model would read it. One that cannot be read is left for the model to refuse.
    const content = contentOf(value);
    return content instanceof Unreadable ? value : copyData(content, depth + 1);
  }
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = copyData(copy[key], depth + 1);
  return copy;
}

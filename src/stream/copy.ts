import { InputError } from '../errors.ts';

const MAX_DEPTH = 100;

/**
 * A deep copy of records, arrays, typed arrays and dates. `structuredClone` is many times slower on small records, and
 * copies the whole buffer behind a view of one row.
 */
export function copyData<T>(value: T): T {
  return copyAt(value, 0) as T;
}

function copyAt(value: unknown, depth: number): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (depth > MAX_DEPTH) throw new InputError(`A record contains itself, or nests more than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value)) return value.map((item) => copyAt(item, depth + 1));
  // All typed arrays share this method; a Buffer's own `slice` would not copy.
  if (ArrayBuffer.isView(value)) return value instanceof DataView ? value : Uint8Array.prototype.slice.call(value);
  if (value instanceof Date) return new Date(value);
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) {
    const item = copy[key];
    if (typeof item === 'object' && item !== null) copy[key] = copyAt(item, depth + 1);
  }
  return copy;
}

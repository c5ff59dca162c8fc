const [OBJECT_BYTES, FIELD_BYTES, BOX_BYTES, VIEW_BYTES] = [32, 8, 16, 200];
/** Beside its features an event may carry handles, which lead anywhere and are not the join's alone. */
const OTHER_FIELDS_DEPTH = 3;
const MOST_DEPTH = 40;

/** Roughly the memory that holding an event or a label takes. */
export function estimateBytes(record: unknown): number {
  if (typeof record !== 'object' || record === null || !('features' in record))
    return bytesOf(record, OTHER_FIELDS_DEPTH);
  let bytes = OBJECT_BYTES;
  for (const key in record) {
    const value = (record as Record<string, unknown>)[key];
    bytes += FIELD_BYTES + bytesOf(value, key === 'features' ? MOST_DEPTH : OTHER_FIELDS_DEPTH);
  }
  return bytes;
}

/** V8 takes two bytes for each character of a string unless all are Latin-1. */
function textBytes(text: string): number {
  return BOX_BYTES + text.length * (/[\u0100-\uffff]/.test(text) ? 2 : 1);
}

function bytesOf(value: unknown, depth: number): number {
  if (typeof value === 'number') return Number.isInteger(value) ? 0 : BOX_BYTES;
  if (typeof value === 'string') return textBytes(value);
  if (typeof value !== 'object' || value === null) return 0;
  if (ArrayBuffer.isView(value)) return VIEW_BYTES + value.byteLength;
  let bytes = OBJECT_BYTES;
  if (depth === 0) return bytes;
  if (Array.isArray(value)) for (const item of value) bytes += FIELD_BYTES + bytesOf(item, depth - 1);
  else for (const key in value) bytes += FIELD_BYTES + bytesOf((value as Record<string, unknown>)[key], depth - 1);
  return bytes;
}

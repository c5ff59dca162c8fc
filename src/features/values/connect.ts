// Kafka Connect's JSON, as Debezium writes it: `{ schema, payload }`.
import { LIMITS } from '../../limits.ts';
import { decimalOf } from './integers.ts';
import { DAY } from './times.ts';
import type { PlainRecord } from './wrappers.ts';

const DECIMAL = 'org.apache.kafka.connect.data.Decimal';
const DAYS = new Set(['org.apache.kafka.connect.data.Date', 'io.debezium.time.Date']);
/** Base64 for more digits than any database's decimal has. */
const LONGEST_DECIMAL = 1000;

interface ConnectSchema {
  type?: unknown;
  name?: string;
  field?: unknown;
  fields?: unknown;
  items?: ConnectSchema;
  parameters?: { scale?: unknown };
}

function decoded(value: unknown, schema: ConnectSchema | undefined, depth: number): unknown {
  if (!schema || value === null || depth > LIMITS.depth) return value;
  const { name = '', fields, items, parameters } = schema;
  if (name === DECIMAL && typeof value === 'string' && value.length <= LONGEST_DECIMAL) {
    return decimalOf(value, typeof parameters?.scale === 'object' ? 0 : Number(parameters?.scale ?? 0));
  }
  if (DAYS.has(name) && typeof value === 'number') return new Date(value * DAY);
  if (Array.isArray(value)) return value.map((item) => decoded(item, items, depth + 1));
  if (typeof value !== 'object' || !Array.isArray(fields)) return value;
  const record: PlainRecord = { ...value };
  for (const part of fields as (ConnectSchema | undefined)[]) {
    const key = part?.field;
    if (typeof key === 'string' && Object.hasOwn(record, key)) record[key] = decoded(record[key], part, depth + 1);
  }
  return record;
}

/** The record without its schema, and with the decimals and dates that only the schema explains. Any other is left alone. */
export function withoutSchema(record: PlainRecord): PlainRecord {
  if (record.payload === undefined) return record;
  const { type, fields } = Object(record.schema) as ConnectSchema;
  if (type !== 'struct' || !Array.isArray(fields)) return record;
  const { schema, ...rest } = record;
  return { ...rest, payload: decoded(record.payload, schema as ConnectSchema, 0) };
}

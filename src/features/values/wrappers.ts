// The small records in which JSON and its like carry one value.
import { fromBase64, fromLatin1, hexOf, isBuffer } from '../../bytes.ts';
import { decimalOf, exactly, integerOf } from './integers.ts';

export type PlainRecord = Record<string, unknown>;

const LONGEST_INTEGER = 16;
const LONGEST_DIGEST = 64;
const BASE64_DECIMAL = /^(?!\d+$|[a-z]+$)(?:[\w+/]{4}){0,15}[\w+/]{2}(?:==|[\w+/][\w+/=])$/;
const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });
/** Seconds below this are a Protobuf Duration, which has the fields of a Timestamp. */
const FIRST_TIMESTAMP = 1e8;

/** Undefined where the value is not of the kind that its key promises. */
type Opener = (inner: unknown) => unknown;

const aString: Opener = (inner) => (typeof inner === 'string' ? inner : undefined);
const aNumber: Opener = (inner) => (typeof inner === 'number' || typeof inner === 'bigint' ? inner : undefined);

/** By a record's only key: MongoDB's Extended JSON, then the branches of Avro's unions. */
const OPENERS = new Map<string, Opener>([
  ...['$oid', '$uuid', '$symbol', '$numberInt', '$numberLong', '$numberDouble', '$numberDecimal'].map(
    (key) => [key, aString] as const,
  ),
  ['$date', dateOf],
  ['$binary', binaryOf],
  ['string', aString],
  ['bytes', (inner) => (typeof inner === 'string' ? valueOfBytes(fromLatin1(inner)) : undefined)],
  ['boolean', (inner) => (typeof inner === 'boolean' ? inner : undefined)],
  ...['int', 'long', 'float', 'double'].map((key) => [key, aNumber] as const),
  ['array', (inner) => (Array.isArray(inner) ? inner : undefined)],
]);

function dateOf(inner: unknown): Date | undefined {
  if (typeof inner === 'string' || typeof inner === 'number') return new Date(inner);
  const { $numberLong } = Object(inner) as PlainRecord;
  return typeof $numberLong === 'string' ? new Date(Number($numberLong)) : undefined;
}

function binaryOf(inner: unknown): unknown {
  const { base64, subType } = Object(inner) as PlainRecord;
  if (typeof base64 !== 'string') return undefined;
  return subType === '04' ? hexOf(fromBase64(base64)).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') : base64;
}

/** A few bytes are a whole number, such as a decimal's digits or an id. More are text, a digest, or else a list. */
export function valueOfBytes(bytes: Uint8Array): unknown {
  if (bytes.length === 0) return null;
  if (bytes.length <= LONGEST_INTEGER) return exactly(integerOf(bytes));
  return textOf(bytes) ?? (bytes.length <= LONGEST_DIGEST ? hexOf(bytes) : new Uint8Array(bytes));
}

function textOf(bytes: Uint8Array): string | undefined {
  if (bytes.includes(0)) return undefined;
  // A decoder that throws on other bytes would be slow on digests, so a replacement character is looked into.
  const text = UTF8.decode(bytes);
  if (!text.includes('\ufffd')) return text;
  const again = new TextEncoder().encode(text);
  return again.length === bytes.length && again.every((byte, at) => byte === bytes[at]) ? text : undefined;
}

/** A 64-bit integer, as long.js and BSON hold it. */
export function longOf({ low, high, unsigned }: PlainRecord): bigint | undefined {
  if (typeof unsigned !== 'boolean' || !Number.isInteger(low) || !Number.isInteger(high)) return undefined;
  const bits = (BigInt(high as number) << 32n) | BigInt((low as number) >>> 0);
  return unsigned ? BigInt.asUintN(64, bits) : BigInt.asIntN(64, bits);
}

function timeOf(seconds: unknown, nanos: unknown): Date | number | undefined {
  if (typeof nanos !== 'number' || seconds == null) return undefined;
  const whole = Number(typeof seconds === 'object' ? longOf(seconds as PlainRecord) : seconds);
  if (Number.isNaN(whole)) return undefined;
  return Math.abs(whole) < FIRST_TIMESTAMP ? whole + nanos / 1e9 : new Date(1000 * whole + nanos / 1e6);
}

/** Debezium's decimal of varying scale, a Buffer as JSON has it, or a time from Protobuf or Firestore. */
function valueOfPair(record: PlainRecord): unknown {
  const { scale, value, type, data } = record;
  if (Number.isInteger(scale) && typeof value === 'string' && BASE64_DECIMAL.test(value)) {
    return decimalOf(value, scale as number);
  }
  if (Number.isInteger(scale) && isBuffer(value)) return decimalOf(value, scale as number);
  if (type === 'Buffer' && Array.isArray(data) && data.every(Number.isInteger))
    return valueOfBytes(Uint8Array.from(data));
  return timeOf(record.seconds ?? record['_seconds'], record.nanos ?? record.nanoseconds ?? record['_nanoseconds']);
}

/** The value that a record stands for, or undefined if it is a record in its own right. */
export function unwrapped(record: PlainRecord): unknown {
  let size = 0;
  let key = '';
  for (key in record) if (++size > 3) return undefined;
  if (size === 1) return OPENERS.get(key)?.(record[key]);
  return size === 2 ? valueOfPair(record) : longOf(record);
}

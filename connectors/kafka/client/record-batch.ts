// Kafka's record batch, format 2, uncompressed. kafkajs's encoder allocates several buffers for each record and sums its
// checksum a byte at a time, which costs more than predicting and learning together.
import { crc32c } from '#codecs';
import type { OutgoingRecord } from './types.ts';

export const BATCH_HEADER_BYTES = 61;
/** The most that a record's lengths, attributes and deltas can take. */
const RECORD_OVERHEAD = 27;
const HEADER_OVERHEAD = 10;
const CRC_START = 21;
const TRANSACTIONAL = 0x10;

type Field = Buffer | string | null | undefined;

export interface Author {
  producerId: string;
  producerEpoch: number;
  firstSequence: number;
}

/** An upper bound on the bytes that a record adds to a batch. */
export function recordBytes({ key, value, headers }: OutgoingRecord): number {
  let size = RECORD_OVERHEAD + Math.max(0, lengthOf(key)) + Math.max(0, lengthOf(value));
  for (const [name, text] of headerList(headers)) size += HEADER_OVERHEAD + lengthOf(name) + lengthOf(text);
  return size;
}

/** `capacity` is at least the records' `recordBytes` and the header. All get the present time. */
export function encodeBatch(records: OutgoingRecord[], capacity: number, author?: Author): Buffer {
  const bytes = Buffer.allocUnsafe(capacity);
  let end = BATCH_HEADER_BYTES;
  for (let index = 0; index < records.length; index++) end = writeRecord(bytes, end, records[index], index);

  const now = BigInt(Date.now());
  let at = bytes.writeBigInt64BE(0n); // base offset
  at = bytes.writeInt32BE(end - at - 4, at);
  at = bytes.writeInt32BE(-1, at); // leader epoch
  const crcAt = bytes.writeInt8(2, at); // format
  at = bytes.writeInt16BE(author ? TRANSACTIONAL : 0, CRC_START);
  at = bytes.writeInt32BE(records.length - 1, at);
  at = bytes.writeBigInt64BE(now, at); // first timestamp
  at = bytes.writeBigInt64BE(now, at); // latest timestamp
  at = bytes.writeBigInt64BE(BigInt(author?.producerId ?? -1), at);
  at = bytes.writeInt16BE(author?.producerEpoch ?? -1, at);
  at = bytes.writeInt32BE(author?.firstSequence ?? -1, at);
  bytes.writeInt32BE(records.length, at);
  bytes.writeUInt32BE(crc32c(bytes.subarray(CRC_START, end)), crcAt);
  return bytes.subarray(0, end);
}

function writeRecord(bytes: Buffer, start: number, { key, value, headers }: OutgoingRecord, index: number): number {
  const keyLength = lengthOf(key);
  const valueLength = lengthOf(value);
  const list = headerList(headers);
  let length = 2 + varintBytes(index) + fieldBytes(keyLength) + fieldBytes(valueLength) + varintBytes(list.length);
  for (const [name, text] of list) length += fieldBytes(lengthOf(name)) + fieldBytes(lengthOf(text));

  let at = writeVarint(bytes, start, length);
  bytes[at++] = 0; // attributes
  bytes[at++] = 0; // timestamp delta
  at = writeVarint(bytes, at, index);
  at = writeField(bytes, at, key, keyLength);
  at = writeField(bytes, at, value, valueLength);
  at = writeVarint(bytes, at, list.length);
  for (const [name, text] of list)
    at = writeField(bytes, writeField(bytes, at, name, lengthOf(name)), text, lengthOf(text));
  return at;
}

const NO_HEADERS: [string, Buffer | string][] = [];

function headerList(headers: OutgoingRecord['headers']): [name: string, value: Buffer | string][] {
  if (headers === undefined) return NO_HEADERS;
  return Object.entries(headers).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): [string, Buffer | string] => [name, value]),
  );
}

/** -1 stands for null. */
function lengthOf(field: Field): number {
  if (field == null) return -1;
  return typeof field === 'string' ? Buffer.byteLength(field) : field.length;
}

function fieldBytes(length: number): number {
  return varintBytes(length) + Math.max(0, length);
}

function writeField(bytes: Buffer, start: number, field: Field, length: number): number {
  const at = writeVarint(bytes, start, length);
  if (field == null) return at;
  if (typeof field === 'string') bytes.write(field, at);
  else bytes.set(field, at);
  return at + length;
}

function zigzag(value: number): number {
  return ((value << 1) ^ (value >> 31)) >>> 0;
}

function varintBytes(value: number): number {
  return Math.ceil((32 - Math.clz32(zigzag(value) | 1)) / 7);
}

function writeVarint(bytes: Buffer, start: number, value: number): number {
  let at = start;
  let rest = zigzag(value);
  for (; rest > 0x7f; rest >>>= 7) bytes[at++] = rest | 0x80;
  bytes[at] = rest;
  return at + 1;
}

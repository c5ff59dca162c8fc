// Bytes that are too many for one record.
import { randomUUID } from 'node:crypto';
import type { Connection } from '../client/connection.ts';
import { Reader } from '../client/reader.ts';
import { offsetAt } from '../client/topics.ts';
import type { KafkaRecord, OutgoingRecord } from '../client/types.ts';
import { SetupError } from '../errors.ts';
import type { BlobPlace } from './model-schemas.ts';

const CHUNK_BYTES = 500_000;

export function chunksOf(bytes: Uint8Array): Buffer[] {
  const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return Array.from({ length: Math.ceil(whole.length / CHUNK_BYTES) }, (_, index) =>
    whole.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
  );
}

/** The records to append to a topic of one partition, and where they will be found. */
export async function packBlob(
  connection: Connection,
  topic: string,
  bytes: Uint8Array,
): Promise<{ blob: BlobPlace; records: OutgoingRecord[] }> {
  const chunks = chunksOf(bytes);
  const offset = await offsetAt(connection, 'end', { topic, partition: 0 });
  const blob = { id: randomUUID(), chunks: chunks.length, offset };
  return { blob, records: keysOf(blob).map((key, index) => ({ key, value: chunks[index], headers: { blob: '' } })) };
}

/** The tombstones that have compaction remove it. */
export function dropBlob(blob: BlobPlace): OutgoingRecord[] {
  return keysOf(blob).map((key) => ({ key, value: null }));
}

export function isBlobChunk({ headers }: Pick<KafkaRecord, 'headers'>): boolean {
  return headers.blob !== undefined;
}

export async function readBlob(connection: Connection, topic: string, blob: BlobPlace): Promise<Buffer> {
  const place = { topic, partition: 0 };
  const keys = keysOf(blob);
  const found = new Map<string, Buffer>();
  const reader = new Reader(connection, place, Math.max(blob.offset, await offsetAt(connection, 'start', place)));
  for await (const records of reader.until(await offsetAt(connection, 'committed', place))) {
    for (const { key, value } of records) if (value && keys.includes(String(key))) found.set(String(key), value);
    if (found.size === keys.length) return Buffer.concat(keys.map((key) => found.get(key) as Buffer));
  }
  throw new SetupError(`The model at offset ${blob.offset} of "${topic}" has parts missing`);
}

function keysOf({ id, chunks }: BlobPlace): string[] {
  return Array.from({ length: chunks }, (_, index) => `${id}/${index}`);
}

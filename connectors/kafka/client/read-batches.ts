// Record batches, format 2, to committed records. kafkajs's decoder makes a dozen objects for each record, hides the empty
// batches that compaction leaves, and lets overlapping aborted transactions through.
import { setImmediate } from 'node:timers/promises';
import { crc32c } from '#codecs';
import { BrokerError, messageOf, SetupError } from '../errors.ts';
import { DECOMPRESSORS } from './compression.ts';
import type { Fetched } from './fetch.ts';
import { BATCH_HEADER_BYTES } from './record-batch.ts';
import { type KafkaRecord, nameOf, type Position } from './types.ts';

/** Where each field of a batch's header starts. */
const AT = {
  length: 8,
  format: 16,
  crc: 17,
  attributes: 21,
  lastDelta: 23,
  firstTime: 27,
  latestTime: 35,
  producerId: 43,
  count: 57,
};
const [CODEC, LOG_APPEND_TIME, TRANSACTIONAL, CONTROL] = [0x07, 0x08, 0x10, 0x20];
const ABORT_MARKER = 0;
/** A small fetch can unpack to gigabytes. What lies beyond this is left for the next. */
const MOST_UNPACKED_BYTES = 2 ** 25;
/** Heartbeats get a turn this often, however slow the batches are to unpack. */
const LONGEST_TURN_MS = 50;
const NO_HEADERS = Object.freeze({});

/** The committed records at or after `from`, and the offset to fetch next. */
export async function readBatches(
  { batches, aborted }: Fetched,
  from: Position,
): Promise<{ records: KafkaRecord[]; next: number }> {
  const upcoming = aborted.toSorted((a, b) => a.firstOffset - b.firstOffset);
  const aborting = new Set<bigint>();
  const records: KafkaRecord[] = [];
  let [next, begun, unpacked, turnStarted] = [from.offset, 0, 0, performance.now()];
  for (const batch of wholeBatches(batches, from)) {
    if (unpacked > MOST_UNPACKED_BYTES) break;
    if (performance.now() - turnStarted > LONGEST_TURN_MS) {
      await setImmediate();
      turnStarted = performance.now();
    }
    const attributes = batch.readInt16BE(AT.attributes);
    const producerId = batch.readBigInt64BE(AT.producerId);
    const last = Number(batch.readBigInt64BE(0)) + batch.readInt32BE(AT.lastDelta);
    next = Math.max(next, last + 1);
    for (; begun < upcoming.length && upcoming[begun].firstOffset <= last; begun++)
      aborting.add(upcoming[begun].producerId);
    if (attributes & CONTROL) {
      const [marker] = await recordsOf(batch, from);
      if (marker?.key?.readInt16BE(2) === ABORT_MARKER) aborting.delete(producerId);
    } else if (!(attributes & TRANSACTIONAL && aborting.has(producerId))) {
      for (const record of await recordsOf(batch, from)) {
        if (record.offset >= from.offset) records.push(record);
        unpacked += (record.key?.length ?? 0) + (record.value?.length ?? 0);
      }
    }
  }
  return { records, next };
}

function* wholeBatches(bytes: Buffer, from: Position): Generator<Buffer> {
  for (let start = 0, end = 0; start + AT.format < bytes.length; start = end) {
    if (bytes[start + AT.format] !== 2) throw new SetupError(`${nameOf(from)} holds records from before Kafka 0.11`);
    end = start + AT.length + 4 + bytes.readUInt32BE(start + AT.length);
    if (end > bytes.length) return;
    const batch = bytes.subarray(start, end);
    if (crc32c(batch.subarray(AT.attributes)) !== batch.readUInt32BE(AT.crc)) {
      throw new BrokerError(`A batch near offset ${from.offset} of ${nameOf(from)} fails its checksum`);
    }
    yield batch;
  }
}

async function recordsOf(batch: Buffer, { topic, partition }: Position): Promise<KafkaRecord[]> {
  const count = batch.readInt32BE(AT.count);
  if (count === 0) return [];
  const attributes = batch.readInt16BE(AT.attributes);
  const base = Number(batch.readBigInt64BE(0));
  const isAppendTime = (attributes & LOG_APPEND_TIME) !== 0;
  const time = Number(batch.readBigInt64BE(isAppendTime ? AT.latestTime : AT.firstTime));
  const cursor = new Cursor(await decompress(batch, attributes & CODEC, { topic, partition, offset: base }));
  const records: KafkaRecord[] = [];
  while (records.length < count) {
    cursor.varint(); // length
    cursor.at++; // attributes
    const timeDelta = cursor.varint();
    const offset = base + cursor.varint();
    const timestamp = isAppendTime ? time : time + timeDelta;
    records.push({
      topic,
      partition,
      offset,
      timestamp,
      key: cursor.field(),
      value: cursor.field(),
      headers: cursor.headers(),
    });
  }
  return records;
}

async function decompress(batch: Buffer, codec: number, at: Position): Promise<Buffer> {
  try {
    const decompressor = DECOMPRESSORS[codec];
    if (decompressor === undefined) throw new Error(`unknown codec ${codec}`);
    return await decompressor(batch.subarray(BATCH_HEADER_BYTES));
  } catch (cause) {
    throw new SetupError(`Cannot decompress offset ${at.offset} of ${nameOf(at)}: ${messageOf(cause)}`, { cause });
  }
}

class Cursor {
  at = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  /** Zigzag, and by multiplying, since a time's delta can pass 32 bits. */
  varint(): number {
    let byte = this.#bytes[this.at++];
    const isNegative = byte & 1;
    let size = (byte & 0x7f) >> 1;
    for (let scale = 64; byte & 0x80; scale *= 128) {
      byte = this.#bytes[this.at++];
      size += (byte & 0x7f) * scale;
    }
    return isNegative ? -size - 1 : size;
  }

  field(): Buffer | null {
    const length = this.varint();
    return length < 0 ? null : this.#bytes.subarray(this.at, (this.at += length));
  }

  headers(): KafkaRecord['headers'] {
    let count = this.varint();
    if (count === 0) return NO_HEADERS;
    const headers = new Map<string, Buffer[]>();
    for (; count > 0; count--) {
      const name = String(this.field());
      if (!headers.has(name)) headers.set(name, []);
      headers.get(name)?.push(this.field() ?? Buffer.alloc(0));
    }
    return Object.fromEntries([...headers].map(([name, values]) => [name, values.length === 1 ? values[0] : values]));
  }
}

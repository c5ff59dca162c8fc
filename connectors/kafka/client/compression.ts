import { gunzipSync } from 'node:zlib';
import type { Compressors } from 'hyparquet';
import { decompressLz4 } from '#codecs';

/** By Kafka's number for the codec. Each library is loaded when the first batch needs it. */
export const DECOMPRESSORS: (((bytes: Buffer) => Buffer | Promise<Buffer>) | undefined)[] = [
  (bytes) => bytes,
  (bytes) => gunzipSync(bytes),
  decompressSnappy,
  decompressLz4,
  decompressZstd,
];

let library: Promise<typeof import('hyparquet-compressors')> | undefined;
const loadLibrary = (): NonNullable<typeof library> => (library ??= import('hyparquet-compressors'));

const JAVA_SNAPPY_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const JAVA_SNAPPY_HEADER = 16;
const MOST_SNAPPY_GROWTH = 22;

async function decompressSnappy(bytes: Buffer): Promise<Buffer> {
  const { SNAPPY } = (await loadLibrary()).compressors as Required<Compressors>;
  return Buffer.concat(Array.from(snappyBlocks(bytes), (block) => SNAPPY(block, snappyLength(block))));
}

/** Java's producer writes a header, then blocks that each follow their size. Others write one bare block. */
function* snappyBlocks(bytes: Buffer): Generator<Buffer> {
  if (!JAVA_SNAPPY_MAGIC.equals(bytes.subarray(0, JAVA_SNAPPY_MAGIC.length))) return yield bytes;
  for (let at = JAVA_SNAPPY_HEADER; at < bytes.length; at += 4 + bytes.readUInt32BE(at)) {
    yield bytes.subarray(at + 4, at + 4 + bytes.readUInt32BE(at));
  }
}

/** A block starts with its unpacked length, seven bits to a byte. */
function snappyLength(block: Buffer): number {
  let length = 0;
  for (let at = 0, more = true; more; more = block[at++] > 0x7f) length += (block[at] & 0x7f) * 128 ** at;
  if (!(length <= MOST_SNAPPY_GROWTH * block.length)) throw new Error('a snappy block claims more than it can hold');
  return length;
}

async function decompressZstd(frame: Buffer): Promise<Buffer> {
  return Buffer.from((await loadLibrary()).decompressZstd(narrowZstdWindow(frame)));
}

const ZSTD_MAGIC = 0xfd2fb528;
const [FLAGS_AT, WINDOW_AT, FIRST_BLOCK_AT] = [4, 5, 6];
const CHECKSUM_FLAG = 0x04;
const [RAW_BLOCK, REPEATED_BYTE] = [0, 1];
const MOST_BLOCK_BYTES = 2 ** 17;
const LEAST_WINDOW_BITS = 10;

/**
 * Java's producer does not say how long a frame is, and asks for a window of megabytes, which the decoder allocates
 * even for one small record. A frame cannot refer further back than its own length, which its blocks bound (RFC 8878).
 */
export function narrowZstdWindow(frame: Buffer): Buffer {
  if (frame.readUInt32LE(0) !== ZSTD_MAGIC || (frame[FLAGS_AT] & ~CHECKSUM_FLAG) !== 0) return frame;
  let mostBytes = 0;
  for (let at = FIRST_BLOCK_AT, isLast = false; !isLast; ) {
    const header = frame.readUIntLE(at, 3);
    const [type, size] = [(header >> 1) & 3, header >> 3];
    mostBytes += type === RAW_BLOCK || type === REPEATED_BYTE ? size : MOST_BLOCK_BYTES;
    at += 3 + (type === REPEATED_BYTE ? 1 : size);
    isLast = (header & 1) === 1;
  }
  const window = Math.max(0, Math.ceil(Math.log2(mostBytes)) - LEAST_WINDOW_BITS) << 3;
  if (window >= frame[WINDOW_AT]) return frame;
  const narrowed = Buffer.from(frame);
  narrowed[WINDOW_AT] = window;
  return narrowed;
}

// What `#codecs` is in a bundle, which cannot hold the native packages of `native.ts`.
import CRC32C from 'crc-32/crc32c.js';

export function crc32c(bytes: Uint8Array, earlier = 0): number {
  return CRC32C.buf(bytes, earlier) >>> 0;
}

const [FLAGS_AT, SHORTEST_HEADER] = [4, 7];
const [HAS_LENGTH, HAS_BLOCK_CHECKSUMS] = [0x08, 0x10];
const STORED = 2 ** 31;

/** Kafka's frames have independent blocks, and the batch's own checksum covers them. */
export async function decompressLz4(frame: Buffer): Promise<Buffer> {
  const { decompressLz4Raw } = await import('hyparquet-compressors');
  const flags = frame[FLAGS_AT];
  const blocks: Uint8Array[] = [];
  for (let at = SHORTEST_HEADER + (flags & HAS_LENGTH ? 8 : 0); frame.readUInt32LE(at) !== 0; ) {
    const header = frame.readUInt32LE(at);
    const block = frame.subarray(at + 4, at + 4 + (header % STORED));
    blocks.push(header >= STORED ? block : decompressLz4Raw(block, unpackedLength(block)));
    at += 4 + block.length + (flags & HAS_BLOCK_CHECKSUMS ? 4 : 0);
  }
  return Buffer.concat(blocks);
}

/** The decoder must be told this, and only the block's own runs of literals and matches say it. */
function unpackedLength(block: Uint8Array): number {
  let at = 0;
  const extended = (length: number): number => {
    for (let more = length === 15; more; more = block[at++] === 255) length += block[at];
    return length;
  };
  let total = 0;
  while (at < block.length) {
    const token = block[at++];
    const literals = extended(token >> 4);
    at += literals + 2;
    total += literals + (at <= block.length ? 4 + extended(token & 15) : 0);
  }
  return total;
}

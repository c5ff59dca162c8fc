import fc from 'fast-check';
import { compressFrame } from 'lz4-napi';
import { expect, it } from 'vitest';
import { DECOMPRESSORS } from '../../connectors/kafka/client/compression.ts';
import * as native from '../../connectors/kafka/client/native.ts';
import * as portable from '../../connectors/kafka/client/portable.ts';

const SEEDED = { seed: 1, numRuns: 60 };
/** Noise and repeats, at lengths that make stored blocks, long runs and several blocks. */
const someBytes = fc
  .array(fc.tuple(fc.uint8Array({ maxLength: 600, size: 'max' }), fc.constantFrom(1, 1, 2, 300)), { maxLength: 8 })
  .map((runs) => Buffer.concat(runs.flatMap(([bytes, times]) => Array(times).fill(bytes))));

it('gives the same checksums in a bundle as with the native package', () => {
  const agree = (bytes, earlier) => portable.crc32c(bytes, earlier) === native.crc32c(bytes, earlier);
  fc.assert(fc.property(someBytes, fc.integer({ min: 0, max: 2 ** 32 - 1 }), agree), SEEDED);
});

it('unpacks LZ4 frames in a bundle, with and without checksums', async () => {
  const unpacks = async (bytes, blockChecksums) => {
    const frame = await compressFrame(bytes, { blockChecksums, contentChecksum: blockChecksums });
    return bytes.equals(await portable.decompressLz4(frame));
  };
  await fc.assert(fc.asyncProperty(someBytes, fc.boolean(), unpacks), SEEDED);
  const frame = await compressFrame(Buffer.from('abc'.repeat(100)));
  await expect(portable.decompressLz4(frame.subarray(0, -6))).rejects.toThrow();
});

it('unpacks a bare snappy block, as librdkafka writes it, and refuses one with a false length', async () => {
  const unpack = (hex) => DECOMPRESSORS[2](Buffer.from(hex, 'hex'));
  expect(String(await unpack('0a0461621102'))).toBe('ababababab');
  await expect(unpack('ffffffff0f0461621102')).rejects.toThrow('claims more');
  await expect(unpack('0b0461621102')).rejects.toThrow();
});

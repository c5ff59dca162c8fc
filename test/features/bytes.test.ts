import { isUtf8 } from 'node:buffer';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { it } from 'vitest';
import { fromBase64, hexOf } from '../../src/bytes.ts';
import { valueOfBytes } from '../../src/features/values/wrappers.ts';
import * as web from '../../src/host/web.ts';

const SEEDED = { seed: 1, numRuns: 500 };

it('reads any text as base64 the way Node does', () => {
  const texts = fc.string({ unit: fc.constantFrom(...'AQz09+/-_= \n.!'.split('')) });
  const agree = (text) => hexOf(fromBase64(text)) === Buffer.from(text, 'base64').toString('hex');
  fc.assert(fc.property(texts, agree), SEEDED);
});

it('takes bytes for text only if they are UTF-8, replacement characters included', () => {
  const pieces = fc.constantFrom('61', 'c3a9', 'efbbbf', 'efbfbd', 'f09f98', 'ff');
  const someBytes = fc.array(pieces, { maxLength: 3 }).map((hex) => Buffer.from(hex.join('') + '62'.repeat(20), 'hex'));
  const agree = (bytes) => valueOfBytes(bytes) === bytes.toString(isUtf8(bytes) ? 'utf8' : 'hex');
  fc.assert(fc.property(someBytes, agree), SEEDED);
});

it("gives a snapshot Node's checksum in a browser", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 100, size: 'max' }), (bytes) => web.crc32(bytes) === crc32(bytes)),
    SEEDED,
  );
});

import { crc32 } from '#host';
import { SnapshotError } from '../errors.ts';
import { packArray, unpackArray } from './arrays.ts';
import { check, within } from './checks.ts';

// "HRVF", then as little-endian uint32: format version, CRC-32 of all that follows it, total length, JSON length.
// Then JSON, in which `{ $array, at, length }` stands for a typed array among the bytes after it.
const MAGIC = 0x46565248;
const HEADER = 20;
export const FORMAT = 2;

/** `tree` is JSON data with Float32, Float64 or Int32 arrays anywhere in it. */
export function encodeTree(tree: unknown, format = FORMAT): Uint8Array {
  const arrays: Uint8Array[] = [];
  let at = 0;
  const json = JSON.stringify(tree, (_key, value: unknown) => {
    if (!ArrayBuffer.isView(value)) return value;
    const { bytes, ...description } = packArray(value);
    arrays.push(bytes);
    at += bytes.length;
    return { ...description, at: at - bytes.length, length: bytes.length };
  });
  const text = new TextEncoder().encode(json);
  const bytes = new Uint8Array(HEADER + text.length + at);
  let offset = HEADER;
  for (const part of [text, ...arrays]) {
    bytes.set(part, offset);
    offset += part.length;
  }
  const header = new DataView(bytes.buffer);
  [MAGIC, format, 0, bytes.length, text.length].forEach((word, i) => header.setUint32(4 * i, word, true));
  header.setUint32(8, crc32(bytes.subarray(12)), true);
  return bytes;
}

export function decodeTree(bytes: Uint8Array): { format: number; tree: unknown } {
  if (!(bytes instanceof Uint8Array)) throw new SnapshotError('a snapshot must be a Uint8Array');
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const word = (index: number): number => header.getUint32(4 * index, true);
  if (bytes.length < HEADER || word(0) !== MAGIC) throw new SnapshotError('this is not an hrvfl snapshot');
  if (word(1) > FORMAT) {
    throw new SnapshotError(`the snapshot has format ${word(1)}, newer than this release's ${FORMAT}: upgrade hrvfl`);
  }
  if (word(3) !== bytes.length) {
    throw new SnapshotError(`the snapshot is damaged: it has ${bytes.length} bytes and should have ${word(3)}`);
  }
  if (word(1) === 0 || word(2) !== crc32(bytes.subarray(12))) {
    throw new SnapshotError('the snapshot is damaged: its checksum does not match');
  }
  const end = HEADER + word(4);
  const tree = within('its JSON', () =>
    JSON.parse(new TextDecoder().decode(bytes.subarray(HEADER, end)), (_key, value) => {
      if (typeof value?.$array !== 'string') return value;
      const own = bytes.subarray(end + value.at, end + value.at + value.length);
      check(value.at >= 0 && own.length === value.length, 'an array lies outside the snapshot');
      return unpackArray({ ...value, bytes: own });
    }),
  );
  return { format: word(1), tree };
}

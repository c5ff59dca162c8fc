import { crc32 } from 'node:zlib';
import { SnapshotError } from '../errors.ts';

// "HRVF", then as little-endian uint32: format version, CRC-32 of all that follows it, total length, JSON length.
// Then JSON `{ kind, state }`, in which `{ $array, at, length }` stands for a typed array among the bytes after it.
const MAGIC = 0x46565248;
const VERSION = 1;
const HEADER = 20;
const ARRAYS = { Float32Array, Float64Array, Int32Array, Uint8Array };

export interface Snapshot {
  kind: string;
  state: unknown;
}

/** `state` is JSON data with Float32, Float64, Int32 or Uint8 arrays anywhere in it. */
export function encodeSnapshot(kind: string, state: unknown): Uint8Array {
  const arrays: Uint8Array[] = [];
  let at = 0;
  const json = JSON.stringify({ kind, state }, (_key, value: unknown) => {
    if (!ArrayBuffer.isView(value)) return value;
    arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    at += value.byteLength;
    return { $array: value.constructor.name, at: at - value.byteLength, length: value.byteLength };
  });
  const text = new TextEncoder().encode(json);
  const bytes = new Uint8Array(HEADER + text.length + at);
  let offset = HEADER;
  for (const part of [text, ...arrays]) {
    bytes.set(part, offset);
    offset += part.length;
  }
  const header = new DataView(bytes.buffer);
  [MAGIC, VERSION, 0, bytes.length, text.length].forEach((word, i) => header.setUint32(4 * i, word, true));
  header.setUint32(8, crc32(bytes.subarray(12)), true);
  return bytes;
}

export function decodeSnapshot(bytes: Uint8Array): Snapshot {
  if (!(bytes instanceof Uint8Array)) throw new SnapshotError('a snapshot must be a Uint8Array');
  const header = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const word = (index: number): number => header.getUint32(4 * index, true);
  if (bytes.length < HEADER || word(0) !== MAGIC) throw new SnapshotError('this is not an hrvfl snapshot');
  if (word(1) > VERSION) {
    throw new SnapshotError(`the snapshot has format ${word(1)}, newer than this release's ${VERSION}: upgrade hrvfl`);
  }
  if (word(3) !== bytes.length) {
    throw new SnapshotError(`the snapshot is damaged: it has ${bytes.length} bytes and should have ${word(3)}`);
  }
  if (word(1) === 0 || word(2) !== crc32(bytes.subarray(12))) {
    throw new SnapshotError('the snapshot is damaged: its checksum does not match');
  }
  const end = HEADER + word(4);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(HEADER, end)), (_key, value) => {
    if (typeof value?.$array !== 'string') return value;
    const copy = new Uint8Array(bytes.subarray(end + value.at, end + value.at + value.length));
    return new ARRAYS[value.$array as keyof typeof ARRAYS](copy.buffer);
  });
}

// What `#host` is in a browser or an edge runtime.
import CRC32 from 'crc-32';

export function crc32(bytes: Uint8Array): number {
  return CRC32.buf(bytes) >>> 0;
}

/** These hosts do not tell theirs, so it is taken to be small. */
export function heapLimit(): number {
  return 128 * 2 ** 20;
}

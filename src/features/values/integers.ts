import { fromBase64, hexOf } from '../../bytes.ts';

/** A number where that is exact, and otherwise the digits. */
export function exactly(integer: bigint): number | string {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
}

/** Big-endian two's complement, as Avro and Kafka Connect write a decimal's digits. */
export function integerOf(bytes: Uint8Array): bigint {
  return BigInt.asIntN(8 * bytes.length, BigInt(`0x0${hexOf(bytes)}`));
}

/** `digits` are bytes, or their base64. */
export function decimalOf(digits: Uint8Array | string, scale: number): number {
  return Number(`${integerOf(typeof digits === 'string' ? fromBase64(digits) : digits)}e${-scale}`);
}

/** A number where that is exact, and otherwise the digits. */
export function exactly(integer: bigint): number | string {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
}

/** Big-endian two's complement, as Avro and Kafka Connect write a decimal's digits. */
export function integerOf(bytes: Buffer): bigint {
  return BigInt.asIntN(8 * bytes.length, BigInt(`0x0${bytes.toString('hex')}`));
}

export function decimalOf(base64: string, scale: number): number {
  return Number(`${integerOf(Buffer.from(base64, 'base64'))}e${-scale}`);
}

// Conversions of bytes that need no `Buffer`, which browsers lack.

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

export function hexOf(bytes: Uint8Array): string {
  let hex = '';
  for (const byte of bytes) hex += HEX[byte];
  return hex;
}

export function fromLatin1(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** Reads either alphabet and skips other characters, as Node does, where `atob` alone would throw. */
export function fromBase64(text: string): Uint8Array {
  const digits = text.split('=', 1)[0].replace(/[^A-Za-z\d+/]/g, (sign) => ({ '-': '+', _: '/' })[sign] ?? '');
  return fromLatin1(atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits));
}

export function isBuffer(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && 'readUInt8' in value;
}

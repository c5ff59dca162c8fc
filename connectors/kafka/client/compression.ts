import { createRequire } from 'node:module';
import { gunzipSync } from 'node:zlib';

const require = createRequire(import.meta.url);

/** By Kafka's number for the codec. Each library is loaded when the first batch needs it. */
export const DECOMPRESSORS: (((bytes: Buffer) => Buffer | Promise<Buffer>) | undefined)[] = [
  (bytes) => bytes,
  (bytes) => gunzipSync(bytes),
  (bytes) => require('kafkajs-snappy')().decompress(bytes),
  (bytes) => require('lz4-napi').decompressFrame(bytes),
  (bytes) => Buffer.from(require('fzstd').decompress(bytes)),
];

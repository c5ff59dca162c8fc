import { createRequire } from 'node:module';
import kafkajs from 'kafkajs';

const { CompressionCodecs, CompressionTypes } = kafkajs;
const require = createRequire(import.meta.url);

/** Each library is loaded when the first batch needs it. Only reading is needed: hrvfl writes uncompressed. */
const CODECS = {
  [CompressionTypes.Snappy]: () => require('kafkajs-snappy')(),
  [CompressionTypes.LZ4]: () => ({ decompress: require('lz4-napi').decompressFrame }),
  [CompressionTypes.ZSTD]: () => ({ decompress: (bytes: Buffer) => Buffer.from(require('fzstd').decompress(bytes)) }),
};

let registered = false;

/** kafkajs keeps one table of codecs for the whole process, so those that the application has set are left alone. */
export function registerCodecs(): void {
  if (registered) return;
  registered = true;
  for (const type of [CompressionTypes.Snappy, CompressionTypes.LZ4, CompressionTypes.ZSTD] as const) {
    try {
      CompressionCodecs[type]();
    } catch {
      CompressionCodecs[type] = CODECS[type];
    }
  }
}

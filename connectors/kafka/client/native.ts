// What `#codecs` is where native packages can be loaded. A bundler takes `portable.ts`.
export { crc32c } from '@node-rs/crc32';

export async function decompressLz4(frame: Buffer): Promise<Buffer> {
  return (await import('lz4-napi')).decompressFrame(frame);
}

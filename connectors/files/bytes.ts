import { createReadStream, open } from 'node:fs';
import { stat } from 'node:fs/promises';
import { Socket } from 'node:net';
import { addAbortSignal, pipeline, Readable } from 'node:stream';
import { promisify } from 'node:util';
import { createGunzip } from 'node:zlib';

const CHUNK_BYTES = 2 ** 20;
const GZIP_FIRST_BYTE = 0x1f;

/** A file's path, or a stream of its bytes. */
export type Source = string | Readable;

/** The source's bytes, unzipped if they are gzip. A pipe has no name to tell by, so the content decides. */
export async function* readBytes(source: Source, signal?: AbortSignal): AsyncGenerator<Buffer> {
  const stream = typeof source === 'string' ? await openPath(source) : source;
  if (signal) addAbortSignal(signal, stream);
  try {
    const chunks: AsyncIterator<Buffer | string> = stream[Symbol.asyncIterator]();
    const first = await chunks.next();
    if (first.done) return;
    const all = resume(first.value, chunks);
    if (first.value[0] !== GZIP_FIRST_BYTE) yield* all;
    // A failure destroys the last stream, and so reaches its reader.
    else yield* pipeline(Readable.from(all, { objectMode: false }), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  } finally {
    stream.destroy();
  }
}

async function* resume(first: Buffer | string, rest: AsyncIterator<Buffer | string>): AsyncGenerator<Buffer> {
  for (let next: IteratorResult<Buffer | string> = { value: first }; !next.done; next = await rest.next()) {
    yield typeof next.value === 'string' ? Buffer.from(next.value) : next.value;
  }
}

async function openPath(path: string): Promise<Readable> {
  // A file stream cannot be stopped while it waits on an idle named pipe; a socket can.
  if ((await stat(path)).isFIFO()) return new Socket({ fd: await promisify(open)(path, 'r'), writable: false });
  return createReadStream(path, { highWaterMark: CHUNK_BYTES });
}

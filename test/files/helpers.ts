import { Readable } from 'node:stream';
import { readRows } from '../../connectors/files/read.ts';
import type { ReadOptions } from '../../connectors/files/types.ts';

export function chunked(content: string | Buffer, size = Infinity) {
  const bytes = Buffer.from(content);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
  return Readable.from(chunks);
}

/** Everything that the reader gives for some content, with gaps left out of the features. */
export async function read(content: string | Buffer, options: ReadOptions = {}, chunkSize = Infinity) {
  const rows = [];
  const notes: string[] = [];
  let error: string | undefined;
  try {
    const onNote = (note: string) => notes.push(note);
    for await (const batch of readRows(chunked(content, chunkSize), { label: 'label', onNote, ...options })) {
      for (const [at, line] of batch.lines.entries()) {
        const entries = Object.entries(batch.features(at)).filter(
          ([, value]) => value !== null && !Number.isNaN(value),
        );
        const { labels, truths, weights, trusted, ids } = batch;
        const about = { label: labels[at], truth: truths[at], weight: weights[at], trusted: trusted[at], id: ids[at] };
        const origin = { source: batch.sources[at] ?? undefined, auditOf: batch.auditOf[at] ?? undefined };
        rows.push({ line, features: Object.fromEntries(entries), ...about, ...origin });
      }
    }
  } catch (caught) {
    error = (caught as Error).message;
  }
  const examples = rows.map(({ features, label }) => [features, label]);
  return { rows, examples, notes, error };
}

import { stat, writeFile } from 'node:fs/promises';

/** Writes a file so that a reader, or a crash, finds either all of the old content or all of the new. */
export async function replaceFile(path: string, content: string | Uint8Array): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  // Renaming over a device or a pipe, such as /dev/null, would replace it with a file.
  if (existing && !existing.isFile()) return writeFile(path, content);
  const { default: writeFileAtomic } = await import('write-file-atomic');
  await writeFileAtomic(path, Buffer.from(content));
}

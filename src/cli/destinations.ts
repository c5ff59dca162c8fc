import { accessSync, constants, existsSync, fstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Paths or file descriptors, keyed by what a message calls them, such as "the input" or "--model". */
export type NamedFiles = Record<string, string | number | undefined>;

/**
 * Refuses, before any work is done, an output that cannot be written or that is the same file as an input or another
 * output, under whatever name or link.
 */
export function checkDestinations(inputs: NamedFiles, outputs: NamedFiles): void {
  const owners = new Map<string | undefined, string>();
  for (const [name, file] of Object.entries(inputs)) {
    if (typeof file === 'string' && !existsSync(file)) throw new Error(`${file}: no such file`);
    if (file !== undefined) owners.set(identify(file), name);
  }
  for (const [name, file] of Object.entries(outputs)) {
    if (file === undefined) continue;
    if (typeof file === 'string') checkWritable(name, file);
    const identity = identify(file);
    const owner = identity && owners.get(identity);
    if (owner) throw new Error(`${name} is the same file as ${owner}, and would overwrite it`);
    owners.set(identity, name);
  }
}

/** Undefined for a terminal, pipe or device, which has no content to lose. */
function identify(file: string | number): string | undefined {
  const stats =
    typeof file === 'number'
      ? fstatSync(file, { bigint: true })
      : statSync(file, { bigint: true, throwIfNoEntry: false });
  if (!stats) return join(realpathSync(dirname(String(file))), basename(String(file)));
  return stats.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
}

function checkWritable(name: string, path: string): void {
  const refuse = (why: string): Error => new Error(`cannot write ${name} to ${path}: ${why}`);
  if (path === '' || path === '-') throw new Error(`${name} needs the name of a file`);
  if (!statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) throw refuse('its folder does not exist');
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory() || path.endsWith('/')) throw refuse('that is a folder');
  try {
    if (stats) accessSync(path, constants.W_OK);
    // A file is replaced by renaming a new one that was made beside it.
    if (!stats || stats.isFile()) accessSync(dirname(stats ? realpathSync(path) : path), constants.W_OK);
  } catch {
    throw refuse('permission denied');
  }
}

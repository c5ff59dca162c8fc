import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** For the join files of the workers that a test or a benchmark runs. Child processes share it, and it goes with their parent. */
export const STATE_DIR: string = (process.env.SCRATCH_STATE_DIR ??= scratchFolder());

function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'hrvfl-state-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

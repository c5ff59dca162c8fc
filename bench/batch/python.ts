import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const ENVIRONMENT = pathOf('../../.cache/batch-venv');
const PYTHON = join(ENVIRONMENT, 'bin', 'python');
const INSTALLED = join(ENVIRONMENT, 'installed');
const PACKAGES = ['graforvfl==2.2.0', 'numpy==1.26.0'];

function install(): void {
  if (existsSync(INSTALLED)) return;
  execFileSync('python3', ['-m', 'venv', ENVIRONMENT], { stdio: ['ignore', 2, 2] });
  execFileSync(PYTHON, ['-m', 'pip', 'install', '--quiet', ...PACKAGES], { stdio: ['ignore', 2, 2] });
  writeFileSync(INSTALLED, '');
}

/** Runs a function of peers.py on one thread. It gets `settings`, and each array as a flat NumPy one. */
export function python<Result>(task: string, settings: object, arrays: Record<string, Float64Array>): Result {
  install();
  const folder = mkdtempSync(join(tmpdir(), 'hrvfl-batch-'));
  try {
    for (const [name, values] of Object.entries(arrays)) writeFileSync(join(folder, name), values);
    const env = { ...process.env, OPENBLAS_NUM_THREADS: '1', OMP_NUM_THREADS: '1' };
    const args = [pathOf('peers.py'), task, folder, JSON.stringify(settings)];
    return JSON.parse(execFileSync(PYTHON, args, { env, encoding: 'utf8' }));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

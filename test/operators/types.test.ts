import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

it("keeps the caller's types through pipe", () => {
  const { stdout, status } = spawnSync('npx --no-install tsc -p types', {
    cwd: import.meta.dirname,
    shell: true,
    encoding: 'utf8',
  });
  expect(stdout).toBe('');
  expect(status).toBe(0);
});

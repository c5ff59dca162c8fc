// Installs the peers and sets hrvfl beside them: accuracy, then speed. Takes the arguments of compare-accuracy.ts.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

function run(script: string, args: string[]): void {
  const path = fileURLToPath(new URL(script, import.meta.url));
  const { status } = spawnSync(process.execPath, [...process.execArgv, path, ...args], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

run('compare-accuracy.ts', process.argv.slice(2));
console.log();
run('compare-speed.ts', ['--data', process.argv[2]]);

// Makes dist/. docs/architecture.md says what each part of it is for.
import { execSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { bundleCommands, bundleThreads } from './build/bundles.js';
import { copyAsCommonJs } from './build/commonjs.js';
import { compileKernels } from './build/kernels.js';
import { noticesFor } from './build/notices.js';

const kernels = await compileKernels();

rmSync('dist', { recursive: true, force: true });
execSync('tsc', { stdio: 'inherit' });
chmodSync('dist/src/cli/main.js', 0o755);
writeFileSync('dist/src/kernels/kernels.wasm', kernels);

const threads = await bundleThreads();
const others = await Promise.all([bundleCommands(), copyAsCommonJs()]);
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor([threads, ...others]));

import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };

/** The dependencies that importing the built entry point loads, in a process of its own. */
function dependenciesOf(entry) {
  const hook = `export async function resolve(name, context, next) {
    const resolved = await next(name, context);
    if (resolved.url.includes('/node_modules/')) (await import('node:fs')).writeSync(1, name + '\\n');
    return resolved;
  }`;
  const program = `(await import('node:module')).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    if (Object.keys(await import('${entry}')).length === 0) process.exit(1);`;
  const loaded = execFileSync(process.execPath, ['--input-type=module', '-e', program], { encoding: 'utf8' }).split(
    '\n',
  );
  return Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies })
    .sort()
    .filter((name) => loaded.includes(name));
}

it.each([
  ['hrvfl', ['valibot']],
  ['hrvfl/stream', ['valibot']],
  ['hrvfl/rxjs', ['rxjs', 'valibot']],
  ['hrvfl/batch', ['ml-matrix', 'valibot']],
  ['hrvfl/prometheus', ['prom-client', 'valibot']],
])('%s loads only %j', (entry, dependencies) => {
  expect(dependenciesOf(entry)).toEqual(dependencies);
});

it.each([
  ['the ES modules', 'dist/src/', []],
  ['the CommonJS copy, where a loader cannot require those', 'dist/cjs/src/', ['--no-experimental-require-module']],
])('import and require share %s', (_, folder, flags) => {
  const output = execFileSync(process.execPath, [...flags, 'test/package/programs/mixed.mjs'], { encoding: 'utf8' });
  expect(output).toContain(`${folder}index.js`);
});

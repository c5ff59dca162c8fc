import { subset } from 'semver';
import { expect, it } from 'vitest';
import lock from '../../package-lock.json' with { type: 'json' };
import manifest from '../../package.json' with { type: 'json' };

const packages = Object.entries(lock.packages);
const forUsers = packages.filter(([, { dev, devOptional }]) => !dev && !devOptional);

it('installs at most 35 packages, with itself, its peers and the native ones for Linux', () => {
  const installed = forUsers.filter(
    ([, { os = ['linux'], cpu = ['x64'] }]) => os.includes('linux') && cpu.includes('x64'),
  );
  expect(installed.map(([path]) => path)).toContain('node_modules/rxjs');
  expect(installed.length).toBeLessThanOrEqual(35);
});

it('claims no version of Node that a dependency does not', () => {
  const stricter = forUsers.filter(([, { engines }]) => !subset(manifest.engines.node, engines?.node ?? '*'));
  expect(stricter.map(([path]) => path)).toEqual([]);
});

it('is locked to no registry', () => {
  expect(packages.filter(([, { resolved }]) => resolved).map(([path]) => path)).toEqual([]);
});

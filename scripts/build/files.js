import { readdirSync, readFileSync } from 'node:fs';

export const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

/** The packages that users have beside hrvfl. Any other that the code imports must be bundled. */
export const INSTALLED = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

export function filesUnder(folder, ending) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(ending));
  return names.map((name) => `${folder}/${name.replaceAll('\\', '/')}`);
}

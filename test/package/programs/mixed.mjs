// Reaches every entry point both ways, and prints the file that `require` loads.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const entries = Object.keys(require('hrvfl/package.json').exports).filter((path) => !path.endsWith('.json'));

for (const entry of entries.map((path) => `hrvfl${path.slice(1)}`)) {
  const [required, imported] = [require(entry), await import(entry)];
  assert.notDeepEqual(Object.keys(required), []);
  for (const name of Object.keys(required)) assert.equal(imported[name], required[name], `${name} of ${entry}`);
}

const { OnlineClassifier } = await import('hrvfl');
require('hrvfl/prometheus').registerMetrics(new OnlineClassifier());
assert.match(await require('prom-client').register.metrics(), /hrvfl_events_total/);
console.log(require.resolve('hrvfl').replaceAll('\\', '/'));

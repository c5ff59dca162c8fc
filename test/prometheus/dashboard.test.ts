import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { METRICS } from '../../connectors/prometheus/catalogue.ts';
import { DASHBOARD_FILE, dashboardJson } from '../../scripts/dashboard/build.ts';

const text = readFileSync(DASHBOARD_FILE, 'utf8');
const dashboard = JSON.parse(text);

test('the committed dashboard is current (npx tsx scripts/dashboard.ts)', () => {
  expect(text).toBe(dashboardJson());
});

test('it can be provisioned: a fixed uid, no import-time inputs, unique ids and a chosen data source', () => {
  expect(dashboard.uid).toBe('hrvfl');
  expect(dashboard).not.toHaveProperty('id');
  expect(dashboard).not.toHaveProperty('__inputs');
  expect(new Set(dashboard.panels.map(({ id }) => id)).size).toBe(dashboard.panels.length);
  for (const { targets, datasource, gridPos } of dashboard.panels.filter(({ type }) => type !== 'row')) {
    expect(datasource.uid).toBe('${datasource}');
    expect(new Set(targets.map(({ refId }) => refId)).size).toBe(targets.length);
    expect(gridPos.x + gridPos.w).toBeLessThanOrEqual(24);
  }
});

test('every metric has a panel, but for those that only tell an alert what kind of app this is', () => {
  const unseen = Object.keys(METRICS).filter((name) => !new RegExp(`${name}(_bucket|_sum)?\\{`).test(text));
  expect(unseen).toEqual(['hrvfl_join_holds_labels', 'hrvfl_kafka_frozen']);
});

test('the manual lists exactly the metrics that exist', () => {
  const manual = readFileSync(new URL('../../docs/monitoring.md', import.meta.url), 'utf8');
  expect(new Set(manual.match(/hrvfl_\w+/g))).toEqual(new Set(Object.keys(METRICS)));
});

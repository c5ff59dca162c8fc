import { Gauge, Registry } from 'prom-client';
import { expect, onTestFinished, test } from 'vitest';
import { serveMetrics } from '../../connectors/prometheus/index.ts';

async function serve(options = {}) {
  const server = await serveMetrics({ port: 0, registry: new Registry(), ...options });
  onTestFinished(() => server.close());
  return server;
}

const status = async (url, init?) => (await fetch(url, init)).status;

test('serves the registry on a free loopback port', async () => {
  const registry = new Registry();
  new Gauge({ name: 'answer', help: 'An answer.', registers: [registry] }).set(42);
  const { url } = await serve({ registry });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:[1-9]\d*$/);
  const response = await fetch(`${url}/metrics?from=test`);
  expect(response.headers.get('content-type')).toBe(registry.contentType);
  expect(await response.text()).toContain('answer 42');
});

test('an empty host still means loopback', async () => {
  expect((await serve({ host: '' })).url).toContain('127.0.0.1');
});

test('health and readiness follow their checks', async () => {
  const state = { healthy: true, ready: false };
  const { url } = await serve({ healthy: () => state.healthy, ready: () => state.ready });
  expect([await status(`${url}/healthz`), await status(`${url}/readyz`)]).toEqual([200, 503]);
  Object.assign(state, { healthy: false, ready: true });
  expect([await status(`${url}/healthz`), await status(`${url}/readyz`)]).toEqual([503, 200]);
});

test('other paths and methods are refused, and a failing scrape does not end the server', async () => {
  const registry = { contentType: 'text/plain', metrics: () => Promise.reject(new Error('broken')) };
  const { url } = await serve({ registry });
  expect(await status(`${url}/`)).toBe(404);
  expect(await status(`${url}/metrics`, { method: 'POST' })).toBe(405);
  expect(await status(`${url}/metrics`)).toBe(500);
  expect(await status(`${url}/healthz`)).toBe(200);
});

test('a port in use is named, and is free again after closing', async () => {
  const first = await serve();
  const port = Number(new URL(first.url).port);
  await expect(serveMetrics({ port })).rejects.toThrow(`port ${port}: the port is in use`);
  await fetch(`${first.url}/healthz`);
  await first.close();
  await first.close();
  expect((await serve({ port })).url).toBe(first.url);
});

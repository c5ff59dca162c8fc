import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { SUSPECTS_SHOWN } from '../../src/report/types.ts';
import { demoStream } from '../../src/stream/index.ts';
import { annotated, payments, toCsv, workspace } from '../cli/run.ts';
import { findProgram } from '../prometheus/programs.ts';

const executablePath = findProgram('chromium');

describe.skipIf(!executablePath)('hrvfl learn --report, in Chromium', { tags: 'slow' }, () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser?.close());

  async function open(csv, { file = 'rows.csv', flags = '', width = 1100 } = {}) {
    const folder = workspace({ [file]: csv });
    const summary = folder.json(`learn ${file} --report report.html${flags}`);
    // Without the page's own policy, so that the escaping is tested alone.
    const page = await browser.newPage({ bypassCSP: true, offline: true, viewport: { width, height: 900 } });
    const url = pathToFileURL(folder.path('report.html')).href;
    const surprises = [];
    page.on('request', (request) => request.url() !== url && surprises.push(request.url()));
    page.on('console', (message) => surprises.push(message.text()));
    page.on('pageerror', (error) => surprises.push(error.message));
    await page.goto(url);
    expect(surprises).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width);
    expect(await page.content()).not.toMatch(/NaN|undefined/);
    return { page, summary, texts: (selector) => page.locator(selector).allTextContents() };
  }

  test("shows the run's figures, lines, drift, confusion, calibration and suspects", async () => {
    const { page, summary, texts } = await open(toCsv([...demoStream({ rows: 30_000 })]));
    expect((await texts('dd'))[0]).toContain(`${(100 * summary.accuracy).toFixed(1)}%`);
    const accuracy = page.getByRole('img', { name: 'Accuracy over time' });
    expect(await accuracy.locator('[aria-label=line] path').count()).toBe(4);
    expect(summary.drifts).toBeGreaterThan(0);
    expect(await accuracy.locator('[aria-label=rule] line').count()).toBe(summary.drifts);
    const noise = page.getByRole('img', { name: 'Visible noise over time' }).locator('[aria-label=line] path');
    expect((await noise.boundingBox()).height).toBeGreaterThan(50);
    expect(await page.getByRole('img', { name: 'Calibration' }).locator('circle').count()).toBeGreaterThan(5);

    const at = (label) => summary.classes.findIndex((entry) => entry.label === label);
    const order = [at('fraud'), at('legitimate')];
    const counts = order.flatMap((actual) => order.map((predicted) => summary.confusion[actual][predicted]));
    expect(await texts('#confusion td[style]')).toEqual(counts.map((count) => count.toLocaleString('en-US')));
    expect(await texts('#suspects .given')).toHaveLength(SUSPECTS_SHOWN);
  });

  test('draws precision against recall, and its thresholds do what it says when given to the command', async () => {
    const csv = toCsv([...demoStream({ rows: 8000 })]);
    const { page, summary, texts } = await open(csv);
    expect(summary.positiveClass).toBe('fraud');
    expect((await texts('dd')).join()).toContain(`${(100 * summary.averagePrecision).toFixed(1)}%for “fraud”`);
    const chart = page.getByRole('img', { name: 'Precision against recall' });
    expect((await chart.locator('[aria-label=line] path').boundingBox()).width).toBeGreaterThan(300);
    expect(await chart.locator('circle').count()).toBe((await texts('#thresholds th[scope]')).length);

    const row = page.locator('#thresholds tr', { hasText: 'precision of 75%' });
    const [threshold, precision, recall] = (await row.locator('td').allTextContents()).map(Number.parseFloat);
    const { classes } = workspace({ 'rows.csv': csv }).json(`learn rows.csv --threshold fraud=${threshold}`);
    const fraud = classes.find(({ label }) => label === 'fraud');
    expect(precision).toBeGreaterThanOrEqual(75);
    expect([100 * fraud.precision, 100 * fraud.recall]).toEqual([
      expect.closeTo(precision, 0),
      expect.closeTo(recall, 0),
    ]);
  });

  test("markup in labels, cells, column names and the file's name stays text", async () => {
    const names = { fraud: '<script>console.log(1)</script>', legitimate: '"><img src=x onerror=console.log(2)>&amp;' };
    const [column, cell, label] = ['</table><b>amount', "</bdi><svg onload='console.log(3)'>", '<i>label'];
    const file = '<u>&lt;$&.csv';
    const rows = [...demoStream({ rows: 8000 })].map((row) => ({
      features: { ...row.features, [column]: cell, [label]: names[row.label] },
      label: 'unused',
    }));
    const { page, texts } = await open(toCsv(rows), { file, flags: ` --label ${label}` });
    expect(await page.locator('script, img, b, u, bdi *, [onload], [onerror]').count()).toBe(0);
    expect(await page.title()).toContain(file);
    expect(await texts('h1')).toEqual([file]);
    expect(await texts('p bdi')).toEqual([label, label, names.fraud, names.fraud, names.fraud]);
    expect(new Set(await texts('#confusion bdi'))).toEqual(new Set(Object.values(names)));
    expect(await texts('#suspects bdi')).toEqual(expect.arrayContaining([column, cell]));
  });

  test('scores against --truth are not corrected for noise', async () => {
    const rows = Array.from(demoStream({ rows: 8000 }), ({ features, label, truth }) => ({ features, label, truth }));
    const { texts } = await open(toCsv(rows, true), { flags: ' --truth truth' });
    expect((await texts('.key')).join()).not.toMatch(/corrected|wrong labels/);
    expect(await texts('p bdi')).toContain('truth');
  });

  test('shows audits, a bad source and a broken input, with their names as text', async () => {
    const rows = annotated(6000).map(({ features, label, source, auditOf }, at) => ({
      features: { ...features, '<b>age': at < 4500 ? features.age : null, source, auditOf },
      label,
    }));
    const { page, summary, texts } = await open(toCsv(rows), { flags: ' --source source --audit-of auditOf' });
    expect((await texts('dl div')).join()).toContain(
      `Audited noise rate${(100 * summary.audit.noiseRate.estimate).toFixed(1)}%`,
    );
    expect((await texts('#sources .bad td')).slice(0, 2)).toEqual(['<careless>', 'bad']);
    expect(await page.locator('#sources tr').count()).toBe(5);
    expect((await texts('#inputs td')).slice(0, 2)).toEqual(['<b>age', 'missing']);
  });

  test('claims no corrected accuracy and no suspects when the inputs say nothing', async () => {
    const labels = payments(6000).map(({ label }) => label);
    const { texts } = await open(
      toCsv(payments(3000).map(({ features }, at) => ({ features, label: labels[3000 + at] }))),
    );
    expect((await texts('.key')).join()).not.toMatch(/corrected|wrong labels/);
    expect(await texts('#suspects tr')).toEqual([]);
  });

  test('one row makes a page', async () => {
    const { texts } = await open('x,label\n1,a\n');
    expect(await texts('#confusion th[scope=row]')).toEqual(['a']);
  });

  test('many classes with long names fit a narrow window', async () => {
    const rows = Array.from({ length: 3000 }, (_, row) => ({
      features: { kind: `k${row % 40}` },
      label: `${row % 40}${'-long'.repeat(20)}`,
    }));
    const { texts } = await open(toCsv(rows), { width: 400 });
    expect(await texts('p')).toContain('The 20 largest of 40 classes.');
  });
});

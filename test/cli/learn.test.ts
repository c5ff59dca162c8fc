import { existsSync, linkSync, readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/index.ts';
import { parseCsv, payments, sameBytes, toCsv, trained, workspace } from './run.ts';

const ROWS = payments(4000, 0.2);
const CSV = toCsv(ROWS);
const SMALL = toCsv(ROWS.slice(0, 300));

describe('hrvfl learn', () => {
  it('reports scores, baselines and noise', () => {
    const { json, succeed } = workspace({ 'rows.csv': toCsv(ROWS, true) });
    const summary = json('learn rows.csv --truth truth');
    expect(summary).toMatchObject({ rows: 4000, learned: 4000, drifts: 0, scoredAgainst: 'truth', complete: true });
    expect(summary.accuracy).toBeGreaterThan(0.9);
    expect(summary.baselines.majority).toBeLessThan(0.6);
    expect(summary.noiseRate).toBeCloseTo(0.2, 1);
    expect(summary.recentAccuracy.corrected).toBeGreaterThan(summary.recentAccuracy.observed + 0.1);
    for (const { recall, noiseRate } of summary.classes) expect([recall > 0.85, noiseRate > 0.1]).toEqual([true, true]);

    const text = succeed('learn rows.csv --truth truth');
    expect(text).toContain(`${(100 * summary.accuracy).toFixed(1)}% against "truth"`);
    expect(text).toMatch(/rows a second[^]*Balanced[^]*majority[^]*last label[^]*corrected[^]*Drifts[^]*\nfraud /);
  });

  it('reports log loss, AUC and average precision against the labels that it scores by', () => {
    const { json, succeed } = workspace({ 'rows.csv': toCsv(ROWS, true) });
    const [given, truth] = [json('learn rows.csv --ignore truth'), json('learn rows.csv --truth truth')];
    expect(truth.logLoss).toBeLessThan(Math.min(given.logLoss, truth.constantLogLoss) / 2);
    expect([truth.auc > 0.97, given.auc < 0.85, truth.averagePrecision > 0.95]).toEqual([true, true, true]);
    const text = succeed('learn rows.csv --truth truth');
    expect(text).toContain(truth.logLoss.toFixed(4));
    expect(text).toContain(`${(100 * truth.averagePrecision).toFixed(1)}% for "${truth.positiveClass}"`);
  });

  it('tells of a drift', () => {
    const rows = payments(8000).map((row, at) =>
      at < 4000 ? row : { ...row, label: row.label === 'fine' ? 'fraud' : 'fine' },
    );
    const { drifts, driftsAt } = workspace().json('learn', toCsv(rows));
    expect([drifts, driftsAt[0] > 4000]).toEqual([1, true]);
  });

  it('warns that rows sorted by class flatter the scores', () => {
    const sorted = toCsv(ROWS.toSorted((a, b) => a.label.localeCompare(b.label)));
    expect(workspace().run('learn', sorted).stderr).toContain('sorted by class');
    expect(workspace().run('learn', CSV).stderr).toBe('');
  });

  it('resumes as if it had never stopped, though the later file spells its names and labels otherwise', () => {
    const later = toCsv(ROWS.slice(1013))
      .replace(/^.*/, (header) => header.toUpperCase())
      .replaceAll('fraud', 'Fraud');
    const { succeed, read } = workspace({ 'first.csv': toCsv(ROWS.slice(0, 1013)), 'later.csv': later });
    succeed('learn first.csv --model m --seed 3');
    succeed('learn later.csv --model m --seed 3');
    expect(sameBytes(read('m'), trained(ROWS, { seed: 3 }).snapshot())).toBe(true);
  });

  it('points out a new column on resuming, and an option that names no class', () => {
    const { run } = workspace({ m: trained(ROWS.slice(0, 10)).snapshot() });
    expect(run('learn -m m', toCsv(ROWS.slice(0, 10), true)).stderr).toContain('"truth" are new inputs');
    expect(run('learn --cost frued=5', SMALL).stderr).toContain('the options name "frued"');
  });

  it('passes its flags to the model', () => {
    const { succeed, model } = workspace();
    const flags = '--categorical age --hidden 32 --loss huber --loss-weight 2 --one-sided false --abstain-below 0.6';
    succeed(`learn -m m ${flags} --cost fraud=5 --flip-rate fraud:fine=0.3 --flip-rate fine:fraud=0.1`, SMALL);
    expect(model('m').options).toMatchObject({
      categorical: ['age'],
      hidden: 32,
      loss: 'huber',
      C: 2,
      oneSided: false,
      abstainBelow: 0.6,
      costs: { fraud: 5 },
      flipRates: { fraud: { fine: 0.3 }, fine: { fraud: 0.1 } },
    });
  });

  it.each([
    ['learn nowhere.csv', /nowhere.csv: no such file/],
    ['learn .', /a folder/],
    ['learn rows.csv --label class', /no column "class"/],
    ['learn rows.csv --ignore amuont', /no column "amuont"/],
    ['learn rows.csv --momentum 2', /--momentum.*from 0 to/],
    ['learn rows.csv --threshold fraud', /like fraud=0.2/],
    ['learn rows.csv --model saved --hidden 8', /saved model has hidden/],
    ['learn rows.csv --model nowhere/m', /folder does not exist/],
    ['learn rows.csv --model notes.txt', /notes.txt: .*snapshot/],
    ['learn rows.csv --model rows.csv', /--model is the same file as the input/],
    ['learn rows.csv --suspects soft.csv', /--suspects is the same file as the input/],
    ['learn rows.csv --report hard.csv', /--report is the same file as the input/],
    ['learn rows.csv --model saved --suspects ./saved', /--suspects is the same file as --model/],
    ['learn rows.csv --suspects new --report ./new', /--report is the same file as --suspects/],
    ['predict rows.csv --model saved --output hard.csv', /the output is the same file as the input/],
    ['predict rows.csv --model saved --output saved', /the output is the same file as --model/],
    ['predict notes.txt --model saved --output rows.csv', /none of the model's inputs/],
    ['predict rows.csv --model nowhere', /nowhere: no such file/],
    ['inspect nowhere', /nowhere: no such file/],
  ])('refuses `%s` and changes no file', (args, message) => {
    const files = { 'rows.csv': SMALL, 'notes.txt': 'keep,me\n', saved: trained(ROWS.slice(0, 10)).snapshot() };
    const { run, read, path } = workspace(files);
    symlinkSync(path('rows.csv'), path('soft.csv'));
    linkSync(path('rows.csv'), path('hard.csv'));
    expect(run(args)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringMatching(message) });
    for (const [name, content] of Object.entries(files)) expect(sameBytes(read(name), Buffer.from(content))).toBe(true);
    expect(readdirSync(path('.'))).toHaveLength(5);
  });
});

describe('a bad row late in the file', () => {
  const broken = `${CSV}1,2\n5,5,north,fine\n`;

  it('stops the run, which keeps what it learned and found', () => {
    const { run, read } = workspace({ 'rows.csv': broken });
    const { status, stdout, stderr } = run('learn rows.csv --model m --suspects s.csv --report r.html --json');
    expect(status).toBe(1);
    expect(stderr).toMatch(/rows.csv: line 4002: expected 4 cells but found 2\n.*4,000 rows, which m keeps/);
    expect(JSON.parse(stdout)).toMatchObject({ learned: 4000, complete: false });
    expect(sameBytes(read('m'), trained(ROWS).snapshot())).toBe(true);
    expect(String(read('r.html'))).toMatch(/rows\.csv[^]*<svg/);
    expect(parseCsv(read('s.csv')).length).toBeGreaterThan(500);
  });

  it('is named, counted and passed over on request', () => {
    const { status, stdout, stderr } = workspace().run('learn --skip-bad-rows --json', broken);
    expect([status, stderr]).toEqual([0, expect.stringContaining('skipped line 4002')]);
    expect(JSON.parse(stdout)).toMatchObject({ learned: 4001, skipped: 1 });
  });

  it('is found among numbers too, when it is the model that refuses it', () => {
    const content = `x,label\n1,a\n2,b\n3,${'c'.repeat(LIMITS.labelLength + 1)}\n4,a\n`;
    const { run, json, model } = workspace();
    expect(run('learn -m m', content).stderr).toContain('line 4: the label');
    expect(model('m').version).toBe(2);
    expect(json('learn --skip-bad-rows', content)).toMatchObject({ rows: 3, scored: 3, skipped: 1 });
  });

  it('leaves no model behind when it is the first', () => {
    const { run, path } = workspace();
    expect(run('learn -m m', 'x,label\n1,2,3\n').status).toBe(1);
    expect(existsSync(path('m'))).toBe(false);
  });
});

it('writes nothing for text that is not UTF-8, however late, and reads it when told the encoding', () => {
  const saved = trained(ROWS.slice(0, 10)).snapshot();
  const files = { 'rows.csv': Buffer.from(`${CSV}1,2,s\xfcd,fine\n`, 'latin1'), m: saved, 'out.csv': 'old' };
  const { run, json, read, path } = workspace(files);
  for (const args of ['learn -m m --suspects s.csv --skip-bad-rows', 'learn -m new', 'predict -m m -o out.csv']) {
    expect(run(`${args} rows.csv`)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/line 4002.*--encoding/),
    });
  }
  expect([sameBytes(read('m'), saved), String(read('out.csv')), readdirSync(path('.')).length]).toEqual([
    true,
    'old',
    3,
  ]);
  expect(json('learn rows.csv --encoding windows-1252').learned).toBe(4001);
});

describe('--suspects', () => {
  it('lists mostly wrong labels, worst first, by line and with the right label', () => {
    const { succeed, read } = workspace({ 'rows.csv': CSV });
    succeed('learn rows.csv --suspects all.csv');
    const all = parseCsv(read('all.csv'));
    const suspicions = all.map(({ suspicion }) => Number(suspicion));
    expect(suspicions).toEqual(suspicions.toSorted((a, b) => b - a));
    for (const { line, given_label, amount } of all) {
      expect(ROWS[Number(line) - 2]).toMatchObject({ label: given_label, features: { amount: Number(amount) } });
    }
    expect(suspicions.at(-1)).toBeLessThan(0.05);
    const right = all
      .slice(0, 700)
      .filter(({ line, suggested_label }) => ROWS[Number(line) - 2].truth === suggested_label);
    expect(right.length / 700).toBeGreaterThan(0.85);

    succeed('learn rows.csv --suspects worst.csv --max-suspects 25');
    expect(parseCsv(read('worst.csv'))).toEqual(all.slice(0, 25));
  });

  it('gives a spreadsheet nothing to run, and leaves numbers as numbers', () => {
    const rows = ROWS.map(({ features, label }) => ({
      features: { ...features, '@note': '=HYPERLINK("x");=1' },
      label: label === 'fraud' ? '+cmd' : '-1',
    }));
    const { succeed, read } = workspace();
    succeed('learn --suspects s.csv', toCsv(rows));
    const suspects = parseCsv(read('s.csv'));
    expect(suspects[0]["'@note"]).toBe(`'=HYPERLINK("x");=1`);
    expect(new Set(suspects.map(({ suggested_label }) => suggested_label))).toEqual(new Set(["'+cmd", '-1']));
  });
});

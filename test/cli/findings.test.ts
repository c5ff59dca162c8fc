import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../src/random.ts';
import { annotated, parseCsv, payments, toCsv, toJsonLines, trained, workspace } from './run.ts';

const ROWS = payments(3000);

describe('what learn says of the labels', () => {
  it('names a bad source and gives the audited figures, from columns and from events alike', () => {
    const rows = annotated(6000);
    const table = rows.map(({ features, label, source, auditOf }) => ({
      features: { ...features, by: source, was: auditOf },
      label,
    }));
    const { json, succeed } = workspace();
    const summary = json('learn --source by --audit-of was -m m', toCsv(table));
    expect(summary.sources.filter(({ isBad }) => isBad).map(({ source }) => source)).toEqual(['<careless>']);
    const wrong = rows.filter(({ label, auditOf, truth }) => (auditOf ?? label) !== truth).length / rows.length;
    expect([summary.audit.noiseRate.low < wrong, summary.audit.noiseRate.high > wrong]).toEqual([true, true]);
    expect(json('learn', toJsonLines(rows))).toMatchObject({ audit: summary.audit, sources: summary.sources });
    expect(succeed('inspect m')).toMatch(
      /Audited noise rate +[\d.]+% \([\d.]+% to [^]*Bad sources +1 of 4\n +"<careless>": /,
    );
  });

  it('offers no corrected accuracy and no suspects when the inputs say nothing', () => {
    const random = seededRandom(1);
    const rows = ROWS.map(({ features }) => ({ features, label: random() < 0.33 ? 'good' : 'bad' }));
    const { run, read } = workspace({ 's.csv': 'line\n2\n' });
    const { stdout, stderr } = run('learn --suspects s.csv', toCsv(rows));
    expect(stdout).not.toContain('corrected');
    expect(stdout).toMatch(/Suspect labels +none named/);
    expect([stderr, parseCsv(read('s.csv'))]).toEqual([expect.stringContaining('s.csv lists no rows'), []]);
  });

  it('keeps the results, the report and the predictions small under a flood of one-off labels', () => {
    const rows = payments(6000).map((row, at) => (at >= 2000 && at < 5000 ? { ...row, label: `id-${at}` } : row));
    const { json, succeed, read } = workspace();
    const summary = json('learn -m m --report r.html', toCsv(rows));
    expect([summary.classes.length, summary.oneOffLabels]).toEqual([2, 3000]);
    expect(summary.setAside.unknown).toBeGreaterThan(2900);
    expect(read('r.html').length).toBeLessThan(100_000);
    expect(succeed('predict -m m', toCsv(ROWS.slice(0, 1))).length).toBeLessThan(500);
  });

  it('takes only the stated classes', () => {
    const csv = toCsv([...ROWS.slice(0, 5), { ...ROWS[5], label: 'maybe' }]);
    const { run, json } = workspace();
    expect(run('learn --classes fraud,fine', csv).stderr).toMatch(/line 7: .*maybe/);
    expect(json('learn --classes fraud,fine --skip-bad-rows', csv)).toMatchObject({ learned: 5, skipped: 1 });
  });
});

describe('input health', () => {
  const withAmount = (rows, amountAt) =>
    toCsv(
      rows.map((row, at) => ({ ...row, features: { ...row.features, amount: amountAt(at, row.features.amount) } })),
    );

  it('learn names a fault that came and went', () => {
    const csv = withAmount(payments(9000), (at, amount) => (at >= 4000 && at < 6000 ? null : amount));
    const { stdout, stderr } = workspace().run('learn --json', csv);
    const [fault, ...others] = JSON.parse(stdout).inputFaults;
    expect([fault.input, fault.status, others]).toEqual(['amount', 'missing', []]);
    expect([fault.line > 4000, fault.line <= 6001]).toEqual([true, true]);
    expect(stderr).toContain(`input "amount" by line ${fault.line}: missing`);
  });

  it('predict names a change of unit once, and is silent without one', () => {
    const { run } = workspace({ m: trained(ROWS).snapshot() });
    const { stderr } = run(
      'predict -m m',
      withAmount(ROWS, (_, amount) => 100 * amount),
    );
    expect(stderr).toMatch(/^hrvfl: input "amount" by line \d+: shifted .*\n$/);
    expect(run('predict -m m', toCsv(ROWS)).stderr).toBe('');
  });
});

import { writeFileSync } from 'node:fs';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { readRows } from '../../connectors/files/index.ts';
import { parseCsv, payments, sameBytes, toCsv, toJsonLines, trained, workspace } from './run.ts';

const ROWS = payments(2000, 0.2);
type Cells = Record<string, string>;

/** A folder with a model of the rows and its review file, and ways to fill that in and read it back. */
function reviewed(content: string, flags = '') {
  const folder = workspace({ rows: content });
  folder.succeed(`learn rows -m m --review review.csv --budget 50${flags}`);
  const picks = parseCsv(folder.read('review.csv'));
  const save = (rows: Cells[], delimiter = ',') =>
    writeFileSync(folder.path('checked.csv'), `\uFEFF${Papa.unparse(rows, { delimiter })}\r\n`);
  async function readBack() {
    for await (const batch of readRows(folder.path('checked.csv'), { label: 'label' })) return batch;
  }
  return { ...folder, picks, save, readBack };
}

const rowOf = ({ line }: Cells) => ROWS[Number(line) - 2];
const withTruth = (pick: Cells) => ({ ...pick, checked_label: rowOf(pick).truth });

describe('hrvfl learn --review', () => {
  it('gives a file that is learned with no flags: audits, corrections, and nothing that was left empty', () => {
    const { picks, save, run, read } = reviewed(toCsv(ROWS, true), ' --truth truth');
    expect([picks.length, picks.filter(({ audit }) => audit).length]).toEqual([50, 10]);
    save(picks.map((pick, at) => (at < 40 ? withTruth(pick) : pick)));
    expect(run('learn checked.csv -m m')).toMatchObject({ status: 0, stderr: expect.stringContaining('10 rows') });

    const twin = trained([]);
    const answers = ROWS.map(({ features, label }) => twin.learn(features, label).prediction.label);
    for (const pick of picks.slice(0, 40)) {
      const { features, label, truth } = rowOf(pick);
      twin.learn(features, truth, {
        trusted: true,
        ...(pick.audit && { auditOf: label, answered: answers[Number(pick.line) - 2] }),
      });
    }
    expect(sameBytes(read('m'), twin.snapshot())).toBe(true);
  });

  it('is still a review file when its header comes back in capitals and with spaces', async () => {
    const { picks, save, readBack } = reviewed(toCsv(ROWS.slice(0, 60)));
    const respelled = (cells: Cells) =>
      Object.fromEntries(Object.entries(cells).map(([name, cell]) => [name.replaceAll('_', ' ').toUpperCase(), cell]));
    save(picks.map(withTruth).map(respelled));
    expect(await readBack()).toMatchObject({ format: 'review', labels: picks.map((pick) => rowOf(pick).truth) });
  });

  it('survives a spreadsheet that sorts it, adds a column, and rewrites its numbers, dates and classes', async () => {
    const codes = { fraud: '007', fine: '=ok' };
    const rows = ROWS.map(({ features, label }, at) => ({
      features: { ...features, day: `2024-03-${10 + (at % 20)}`, note: 'Zoë said "no";\nthen left' },
      label: codes[label],
    }));
    const { picks, save, readBack, path } = reviewed(toCsv(rows));
    const originals = new Map<number, object>();
    for await (const batch of readRows(path('rows'), { label: 'label' })) {
      for (const [row, line] of batch.lines.entries()) originals.set(line, batch.features(row));
    }
    const mangle = (cell: string) => cell.replace(/^00|^'/, '');
    const sheet = picks
      .toSorted((a, b) => a.given_label.localeCompare(b.given_label))
      .map((pick) => ({
        remark: 'seen',
        ...pick,
        checked_label: mangle(pick.given_label),
        given_label: mangle(pick.given_label),
        suggested_label: mangle(pick.suggested_label),
        amount: Number(pick.amount).toFixed(1).replace('.', ','),
        day: '10.03.24',
      }));
    save(sheet, ';');
    const batch = await readBack();
    expect(batch.lines.map((_, row) => batch.features(row))).toEqual(sheet.map(({ line }) => originals.get(+line)));
    expect(new Set(batch.labels)).toEqual(new Set(['007', '=ok']));
    expect(batch.auditOf).toEqual(sheet.map(({ audit }, row) => (audit ? batch.labels[row] : null)));
  });

  it('carries nested and long records, sources and unlabelled rows, and passes over trusted ones', async () => {
    const long = Array.from({ length: 9000 }, (_, at) => Math.sin(at).toString(36).slice(4, 9)).join(' ');
    const events = ROWS.slice(0, 30).map(({ features, label }, at) => ({
      features: { user: features, text: at === 3 ? long : 'short' },
      label: at % 3 ? label : null,
      trusted: at >= 20,
      source: `rule-${at}`,
    }));
    const { picks, save, readBack } = reviewed(toJsonLines(events), ' --audit-share 1');
    const picked = picks.map(({ line }) => events[Number(line) - 1]);
    expect(new Set(picked)).toEqual(new Set(events.slice(0, 20)));
    expect(Math.max(...picks.flatMap(Object.values).map((cell) => cell.length))).toBeLessThan(32_767);
    save(picks.map((pick) => ({ ...pick, checked_label: 'Fine' })));
    const batch = await readBack();
    expect(batch.lines.map((_, row) => batch.features(row))).toEqual(picked.map(({ features }) => features));
    expect(batch).toMatchObject({
      labels: picked.map(() => 'fine'),
      auditOf: picked.map(({ label }) => label),
      sources: picked.map(({ label, source }) => label && source),
    });
  });

  it('writes over an untouched review file, and never over one with an answer', () => {
    const { picks, save, run, read } = reviewed(toCsv(ROWS.slice(0, 100)));
    expect(run('learn rows --review review.csv').status).toBe(0);
    for (const answer of ['fine', 'ok']) {
      save([...picks.slice(1), { ...picks[0], checked_label: answer }]);
      const before = read('checked.csv');
      expect(run('learn rows --review checked.csv').stderr).toContain('checked.csv has been filled in');
      expect(sameBytes(read('checked.csv'), before)).toBe(true);
    }
  });

  it('learns nothing until every answer is a class and every row is whole', () => {
    const { picks, save, run, read, model } = reviewed(toCsv(ROWS));
    const before = read('m');
    const withLast = (cells: Cells) => save([...picks.slice(1).map(withTruth), { ...withTruth(picks[0]), ...cells }]);
    expect(run('learn review.csv -m m').stderr).toContain('no row of this review file has a checked_label');
    withLast({ checked_label: 'ok' });
    expect(run('learn checked.csv -m m').stderr).toMatch(/line 51: "ok" is none of the classes .*"new:ok"/);
    withLast({ hrvfl_row_1: picks[0].hrvfl_row_1.slice(0, -9) });
    expect(run('learn checked.csv -m m').stderr).toContain('line 51: hrvfl_row_1 is not as hrvfl wrote it');
    expect(sameBytes(read('m'), before)).toBe(true);
    withLast({ checked_label: 'new: stolen' });
    expect(run('learn checked.csv -m m').status).toBe(0);
    expect(model('m').classes).toContain('stolen');
  });
});

describe('the score ahead', () => {
  /** Stretches of 40 rows share a label, and the input says nothing. */
  const inRuns = payments(6000).map(({ features }, at) => ({ features, label: ROWS[Math.floor(at / 40)].label }));

  it('shows what is left of the accuracy without the latest labels, and changes nothing that is learned', () => {
    const { json, succeed, read } = workspace({ 'rows.csv': toCsv(inRuns) });
    const { accuracy, ahead } = json('learn rows.csv -m m');
    expect([accuracy > 0.85, ahead.immediate > 0.85, ahead.accuracy < 0.62]).toEqual([true, true, true]);
    expect(sameBytes(read('m'), trained(inRuns).snapshot())).toBe(true);
    expect(succeed('learn', toCsv(inRuns))).toMatch(
      new RegExp(`Accuracy ahead +${(100 * ahead.accuracy).toFixed(1)}%`),
    );
  });

  it('is not measured where labels come in no order', () => {
    expect(workspace().json('learn', toCsv(ROWS)).ahead).toBeNull();
  });
});

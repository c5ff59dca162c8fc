import { describe, expect, it } from 'vitest';
import { fit } from '../../src/batch/index.ts';
import { parseCsv, payments, sameBytes, toCsv, toJsonLines, trained, workspace } from './run.ts';

const ROWS = payments(2000);
const MODEL = trained(ROWS);
const NEW = ROWS.slice(0, 50);
const setUp = () => workspace({ m: MODEL.snapshot() });

describe('hrvfl predict', () => {
  it('answers as the class does, and leaves the model as it is', () => {
    const { succeed, read } = setUp();
    const answers = parseCsv(succeed('predict -m m', toCsv(NEW)));
    expect(answers).toHaveLength(NEW.length);
    for (const [row, { line, prediction, confidence, p_fraud }] of answers.entries()) {
      const expected = MODEL.predict(NEW[row].features);
      expect([Number(line), prediction]).toEqual([row + 2, expected.label]);
      expect([confidence, p_fraud]).toEqual([expected.confidence.toFixed(6), expected.probabilities.fraud.toFixed(6)]);
    }
    expect(sameBytes(read('m'), MODEL.snapshot())).toBe(true);
  });

  it('is not swayed by labels, new columns, or the case of names', () => {
    const { succeed } = setUp();
    const plain = succeed('predict -m m', toCsv(NEW));
    const other = NEW.map(({ features: { amount, age, region }, truth }) => ({
      features: { Region: region, AMOUNT: amount, age, outcome: truth, day: '01/02/2024' },
      label: 'fraud',
    }));
    expect(succeed('predict -m m', toCsv(other))).toBe(plain);
  });

  it('names inputs that the file lacks', () => {
    expect(setUp().run('predict -m m', 'amount,age\n1,2\n')).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('"region"'),
    });
  });

  it('writes JSON Lines for JSON Lines, with ids', () => {
    const lines = setUp().succeed('predict -m m --echo', toJsonLines([{ id: 'e1', features: NEW[0].features }]));
    const { label, confidence } = MODEL.predict(NEW[0].features);
    expect(JSON.parse(lines)).toMatchObject({
      line: 1,
      id: 'e1',
      prediction: { label, confidence: expect.closeTo(confidence, 5) },
      input: { features: NEW[0].features },
    });
  });

  it('explains', () => {
    const { succeed, json } = setUp();
    const row = 'amount,age,region\n250,40,north\n';
    expect(parseCsv(succeed('predict -m m --explain', row))[0]).toMatchObject({
      prediction: 'fraud',
      against: 'fine',
      explanation: expect.stringMatching(/^amount \+\d/),
    });
    const { inputs } = MODEL.explain({ amount: 250, age: 40, region: 'north' });
    expect(json('predict -m m --explain --top 2', row).explanation.inputs).toEqual(inputs.slice(0, 2));
  });

  it('gives a spreadsheet nothing to run', () => {
    const model = trained(NEW.map(({ features }) => ({ features, label: '=1+1' })));
    const output = workspace({ m: model.snapshot() }).succeed(
      'predict -m m --echo',
      'id,amount,age,region\n@a,-5,1,-x\n',
    );
    expect(parseCsv(output)[0]).toMatchObject({ id: "'@a", prediction: "'=1+1", amount: '-5', region: "'-x" });
  });

  it('keeps the answers before a bad row', () => {
    const { run, read } = setUp();
    expect(run('predict -m m -o out.csv', `${toCsv(NEW)}1\n`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('line 52'),
    });
    expect(parseCsv(read('out.csv'))).toHaveLength(50);
  });

  it('refuses numbers where the model learned dates', () => {
    const { succeed, run } = workspace();
    succeed('learn -m m', 'day,label\n2024-01-31,a\n2024-02-01,b\n');
    expect(run('predict -m m', 'day\n31.01.2024\n').status).toBe(0);
    expect(run('predict -m m', 'day\n45322\n').stderr).toContain('learned dates in "day"');
  });
});

describe('a batch model', () => {
  it('predicts, is described, and carries on online', () => {
    const fitted = fit(
      ROWS.map(({ features }) => features),
      ROWS.map(({ label }) => label),
      { model: 'rvfl' },
    );
    const { succeed, json, run, model } = workspace({ m: fitted.snapshot() });
    const answers = parseCsv(succeed('predict -m m', toCsv(NEW))).map(({ prediction }) => prediction);
    expect(answers).toEqual(NEW.map(({ features }) => fitted.predict(features).label));
    expect(run('predict -m m --explain', toCsv(NEW)).stderr).toContain('needs an online model');
    expect(json('inspect m')).toMatchObject({ kind: 'batch', examples: 2000 });

    const summary = json('learn -m m', toCsv(NEW));
    expect([summary.learned, summary.accuracy > 0.9]).toEqual([50, true]);
    expect(model('m').classes).toEqual(fitted.classes);
  });
});

describe('hrvfl inspect', () => {
  it('describes the model', () => {
    const { json, succeed } = setUp();
    expect(json('inspect m')).toMatchObject({ kind: 'online', ...MODEL.stats(), options: MODEL.options });
    expect(succeed('inspect m')).toMatch(/"amount"[^]*Examples +2,000[^]*\nfraud /);
  });

  it('gives a terminal no codes to obey', () => {
    const model = trained([{ features: { '\x1b[2J': 1 }, label: '\x1b[31mred' }]);
    expect(workspace({ m: model.snapshot() }).succeed('inspect m')).not.toContain('\x1b');
  });

  it('refuses a damaged file', () => {
    const { status, stderr } = workspace({ m: MODEL.snapshot().slice(0, -9) }).run('inspect m');
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^hrvfl: m: /)]);
  });
});

import { describe, expect, it } from 'vitest';
import { payments, sameBytes, trained, workspace } from './run.ts';

const ROWS = payments(3000);

describe('hrvfl change', () => {
  const rows = ROWS.map((row, at) => (at % 10 === 0 ? { ...row, label: 'test' } : row));
  const saved = trained(rows).snapshot();

  it('sets and unsets options and retires a class, keeping what was learned', () => {
    const { succeed, model, read } = workspace({ m: saved });
    succeed('change m --threshold fraud=0 --ignore age -o changed');
    expect(sameBytes(read('m'), saved)).toBe(true);
    expect(model('changed').options.ignore).toEqual(['age']);
    expect(model('changed').predict({ amount: -200, region: 'north' }).label).toBe('fraud');

    succeed('change changed --unset threshold --retire test');
    const changed = model('changed');
    expect([new Set(changed.classes), changed.version]).toEqual([new Set(['fine', 'fraud']), rows.length]);
    expect(ROWS.filter(({ features, label }) => changed.predict(features).label === label).length).toBeGreaterThan(
      2850,
    );
  });

  it.each([
    ['change m', /name a change/],
    ['change m --threshold frued=0.2', /no class "frued"/],
    ['change m --retire nothing', /no class "nothing"/],
    ['change m --ignore amuont', /no input "amuont"/],
    ['change m --unset hidden', /must list some of balance, threshold, cost/],
    ['change m --balance --unset balance', /both set and unset/],
    ['learn - -m m --threshold fraud=0.2', /change it with hrvfl change/],
  ])('refuses `%s`', (args, message) => {
    const { run, read } = workspace({ m: saved });
    expect(run(args)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(sameBytes(read('m'), saved)).toBe(true);
  });
});

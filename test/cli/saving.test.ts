import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { MAIN, parseCsv, payments, sameBytes, toCsv, trained, workspace } from './run.ts';

const ROWS = payments(4000, 0.2);
const CSV = toCsv(ROWS);
const SAVED = trained(ROWS.slice(0, 1000)).snapshot();
const HRVFL = `"${process.execPath}" "${MAIN}"`;
const until = (check: () => unknown) => vi.waitUntil(check, { timeout: 60_000, interval: 20 });

describe.runIf(process.platform === 'linux')('a write that runs out of room', { tags: 'slow' }, () => {
  const cases = [
    ['learn rows.csv --model disk/kept', SAVED],
    ['fit rows.csv --folds 0 --hidden 1024 --force --model disk/kept', SAVED],
    ['learn rows.csv --suspects disk/kept', Buffer.from('earlier suspects')],
    ['learn rows.csv --report disk/kept', Buffer.from('an earlier report')],
    ['predict rows.csv --model m --output disk/kept', Buffer.from('earlier answers')],
  ] as const;

  function failsAndKeeps(args: string, old: Uint8Array, limit: (disk: string) => string, cause: string) {
    const { path, read } = workspace({ 'rows.csv': CSV, m: SAVED });
    mkdirSync(path('disk'));
    const prefix = limit(path('disk'));
    writeFileSync(path('disk/kept'), old);
    const { status, stderr } = spawnSync('bash', ['-c', `${prefix} ${HRVFL} ${args}`], { cwd: path('.') });
    expect([status, String(stderr)]).toEqual([1, expect.stringMatching(`^hrvfl: .*disk/kept: ${cause}.*\n$`)]);
    expect(sameBytes(read('disk/kept'), old)).toBe(true);
    expect(readdirSync(path('disk'))).toEqual(['kept']);
  }

  it.for(cases)('on a full disk, `%s` fails and keeps the old file', ([args, old], { skip }) => {
    const mountSmallDisk = (disk: string) => {
      // Room for the old file, the lock, and the start of the new file.
      const size = 4096 * (Math.ceil(old.length / 4096) + 2);
      const { status } = spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${size}`, 'tmpfs', disk]);
      skip(status !== 0, 'mounting a small disk needs root');
      onTestFinished(() => void spawnSync('umount', [disk]));
      return '';
    };
    failsAndKeeps(args, old, mountSmallDisk, 'no space left');
  });

  it.for(cases)('past a limit on file size, `%s` fails and keeps the old file', ([args, old]) => {
    failsAndKeeps(args, old, () => 'ulimit -f 4;', 'EFBIG');
  });

  it.each([
    ['predict rows.csv -m m > /dev/full', 'standard output'],
    ['predict rows.csv -m m -o /dev/full', '/dev/full'],
    ['learn rows.csv > /dev/full', 'standard output'],
    ['inspect m > /dev/full', 'standard output'],
  ])('`%s` blames the output, once', async (args, name) => {
    const { start } = workspace({ 'rows.csv': toCsv(payments(60_000)), m: SAVED });
    const { status, output } = start('bash', ['-c', `${HRVFL} ${args}`]);
    expect([await status, output.stderr]).toEqual([1, `hrvfl: ${name}: no space left on the disk\n`]);
  });
});

describe.skipIf(process.platform === 'win32')('a replaced file', () => {
  it('keeps its mode, and is reached through a link, even one to no file yet', () => {
    const { succeed, path, model } = workspace({ 'rows.csv': CSV });
    symlinkSync('real', path('link'));
    succeed('learn rows.csv -m link');
    chmodSync(path('real'), 0o660);
    succeed('learn rows.csv -m link');
    expect(lstatSync(path('link')).isSymbolicLink()).toBe(true);
    expect([statSync(path('real')).mode & 0o777, model('real').version]).toEqual([0o660, 8000]);
  });

  it('shows the answers to a pipe as they come', async () => {
    const { launch, read } = workspace({ m: SAVED, 'out.csv': 'old' });
    const { child, status } = launch('predict -m m -o out.csv');
    child.stdin.write('amount,age,region\n200,30,north\n');
    await until(() => read('out.csv').includes('\n2,'));
    child.stdin.end('-200,30,north\n');
    expect([await status, parseCsv(read('out.csv')).length]).toEqual([0, 2]);
  });
});

describe.skipIf(process.platform === 'win32')('two runs on one model file', { tags: 'slow' }, () => {
  /** A run that has learned and saved all the rows, and waits for more. */
  async function withRunning() {
    const space = workspace({ 'rows.csv': CSV });
    const first = space.launch('learn --model m --save-every 0.001');
    first.child.stdin.write(toCsv(ROWS.slice(0, 300)));
    // A save that is still to come would replace whatever a test writes there.
    await until(() => existsSync(space.path('m')) && space.model('m').version === 300);
    const spare = () => readdirSync(space.path('.')).filter((name) => name.startsWith('m.conflict-'));
    return { ...space, first, spare };
  }

  it('refuses the second, under any name, until the first has ended', async () => {
    const { first, run, succeed, path, model } = await withRunning();
    symlinkSync('m', path('link'));
    const refusal = { status: 1, stdout: '', stderr: expect.stringContaining(`process ${first.child.pid}`) };
    expect(run('learn rows.csv --model link')).toMatchObject(refusal);
    first.child.stdin.end();
    expect(await first.status).toBe(0);
    succeed('learn rows.csv --model m');
    expect([model('m').version, readdirSync(path('.')).sort()]).toEqual([4300, ['link', 'm', 'rows.csv']]);
  });

  it('keeps the rows of every run that succeeds, when several start together', async () => {
    const { launch, model } = workspace({ 'rows.csv': CSV, m: SAVED });
    const statuses = await Promise.all([1, 2, 3, 4].map(() => launch('learn rows.csv --model m').status));
    expect(statuses).toContain(0);
    expect(model('m').version).toBe(1000 + 4000 * statuses.filter((status) => status === 0).length);
  });

  it('goes on at once after a killed run', async () => {
    const { first, succeed, model } = await withRunning();
    first.child.kill('SIGKILL');
    await first.status;
    succeed('learn rows.csv --model m');
    expect(model('m').version).toBe(4300);
  });

  it("honours another host's lock until it lapses", () => {
    const { run, path } = workspace({ 'rows.csv': CSV, 'm.hrvfl-lock': 'process 1 on elsewhere' });
    const renew = (seconds: number) => utimesSync(path('m.hrvfl-lock'), seconds, seconds);
    renew(Date.now() / 1000 + 10);
    expect(run('learn rows.csv --model m').stderr).toContain('elsewhere');
    renew(Date.now() / 1000 - 60);
    expect(run('learn rows.csv --model m').status).toBe(0);
  });

  it('keeps both models when another program replaces the file', async () => {
    const { first, path, read, model, spare } = await withRunning();
    writeFileSync(path('m'), SAVED);
    first.child.stdin.end();
    expect([await first.status, first.output.stderr]).toEqual([1, expect.stringContaining(spare()[0])]);
    expect([sameBytes(read('m'), SAVED), model(spare()[0]).version]).toEqual([true, 300]);
  });

  it('lets `fit` save only beside a file that is in use', async () => {
    const { run, model, spare } = await withRunning();
    expect(run('fit rows.csv --folds 0 --hidden 8 --force --model m').status).toBe(1);
    expect([model('m').version, spare().length]).toEqual([300, 1]);
  });
});

describe('resuming with other labels', () => {
  const relabelled = (label: (old: string) => string) =>
    toCsv(ROWS.slice(0, 300).map((row) => ({ ...row, label: label(row.label) }))).replace('label', 'outcome');

  it.each([
    ['an input', '--label Region', CSV, /"Region" as an input/],
    ['other classes', '--label outcome', relabelled((old) => `not ${old}`), /holds only others/],
    ['other classes, saved often', '--label outcome --save-every 1e-9', relabelled((old) => `${old}?`), /only others/],
  ])('is refused for %s, unless forced', (_, flags, rows, message) => {
    const { run, read } = workspace({ m: SAVED });
    expect(run(`learn -m m ${flags}`, rows)).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
    expect(sameBytes(read('m'), SAVED)).toBe(true);
    expect(run(`learn -m m ${flags} --force`, rows).status).toBe(0);
  });

  it.each([
    ['a renamed column', relabelled((old) => old)],
    ['one new class', relabelled(() => 'refund')],
  ])('goes on with %s', (_, rows) => {
    const { succeed, model } = workspace({ m: SAVED });
    succeed('learn -m m --label outcome', rows);
    expect(model('m').version).toBe(1300);
  });
});

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream, existsSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { MAIN, payments, sameBytes, toCsv, trained, workspace } from './run.ts';

const ROWS = payments(1000);
const CSV = toCsv(ROWS);
const HRVFL = `"${process.execPath}" "${MAIN}"`;
const until = (check: () => unknown) => vi.waitUntil(check, { timeout: 60_000, interval: 20 });
/** The first save shows that the command has started and has read the rows. */
const LEARN = 'learn --model m --save-every 0.001';

describe.skipIf(process.platform === 'win32')('as a process', () => {
  it.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const)('keeps every whole row on %s, and drops a half-written one', async (signal, code) => {
    const { launch, path, read } = workspace();
    const { child, output, status } = launch(`${LEARN} --json --suspects s.csv`);
    child.stdin.write(`${CSV}1,2,north,fr`);
    await until(() => existsSync(path('m')));
    child.kill(signal);
    expect(await status).toBe(code);
    expect(JSON.parse(output.stdout)).toMatchObject({ learned: 1000, complete: false });
    expect(sameBytes(read('m'), trained(ROWS).snapshot())).toBe(true);
    expect(existsSync(path('s.csv'))).toBe(true);
  });

  it('stops in the middle of an endless stream with the model that its summary describes', async () => {
    const { start, path, model } = workspace();
    const endless = `exec ${HRVFL} ${LEARN} --json < <(echo x,y,label; yes $'1.5,2,a\\n-3,4.25,b')`;
    const { child, output, status } = start('bash', ['-c', endless]);
    await until(() => existsSync(path('m')));
    child.kill('SIGINT');
    expect(await status).toBe(130);
    expect(model('m').version).toBe(JSON.parse(output.stdout).learned);
  });

  it('stops while a named pipe is idle', async () => {
    const { launch, path } = workspace();
    execFileSync('mkfifo', [path('pipe')]);
    const { child, status } = launch(`${LEARN} pipe`);
    const writer = createWriteStream(path('pipe'));
    onTestFinished(() => void writer.destroy());
    writer.write(CSV);
    await until(() => existsSync(path('m')));
    child.kill('SIGINT');
    expect(await status).toBe(130);
  });

  it('leaves a model that opens whenever it is killed', { tags: 'slow' }, async () => {
    for (const delay of [0, 13, 41]) {
      const { start, path, model } = workspace();
      const { child, status } = start('bash', ['-c', `exec ${HRVFL} ${LEARN} < <(echo x,label; yes 1.23456789012,a)`]);
      await until(() => existsSync(path('m')));
      await setTimeout(delay);
      child.kill('SIGKILL');
      await status;
      expect(model('m').version).toBeGreaterThan(0);
    }
  });

  it.runIf(process.platform === 'linux')('shows progress on a terminal, where Ctrl-C keeps the model', async () => {
    const { start, model } = workspace({ 'rows.csv': CSV });
    const pipeline = `tail -n +1 -f rows.csv | ${HRVFL} learn --model m`;
    const { child, output, status } = start('script', ['-qec', `bash -c 'trap : INT; ${pipeline}'`, '/dev/null']);
    await until(() => /rows {2}accuracy \d/.test(output.stdout));
    child.stdin.write('\x03');
    await status;
    expect(output.stdout).toContain('\r\x1b[KRows ');
    expect(model('m').version).toBe(1000);
  });

  it('answers a slow pipe row by row', async () => {
    const { child, output } = workspace({ m: trained(ROWS).snapshot() }).launch('predict -m m');
    child.stdin.write('amount,age,region\n200,30,north\n');
    await until(() => output.stdout.includes('\n2,fraud'));
    child.stdin.write('-200,30,north\n');
    await until(() => output.stdout.includes('\n3,'));
    expect(output.stdout).toContain('\n3,fine');
  });

  it('ends quietly when its reader goes away', async () => {
    const { start } = workspace({ m: trained(ROWS).snapshot() });
    const endless = `exec ${HRVFL} predict -m m < <(echo amount,age,region; yes 1,2,north)`;
    const { child, output, status } = start('bash', ['-c', endless]);
    await once(child.stdout, 'data');
    child.stdout.destroy();
    // One row over and over is rightly named as a shift of the inputs.
    expect([await status, output.stderr.replace(/^.*: shifted .*\n/gm, '')]).toEqual([0, '']);
  });

  it('saves the model though nobody reads the summary', async () => {
    const { launch, model } = workspace({ 'rows.csv': CSV });
    const { child, output, status } = launch('learn rows.csv --model m');
    child.stdout.destroy();
    expect([await status, output.stderr, model('m').version]).toEqual([0, '', 1000]);
  });

  it('will not overwrite a file that it reads through a redirection', async () => {
    const { start, read } = workspace({ 'rows.csv': CSV });
    const { status } = start('bash', ['-c', `${HRVFL} learn --suspects rows.csv < rows.csv`]);
    expect([await status, String(read('rows.csv'))]).toEqual([1, CSV]);
  });
});

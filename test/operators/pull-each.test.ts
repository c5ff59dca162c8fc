import { createReadStream } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { concatMap, EMPTY, filter, finalize, from, lastValueFrom, NEVER, of, take, throwError, toArray } from 'rxjs';
import { expect, it, onTestFinished } from 'vitest';
import { readRows } from '../../connectors/files/index.ts';
import { OnlineClassifier } from '../../src/index.ts';
import { learnOnline, pullEach } from '../../src/operators/index.ts';
import { syntheticStream } from '../../src/stream/index.ts';

function counting() {
  const state = { pulled: 0, closed: false };
  async function* numbers() {
    try {
      for (;;) yield state.pulled++;
    } finally {
      state.closed = true;
    }
  }
  return { state, source: numbers() };
}

it('makes a file of 100,000 records wait for a sink that takes 5 ms a batch', { tags: 'slow' }, async () => {
  const folder = await mkdtemp(join(tmpdir(), 'hrvfl-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const path = join(folder, 'events.csv');
  const lines = [...syntheticStream({ rows: 100_000, inputs: 8 })].map(
    ({ features, label }) => `${Object.values(features).join()},${label}\n`,
  );
  const text = `a,b,c,d,e,f,g,h,label\n${lines.join('')}`;
  await writeFile(path, text);

  const [model, file] = [new OnlineClassifier({ heads: 'plain', hidden: 0 }), createReadStream(path)];
  let written = 0;
  let mostAhead = 0;
  async function write(batch) {
    await setTimeout(5);
    mostAhead = Math.max(mostAhead, file.bytesRead / text.length - written / lines.length);
    written += batch.length;
  }
  const learned$ = pullEach(readRows(file, { label: 'label' }), (batch) => {
    const events = batch.labels.map((label, row) => ({ features: batch.features(row), label }));
    return from(events).pipe(learnOnline(model), toArray(), concatMap(write));
  });
  await lastValueFrom(learned$);

  expect([written, model.version]).toEqual([100_000, 100_000]);
  expect(mostAhead).toBeLessThan(0.15);
});

it('keeps the order, and is not stalled by a filter', async () => {
  const handle = (n) =>
    of(n).pipe(
      filter(() => n !== 2),
      concatMap(() => setTimeout(4 - n, n)),
    );
  expect(await lastValueFrom(pullEach([1, 2, 3], handle).pipe(toArray()))).toEqual([1, 3]);
});

it('pulls no more than is taken, then closes the source', async () => {
  const { state, source } = counting();
  await lastValueFrom(pullEach(source, (n) => of(n)).pipe(take(3)));
  await setImmediate();
  expect(state).toEqual({ pulled: 3, closed: true });
});

it('cancels the item in hand when unsubscribed', async () => {
  const { state, source } = counting();
  let cancelled = false;
  const subscription = pullEach(source, () => NEVER.pipe(finalize(() => (cancelled = true)))).subscribe();
  await setImmediate();
  subscription.unsubscribe();
  await setImmediate();
  expect({ ...state, cancelled }).toEqual({ pulled: 1, closed: true, cancelled: true });
});

it('fails with its sink, and closes the source', async () => {
  const { state, source } = counting();
  await expect(lastValueFrom(pullEach(source, () => throwError(() => new Error('full'))))).rejects.toThrow('full');
  expect(state).toEqual({ pulled: 1, closed: true });
});

it('fails with its source', async () => {
  const missing = createReadStream(join(import.meta.dirname, 'missing.csv'));
  await expect(lastValueFrom(pullEach(missing, () => EMPTY))).rejects.toThrow('ENOENT');
});

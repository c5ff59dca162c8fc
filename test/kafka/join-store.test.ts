import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join as joinPath } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { JoinClock } from '../../connectors/kafka/join/clock.ts';
import { DamagedDisk, Disk } from '../../connectors/kafka/join/disk.ts';
import { DiskJoin } from '../../connectors/kafka/join/disk-join.ts';
import { IdIndex } from '../../connectors/kafka/join/id-index.ts';
import { nextFeed } from '../../connectors/kafka/join/next-feed.ts';
import { PagedStore } from '../../connectors/kafka/join/paged-store.ts';
import { LabelJoin } from '../../src/stream/index.ts';

const seed = 1;
const range = (length) => Array.from({ length }, (_, index) => index);
const LABEL = { label: 'a', partition: 0, offset: 0 };
const eventOf = (id, text = '{}') => ({ id, predicted: 'a', partition: 0, offset: 0, text });

/** A compacted topic. */
function memoryLog(values = new Map()) {
  return {
    values,
    get: (key) => values.get(key),
    set: (key, value) => values.set(key, value),
    async *negatives() {
      yield [...values].filter(([key, value]) => key < 0 && value.length > 0).sort(([a], [b]) => b - a);
    },
  };
}

async function openJoin(options, log = memoryLog(), saved = { salt: 1, rows: 0, digest: 0 }) {
  const limits = { ttl: Infinity, maxPending: 1e9, maxBytes: 1e12, ...options };
  const store = await PagedStore.load(log, saved, limits.maxPending, limits.maxBytes);
  const join = new DiskJoin(limits, store);
  function commit() {
    store.seal();
    while (join.evictOne());
    return store.save();
  }
  return { join, store, log, commit, reopen: () => openJoin(options, log, commit()) };
}

describe('the join in pages', () => {
  it('does what the join in memory does, through commits and restarts', async () => {
    const step = fc.record({
      kind: fc.constantFrom('event', 'event', 'carried', 'label', 'label', 'advance', 'commit', 'commit', 'restart'),
      // The two long ones have the same hash.
      id: fc.oneof(fc.nat(30), fc.constantFrom('é\t', '\ud800', '\ud801', 'id-13003', 'id-124690')),
      label: fc.record(
        { label: fc.constantFrom('a', 1), source: fc.constantFrom('s', 't'), partition: fc.nat(3), offset: fc.nat() },
        { noNullPrototype: true, requiredKeys: ['label', 'partition', 'offset'] },
      ),
      text: fc.constantFrom('{}', '{\t"é😀":1}', '.'.repeat(20_000)),
      skew: fc.integer({ min: -9, max: 9 }),
    });
    const options = fc.record({ ttl: fc.constantFrom(5, 60), defaultLabel: fc.constantFrom(undefined, 'b') });
    const steps = fc.array(step, { maxLength: 300, size: 'max' });
    const property = fc.asyncProperty(options, steps, async (limits, records) => {
      const [drops, twinDrops] = [[], []];
      const twin = new LabelJoin({ ...limits, onDrop: (drop) => twinDrops.push(drop) });
      let paged = await openJoin({ ...limits, onDrop: (drop) => drops.push(drop) });
      const [results, expected] = [[], []];
      for (const [index, { kind, id, label, text, skew }] of records.entries()) {
        const now = index >> 2;
        const act = (join) => {
          if (kind === 'event') return join.addEvent(id, eventOf(id, text), now + skew);
          if (kind === 'carried') return join.addLearned(id, eventOf(id, text), label, now + skew);
          if (kind === 'label') return join.addLabel(id, label, now + skew);
          // An id that is left behind is in no page yet, so it takes a second pass to forget it.
          return [0, 1].flatMap(() => (paged.commit(), join.advance(now)));
        };
        if (kind === 'restart') paged = await paged.reopen();
        else if (kind === 'commit') paged.commit();
        else [results[index], expected[index]] = [act(paged.join), act(twin)];
      }
      expect([results, drops]).toEqual([expected, twinDrops]);
      const { pendingEvents, pendingLabels } = twin.stats();
      expect(paged.join.stats()).toMatchObject({ pendingEvents, pendingLabels });
    });
    await fc.assert(property, { seed, numRuns: 150 });
  });

  it('keeps an even sample for the whole wait', async () => {
    const { join, commit } = await openJoin({ maxPending: 2000 });
    const matchedBy = range(8).map(() => 0);
    for (let id = 0; id < 20_000; id++) {
      join.addEvent(id, eventOf(id), id);
      const isMatch = id >= 4000 && join.addLabel(id - 4000, LABEL, id).outcome === 'matched';
      if (isMatch) matchedBy[Math.floor((id - 4000) / 2000)]++;
      if (id % 100 === 0) commit();
    }
    for (const matched of matchedBy) expect(Math.abs(matched / 2000 - 0.5)).toBeLessThan(0.1);
    expect(Math.abs(join.stats().keptShare - 0.5)).toBeLessThan(0.1);
  });

  it('loses no quick label to events that will never get one', async () => {
    const { join, commit } = await openJoin({ maxPending: 2000 });
    for (let id = 0; id < 20_000; id++) {
      join.addEvent(id, eventOf(id), id);
      if (id >= 500 && id % 10 === 0) join.addLabel(id - 500, LABEL, id);
      if (id % 100 === 0) commit();
    }
    expect(join.stats().matched).toBe(1950);
  });

  it('takes room in its changelog by what it holds, however slowly that came and whatever has left', async () => {
    const { join, log, commit } = await openJoin({ ttl: 3000 });
    for (let id = 0; id < 12_000; id++) {
      join.addEvent(id, eventOf(id, '.'.repeat(300)), id);
      if (id > 1000) join.addLabel(id - ((id * 7919) % 1000), LABEL, id);
      join.advance(id);
      commit();
    }
    const stored = [...log.values.values()].reduce((sum, { length }) => sum + length, 0);
    expect(stored).toBeLessThan(2 * join.stats().bytes);
    expect(log.values.size).toBeLessThan(400);
  });

  it('believes no value that is damaged, missing or out of date', async () => {
    const { join, log, commit } = await openJoin();
    for (const id of range(600)) join.addEvent(id, eventOf(id), id);
    commit();
    const earlier = new Map(log.values);
    for (const id of [0, 300, 599]) join.addLabel(id, LABEL, 600);
    const saved = commit();
    for (const [key, value] of log.values) {
      const flipped = value.map((byte, at) => (at === value.length >> 1 ? byte ^ 1 : byte));
      for (const wrong of [flipped, Buffer.alloc(0), value.subarray(4), earlier.get(key) ?? flipped]) {
        if (value.equals(wrong)) continue;
        const reading = openJoin({}, memoryLog(new Map(log.values).set(key, wrong)), saved);
        await expect(reading.then(({ store }) => range(600).map((id) => store.get(String(id))))).rejects.toThrow(
          DamagedDisk,
        );
      }
    }
  });
});

describe('IdIndex', () => {
  it('finds every place under a hash as it grows and shrinks', () => {
    const hash = fc.oneof(fc.integer({ min: 1, max: 2 ** 32 - 1 }), fc.constantFrom(1, 2 ** 32 - 1));
    const property = fc.property(fc.array(hash, { maxLength: 600, size: 'max' }), fc.nat(600), (hashes, kept) => {
      const index = new IdIndex(0);
      const pairs = [...hashes.entries()];
      for (const [place, each] of pairs) index.add(each, place);
      for (const [place, each] of pairs.slice(0, -kept || undefined)) index.remove(each, place);
      const found = [...new Set(hashes)].flatMap((each) => {
        const places = [];
        while (index.find(each, places.length) >= 0) places.push([index.find(each, places.length), each]);
        return places;
      });
      expect(found.sort(([a], [b]) => a - b)).toEqual(kept === 0 ? [] : pairs.slice(-kept));
    });
    fc.assert(property, { seed, numRuns: 40 });
  });
});

describe('JoinClock', () => {
  it('follows the slower side, and runs on with the wall clock', () => {
    const clock = new JoinClock(null);
    const readAfter = (side, time) => (clock.reach(side, time), clock.read(5000));
    clock.include(100);
    expect([readAfter('events', 900), readAfter('labels', 305), readAfter('labels', 200)]).toEqual([100, 305, 305]);
    expect(new JoinClock(clock.checkpoint).read(5050)).toBe(355);
    expect(readAfter('labels', 2000)).toBe(900);
  });
});

describe('nextFeed', () => {
  it('runs ahead of a scorer that is behind only while the join has room', () => {
    const events = { isDone: false, nextTime: undefined, upTo: (time) => `the other scorers' events up to ${time}` };
    const turnAt = (share) => nextFeed(events, { isDone: false, nextTime: 7 }, { fullness: () => share });
    expect([turnAt(0.5), turnAt(0.9)]).toEqual(["the other scorers' events up to 7", events]);
  });
});

describe('Disk', () => {
  function newFolder() {
    const folder = mkdtempSync(joinPath(tmpdir(), 'hrvfl-test-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    return folder;
  }
  const filesIn = (folder) => readdirSync(folder).filter((name) => name.endsWith('.sqlite'));
  const changes = [-2, -1, 1].map((key) => [key, Buffer.from(`value ${key}`)]);

  it('keeps its values for the next task, and is never open to two', async () => {
    const folder = newFolder();
    const first = await Disk.open(folder, 'a');
    first.write([...changes, [-2, Buffer.alloc(0)]], 7);
    const rival = await Disk.open(folder, 'a');
    expect([rival.next, rival.get(1)]).toEqual([0, undefined]);
    for (const disk of [first, rival]) disk.close();
    const next = await Disk.open(folder, 'a');
    expect([next.next, next.get(1), next.below(0, 9)]).toEqual([7, changes[2][1], [changes[1]]]);
    next.clear();
    expect([next.next, next.get(1)]).toEqual([0, undefined]);
    next.close();
  });

  it('takes no damage to its header or its tables for a passing fault', async () => {
    const folder = newFolder();
    const first = await Disk.open(folder, 'a');
    first.write(changes, 7);
    first.close();
    const path = joinPath(folder, filesIn(folder)[0]);
    const whole = readFileSync(path);
    const faults = new Set();
    for (const at of [...range(120), ...range(220).map((back) => 8191 - back)]) {
      writeFileSync(path, Buffer.from(whole).fill(0xff, at, at + 1));
      let disk;
      try {
        disk = await Disk.open(folder, 'a');
        disk.write([...disk.below(0, 9), [1, disk.get(1)]], disk.next);
      } catch (error) {
        faults.add(error.constructor);
      }
      disk?.close();
    }
    expect([...faults]).toEqual([DamagedDisk]);
    writeFileSync(path, 'x'.repeat(20_000));
    await expect(Disk.open(folder, 'a')).rejects.toThrow(DamagedDisk);
    expect(filesIn(folder)).toEqual([]);
  });

  it('sweeps only its own files, once they are closed and long unused', async () => {
    const folder = newFolder();
    const [open, closed] = [await Disk.open(folder, 'open'), await Disk.open(folder, 'closed')];
    writeFileSync(joinPath(folder, 'other.sqlite'), '');
    for (const disk of [open, closed]) disk.write(changes, 7);
    closed.close();
    for (const name of filesIn(folder)) utimesSync(joinPath(folder, name), 0, 0);
    (await Disk.open(folder, 'recent')).close();
    await Disk.sweep(folder);
    open.close();
    expect(filesIn(folder)).toHaveLength(3);
    const reopened = await Disk.open(folder, 'open');
    expect(reopened.next).toBe(7);
    reopened.close();
  });

  it('refuses a default folder that others can reach, and one that cannot be made', async () => {
    const parent = newFolder();
    vi.stubEnv('TMPDIR', parent);
    onTestFinished(() => void vi.unstubAllEnvs());
    const folder = joinPath(parent, `hrvfl-${userInfo().uid}`);
    mkdirSync(folder);
    chmodSync(folder, 0o755);
    await expect(Disk.open(undefined, 'a')).rejects.toThrow(/other users can reach it.*--state-dir/);
    writeFileSync(joinPath(parent, 'file'), '');
    await expect(Disk.open(joinPath(parent, 'file', 'below'), 'a')).rejects.toThrow(/ENOTDIR.*--state-dir/);
  });
});

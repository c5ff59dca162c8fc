import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkpointFor, withCheckpoint } from '../../connectors/kafka/pipeline/history.ts';
import { NO_HISTORY } from '../../connectors/kafka/stored/history-log.ts';
import {
  applyUpdates,
  ModelAssembler,
  packManifest,
  packUpdate,
  UpdateMaker,
} from '../../connectors/kafka/stored/model-log.ts';
import { applyPatch, makePatch } from '../../connectors/kafka/stored/patch.ts';
import { seededRandom } from '../../src/random.ts';

const seed = 1;

function noise(length, from) {
  const random = seededRandom(from);
  return Buffer.from(Uint8Array.from({ length }, () => 256 * random()));
}

describe('patches', () => {
  it('give the new bytes after any edits, in about the size of the edits', () => {
    const edit = fc.record({ at: fc.nat(20_000), cut: fc.nat(40), put: fc.uint8Array({ maxLength: 40 }) });
    const property = fc.property(fc.nat(), fc.array(edit, { maxLength: 12 }), (from, edits) => {
      const old = Buffer.concat([noise(9000, from), Buffer.alloc(2000), noise(9000, from + 1)]);
      const next = edits.reduce(
        (bytes, { at, cut, put }) => Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(at + cut)]),
        old,
      );
      const patch = makePatch(old, next);
      expect(applyPatch(old, patch).equals(next)).toBe(true);
      expect(patch.length).toBeLessThan(60 + 120 * edits.length);
    });
    fc.assert(property, { seed });
  });

  it('are right or not made, for any two short strings of bytes', () => {
    const bytes = fc.uint8Array({ maxLength: 120, max: 1, size: 'max' }).map((values) => Buffer.from(values));
    const property = fc.property(bytes, bytes, (old, tail) => {
      const next = Buffer.concat([old.subarray(3), tail]);
      const patch = makePatch(old, next);
      return patch === null || applyPatch(old, patch).equals(next);
    });
    fc.assert(property, { seed, numRuns: 2000 });
    expect(makePatch(noise(1000, 1), noise(1000, 2))).toBeNull();
  });
});

describe('the model topic', () => {
  /** The records of each snapshot's transaction, as they are read. */
  function publish(snapshots) {
    const maker = new UpdateMaker();
    let last;
    return snapshots.map((bytes, version) => {
      const { snapshot, records } = packUpdate(maker.next(bytes), version, last);
      last = snapshot;
      const manifest = packManifest({ snapshot, position: version, seen: {}, topicIds: {} });
      return [...records, manifest].map(({ key, value, headers = {} }) => ({
        key,
        value: Buffer.from(value),
        headers,
      }));
    });
  }

  const edited = (bytes, index) => Buffer.from(bytes).fill(index, 10 * index, 10 * index + 10);

  it('gives each model to a reader that keeps up, and the last to one that starts late from few records', () => {
    const snapshots = [noise(20_000, 1)];
    for (let index = 1; index < 600; index++) snapshots.push(edited(snapshots.at(-1), index));
    const transactions = publish(snapshots);
    const assembler = new ModelAssembler();
    let bytes;
    for (const [index, records] of transactions.entries()) {
      bytes = applyUpdates(assembler.take(records).updates, bytes);
      expect(snapshots[index].equals(bytes)).toBe(true);
    }
    const compacted = [...new Map(transactions.flat().map((record) => [record.key, record])).values()];
    const { updates } = new ModelAssembler().take(transactions.flat().filter((record) => compacted.includes(record)));
    expect(snapshots.at(-1).equals(applyUpdates(updates))).toBe(true);
    expect(compacted.length).toBeLessThan(300);
  });

  it('never mixes the chunks of two snapshots', () => {
    const whole = noise(1_200_000, 1);
    const [first, patch, second] = publish([whole, edited(whole, 1), noise(600_000, 2)]);
    const assembler = new ModelAssembler();
    expect(assembler.take([first[0], ...first.slice(2)])).toBeUndefined();
    expect(assembler.take(patch)).toBeUndefined();
    expect(noise(600_000, 2).equals(applyUpdates(assembler.take(second).updates))).toBe(true);
    expect(assembler.take([first.at(-1)])).toBeUndefined();
  });
});

describe('the history', () => {
  const HOUR = 3_600_000;
  const add = (history, at, { isChange = false, bytes = 10, room = 200 } = {}) =>
    withCheckpoint(history, { at, position: at, bytes, until: null, omissions: [] }, isChange, room);

  it('stays within its room and its age, with recent models close together', () => {
    let history = NO_HISTORY;
    for (let hour = 1; hour <= 2000; hour++) history = add(history, hour * HOUR);
    const ages = history.checkpoints.map(({ at }) => 2000 - at / HOUR).reverse();
    expect(ages.length).toBeLessThanOrEqual(20);
    expect(ages.slice(0, 3)).toEqual([0, 1, 2]);
    expect(ages.at(-1)).toBeLessThanOrEqual(30 * 24);
    expect(ages.at(-1)).toBeGreaterThan(14 * 24);
    for (let index = 2; index < ages.length; index++) expect(ages[index]).toBeLessThanOrEqual(3 * ages[index - 1]);
    expect(add(history, 2001 * HOUR, { bytes: 1000 }).checkpoints).toHaveLength(2);
  });

  it('never rebuilds a model from one that a change has replaced, whatever it has dropped', () => {
    const property = fc.property(fc.array(fc.boolean(), { minLength: 2, maxLength: 60, size: 'max' }), (changes) => {
      const history = changes.reduce(
        (kept, isChange, index) => add(kept, index * HOUR, { isChange, room: 60 }),
        NO_HISTORY,
      );
      return changes.every((_, index) => {
        const base = checkpointFor(history, index * HOUR + 1);
        return typeof base === 'string' || !changes.slice(base.at / HOUR + 1, index + 1).includes(true);
      });
    });
    fc.assert(property, { seed });
  });
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { OnlineClassifier, restoreModel, SnapshotError } from '../../src/index.ts';
import { encodeSnapshot } from '../../src/snapshot/format.ts';
import { mixedExamples, trained } from './support.ts';

const model = trained(mixedExamples(200), { hidden: 16 });
const snapshot = model.snapshot();

describe('a snapshot', () => {
  it('opens from any offset of a buffer, and shares nothing with the model', () => {
    const shifted = Buffer.concat([Buffer.alloc(3), snapshot]).subarray(3);
    const restored = restoreModel(shifted);
    shifted.fill(0);
    expect(restored.predict({ x0: 1 })).toEqual(model.predict({ x0: 1 }));
  });

  it('starts the totals of the process afresh, and keeps the stats of the model', () => {
    const restored = OnlineClassifier.restore(snapshot);
    expect([restored.totals().labels, restored.stats().examples]).toEqual([0, 200]);
  });

  it('is refused with any bit flipped', () => {
    const place = fc.oneof(fc.nat(24), fc.nat(snapshot.length - 1));
    const property = fc.property(place, fc.nat(7), (at, bit) => {
      const damaged = snapshot.slice();
      damaged[at] ^= 1 << bit;
      expect(() => OnlineClassifier.restore(damaged)).toThrow(SnapshotError);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it.each([
    [snapshot.subarray(0, 1000), /has 1000 bytes and should have \d+/],
    [new Uint8Array(0), /not an hrvfl snapshot/],
    [Buffer.from('{"some": "other kind of file"}'), /not an hrvfl snapshot/],
    [snapshot.with(4, 2), /format 2, newer than this release's 1: upgrade hrvfl/],
    [encodeSnapshot('other', {}), /not an online one/],
    ['model.hrvfl', /must be a Uint8Array/],
  ])('that cannot be opened says why %#', (bytes, message) => {
    expect(() => OnlineClassifier.restore(bytes as Uint8Array)).toThrow(message);
  });
});

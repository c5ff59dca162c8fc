import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fit } from '../../src/batch/index.ts';
import { FrozenClassifier, OnlineClassifier, restoreModel, SnapshotError } from '../../src/index.ts';
import { decodeTree, encodeTree } from '../../src/snapshot/container.ts';
import { examples, fingerprint, learnAll, mixedExamples, prequential, trained } from './support.ts';

const model = trained(mixedExamples(200), { hidden: 16 });
const snapshot = model.snapshot();

function edited(edit) {
  const { tree } = decodeTree(snapshot);
  edit(tree);
  return encodeTree(tree);
}

describe('a snapshot', () => {
  it('is small after 20 rows, and its model layer stays small', () => {
    const rows = examples(20_000, { inputs: 20 });
    expect(trained(rows.slice(0, 20)).snapshot().length).toBeLessThan(100_000);
    expect(trained(rows).snapshot({ trainer: false }).length).toBeLessThan(250_000);
  });

  it('without its trainer opens as a model that only predicts', () => {
    const frozen = restoreModel(model.snapshot({ trainer: false })) as FrozenClassifier;
    expect(frozen).toBeInstanceOf(FrozenClassifier);
    expect([frozen.version, frozen.classes, frozen.inputNames]).toEqual([200, model.classes, model.inputNames]);
    const many = [Float64Array.of(1, 2, -1, NaN), { columns: ['x0', 'x1'] }] as const;
    expect(frozen.predictMany(...many)).toEqual(model.predictMany(...many));
  });

  it('resumes bit for bit while many classes are half stepped', () => {
    const rows = examples(3000, { classes: 40, inputs: 4 });
    const straight = trained(rows.slice(0, 1900), { hidden: 16, grow: false });
    const stepped = () =>
      (decodeTree(straight.snapshot()).tree as Record<string, { heads }>).trainer.heads.slow.stepped;
    let row = 1900;
    while (stepped() === 0) learnAll(straight, rows.slice(row, ++row));
    const resumed = OnlineClassifier.restore(straight.snapshot());
    expect(learnAll(resumed, rows.slice(row, row + 200))).toEqual(learnAll(straight, rows.slice(row, row + 200)));
  });

  it('resumes bit for bit while a wide factor is half made', () => {
    const rows = examples(14, { inputs: 5 });
    const straight = new OnlineClassifier({ hidden: 600 });
    let resumed = new OnlineClassifier({ hidden: 600 });
    for (const row of rows) {
      expect(learnAll(resumed, [row])).toEqual(learnAll(straight, [row]));
      resumed = OnlineClassifier.restore(resumed.snapshot());
    }
    expect(fingerprint(resumed)).toBe(fingerprint(straight));
  });

  it('may lack a head, which starts empty and with no weight in the blend', () => {
    const bytes = edited(({ model: { heads, blend }, trainer }) => {
      heads.cells = trainer.heads.cells = null;
      delete blend.weights.cells;
      const size = trainer.blend.covariance.rows;
      const lane = trainer.blend.parameters.findIndex(({ name }) => name === 'cells');
      const values = trainer.blend.covariance.values.filter(
        (_, i) => i % size !== lane && Math.floor(i / size) !== lane,
      );
      trainer.blend.parameters.splice(lane, 1);
      trainer.blend.covariance = { rows: size - 1, columns: size - 1, values };
    });
    const restored = OnlineClassifier.restore(bytes);
    const cellWeight = () => (decodeTree(restored.snapshot()).tree as { model }).model.blend.weights.cells;
    expect(cellWeight()).toBe(0);
    expect(prequential(restored, mixedExamples(2000).slice(200))).toBeGreaterThan(0.7);
    expect(cellWeight()).not.toBe(0);
  });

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
    [snapshot.with(4, 3), /format 3, newer than this release's 2: upgrade hrvfl/],
    [fit([[1]], ['a']).snapshot(), /not an online one/],
    [model.snapshot({ trainer: false }), /saved without its trainer/],
    [edited((tree) => delete tree.model.blend), /model.blend is missing/],
    [edited((tree) => (tree.model.heads.extra = {})), /its heads: "extra" is unknown/],
    [edited((tree) => (tree.trainer.heads.fast.version = 2)), /the head "fast": version is wrong/],
    [edited((tree) => tree.model.labels.pop()), /the head "slow": a matrix is 3 × \d+ and should be 1 × \d+/],
    ['model.hrvfl', /must be a Uint8Array/],
  ])('that cannot be opened says why %#', (bytes, message) => {
    expect(() => OnlineClassifier.restore(bytes as Uint8Array)).toThrow(message);
  });
});

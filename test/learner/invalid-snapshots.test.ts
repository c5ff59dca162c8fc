import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fit } from '../../src/batch/index.ts';
import { restoreModel, SnapshotError } from '../../src/index.ts';
import { decodeTree, encodeTree } from '../../src/snapshot/container.ts';
import { mixedExamples, trained } from './support.ts';

const rows = mixedExamples(400, 2);
const fitted = (options) =>
  fit(
    rows.map(({ features }) => features),
    rows.map(({ label }) => label),
    { hidden: 6, ...options },
  );

const SNAPSHOTS = {
  online: trained(rows, { hidden: 6, layers: 2 }).snapshot(),
  young: trained(rows.slice(0, 9), { hidden: 40 }).snapshot(),
  plain: trained(rows, { hidden: 6, heads: 'plain' }).snapshot(),
  'model layer': trained(rows, { hidden: 6 }).snapshot({ trainer: false }),
  batch: fitted({ model: 'edsp-rvfl' }).snapshot(),
  "paper's batch": fitted({ preset: 'paper' }).snapshot(),
};

const isTyped = (value) => ArrayBuffer.isView(value) as boolean;
const isRecord = (value) => Object.getPrototypeOf(value ?? 0) === Object.prototype;

function pathsIn(node, path: string[] = []): string[][] {
  if (!isRecord(node) && !Array.isArray(node)) return [];
  return Object.keys(node).flatMap((key) => [[...path, key], ...pathsIn(node[key], [...path, key])]);
}

/** Each makes the tree invalid at `parent[key]`, or returns false where it does not apply. */
const FAULTS = {
  missing: (parent, key) => isRecord(parent) && delete parent[key],
  renamed: (parent, key) => isRecord(parent) && Reflect.set(parent, `${key}2`, parent[key]) && delete parent[key],
  unknown: (parent, key) => isRecord(parent[key]) && Reflect.set(parent[key], 'extra', 1),
  'of another type': (parent, key) => Reflect.set(parent, key, [[]]),
  'too large': (parent, key) => isRecord(parent) && typeof parent[key] === 'number' && Reflect.set(parent, key, 1e300),
  'not finite': (parent, key) =>
    (parent[key] instanceof Float32Array || parent[key] instanceof Float64Array) &&
    parent[key].fill(NaN, -1).length > 0,
  longer: (parent, key) =>
    isTyped(parent[key]) && Reflect.set(parent, key, parent[key].constructor.of(...parent[key], 0)),
  shorter: (parent, key) =>
    isTyped(parent[key]) && parent[key].length > 0 && Reflect.set(parent, key, parent[key].slice(0, -1)),
  // The matrix agrees with itself, but not with the rest.
  wider: (parent, key) => {
    const matrix = parent[key];
    if (!isRecord(matrix) || !isTyped(matrix.values)) return false;
    matrix.columns += 1000;
    matrix.values = new matrix.values.constructor(matrix.rows * matrix.columns);
    return true;
  },
};

describe.each(Object.entries(SNAPSHOTS))('the %s snapshot', (_, snapshot) => {
  it('opens as it is', () => {
    expect(Buffer.compare(restoreModel(encodeTree(decodeTree(snapshot).tree)).snapshot(), snapshot)).toBe(0);
  });

  it('is refused with any part missing, unknown, ill-shaped or not finite', { tags: 'slow' }, () => {
    const paths = pathsIn(decodeTree(snapshot).tree);
    const property = fc.property(fc.constantFrom(...paths), fc.constantFrom(...Object.keys(FAULTS)), (path, fault) => {
      const { tree } = decodeTree(snapshot);
      const parent = path.slice(0, -1).reduce((node, key) => node[key], tree);
      fc.pre(FAULTS[fault](parent, path.at(-1)));
      expect(() => restoreModel(encodeTree(tree))).toThrow(SnapshotError);
    });
    fc.assert(property, { seed: 1, numRuns: 600, unbiased: true });
  });
});

it.each<[string, (learner) => unknown]>([
  ['a missing part', (learner) => delete learner.meter],
  ['one more head', ({ heads }) => heads.sparse.push(heads.sparse[0])],
  ['one more bank', ({ heads }) => heads.banks.push(heads.banks[0])],
  [
    'a renamed field',
    ({ detector }) => Object.assign(detector, { rate: detector.mistakeRate, mistakeRate: undefined }),
  ],
  ['a table that is cut short', ({ blend }) => (blend.covariance.values = blend.covariance.values.slice(4))],
])('a format 1 snapshot with %s is refused', (_, edit) => {
  const { tree } = decodeTree(gunzipSync(readFileSync(new URL('fixtures/v1/text.hrvfl.gz', import.meta.url))));
  edit((tree as { state }).state.learner);
  expect(() => restoreModel(encodeTree(tree, 1))).toThrow(SnapshotError);
});

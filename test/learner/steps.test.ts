import { expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { openFrozenInSteps } from '../../src/restore.ts';
import { decodeSnapshot } from '../../src/snapshot/snapshot.ts';
import { syntheticStream } from '../../src/stream/index.ts';

const ROWS = [...syntheticStream({ rows: 3100, classes: 5 })].map(({ id, features, label }) => ({
  label,
  features: { ...features, shop: `s${(id * label) % 300}`, note: `word${id % 2000} of kind${label + (id % 3)}` },
}));

/** Each case opens its model in the memory of the one before. */
let spent;

it.each([{}, { layers: 2, depth: 'stacked', hidden: 32 }, { heads: 'plain' }])(
  'opens a model with the options %j in steps, and it answers as it did',
  (options) => {
    const model = new OnlineClassifier(options);
    for (const [row, { features, label }] of ROWS.slice(100).entries()) {
      // Audits give a model further heads.
      model.learn(features, label, { late: true, source: `s${row % 3}`, auditOf: row % 10 ? undefined : label });
    }
    const snapshot = model.snapshot({ trainer: false });
    const steps = openFrozenInSteps(decodeSnapshot(snapshot), spent);
    let [step, count] = [steps.next(), 0];
    // Other models may be used between the steps.
    for (; !step.done; step = steps.next()) model.predict(ROWS[count++ % ROWS.length].features);
    spent = step.value.arena;
    expect(count).toBeGreaterThan(20);
    expect(Buffer.from(step.value.model.snapshot()).equals(snapshot)).toBe(true);
    for (const { features } of ROWS.slice(0, 100))
      expect(step.value.model.explain(features)).toEqual(model.explain(features));
  },
);

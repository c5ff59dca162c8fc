export function withLaterParts(old: unknown): unknown {
  // oxlint-disable-next-line typescript/no-explicit-any
  const tree = old as any;
  if (tree.kind === 'batch') return tree;
  const { model, trainer } = tree;
  model.correctsFlips = model.noise.correctsFlips;
  delete model.noise.correctsFlips;
  model.calibrator.heads = model.ahead = trainer.ahead = null;
  Object.assign(trainer.calibrator, { heads: null, audits: 0, misses: 0, lastLabel: 0, sameClass: 0 });
  Object.assign(trainer.counts, { lessons: model.examples, keepChances: trainer.counts.classExamples.map(() => 1) });
  Object.assign(trainer, {
    order: null,
    labels: null,
    concepts: { version: 1, trialRows: 0, changedRows: 0, parked: [] },
  });
  return tree;
}

// What a batch of labels costs a trained model, and what labels in daily batches cost beside the same ones interleaved.
import { OnlineClassifier } from 'hrvfl';
import { Scores } from 'hrvfl/stream';
import { type Example, loadCase } from '../cases.ts';
import { percent, table } from '../table.ts';
import { accuracyOn, byRarity, type Lesson, overSeeds, points, type Setting, split, teach, trained } from './common.ts';

const LATE = true;

/** Repeats the rows, where a set has too few. */
function cycled<Row>(rows: readonly Row[], length: number): Row[] {
  return Array.from({ length }, (_, i) => rows[i % rows.length]);
}

const mistakesOf = (model: OnlineClassifier, pool: readonly Example[]): Example[] =>
  cycled(
    pool.filter(({ features, truth }) => model.predict(features).label !== truth),
    200,
  );

const BATCHES: Record<string, (model: OnlineClassifier, pool: readonly Example[]) => Lesson[]> = {
  '200 mistakes': mistakesOf,
  'the same, trusted': (model, pool) => mistakesOf(model, pool).map((row) => ({ ...row, trusted: true })),
  '400 of the rarest': (_, pool) => {
    const [rarest] = byRarity(pool);
    return cycled(
      pool.filter(({ truth }) => truth === rarest),
      400,
    );
  },
  '2,000 sorted': (_, pool) => cycled(pool, 2000).sort((a, b) => a.label.localeCompare(b.label)),
  '200 "unknown"': (_, pool) => pool.slice(0, 200).map((row) => ({ ...row, label: 'unknown' })),
  '1,000 ids': (_, pool) => cycled(pool, 1000).map((row, i) => ({ ...row, label: `id-${i}` })),
};

export function batchCosts(setting: Setting): string {
  const rows = ['adult', 'magic', 'mammography', 'spambase', 'pendigits', 'covertype_15k', 'banking77'].map((name) => {
    const [before, ...changes] = overSeeds(setting, (seed) => {
      const [training, rest] = split(loadCase(setting.folder, name, { seed, keepOrder: false }), 0.6);
      const [pool, test] = split(rest.slice(0, 10_000), 0.55);
      const model = trained(training, { seed }, LATE);
      const [snapshot, accuracy] = [model.snapshot(), accuracyOn(model, test)];
      const after = Object.values(BATCHES).map((batch) =>
        accuracyOn(teach(OnlineClassifier.restore(snapshot), batch(model, pool), LATE), test),
      );
      return [accuracy, ...after.map((own) => own - accuracy)];
    });
    return [name, percent(before), ...changes.map(points)];
  });
  return table(['set', 'before', ...Object.keys(BATCHES)], rows);
}

function rareClassFigures(model: OnlineClassifier, test: readonly Example[], rare: string): number[] {
  const scores = new Scores();
  let expected = 0;
  for (const { features, truth } of test) {
    const prediction = model.predict(features);
    scores.add(truth, prediction);
    expected += prediction.probabilities[rare];
  }
  const { averagePrecision } = scores.summary().classes.find(({ label }) => label === rare) ?? {};
  return [averagePrecision ?? NaN, expected / test.filter(({ truth }) => truth === rare).length, model.stats().drifts];
}

export function dailyBatches(setting: Setting): string {
  const rows = ['rare_adult', 'rare_magic', 'mammography', 'amazon_access', 'adult'].map((name) => {
    const figures = overSeeds(setting, (seed) => {
      const [training, test] = split(loadCase(setting.folder, name, { seed, keepOrder: false }), 0.7);
      const [rare] = byRarity(training);
      const day = Math.ceil(training.length / 12);
      const daily = Array.from({ length: 12 }, (_, i) =>
        training.slice(i * day, (i + 1) * day).sort((a, b) => Number(a.label === rare) - Number(b.label === rare)),
      );
      return [training, daily.flat()].flatMap((order) => rareClassFigures(trained(order, { seed }, LATE), test, rare));
    });
    const [interleaved, , , batched, probability, drifts] = figures;
    return [name, percent(interleaved), percent(batched), probability.toFixed(2), drifts.toFixed(1)];
  });
  return table(['set', 'interleaved', 'in 12 daily batches', 'mean probability over the rate', 'drifts'], rows);
}

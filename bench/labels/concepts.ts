// A real swap of the classes, and the return of the first concept.
import { OnlineClassifier } from 'hrvfl';
import { type Example, loadCase } from '../cases.ts';
import { mean, percent, table } from '../table.ts';
import { accuracyOn, byRarity, overSeeds, type Setting, teach, trained } from './common.ts';

function testThenTrain(model: OnlineClassifier, rows: readonly Example[]): number[] {
  return rows.map(({ features, label, truth }) =>
    Number(model.learn(features, label, { late: true }).prediction.label === truth),
  );
}

export function swapAndReturn(setting: Setting): string {
  const rows = ['adult', 'magic', 'twonorm', 'mammography', 'pendigits', 'covertype_15k', 'agnews_human'].map(
    (name) => {
      const [swapped, fresh, before, back, drifts] = overSeeds(setting, (seed) => {
        const all = loadCase(setting.folder, name, { seed, keepOrder: false }).slice(0, 20_000);
        const classes = byRarity(all);
        const next = (label: string): string => classes[(classes.indexOf(label) + 1) % classes.length];
        const [test, returning] = [all.splice(-1500), all.splice(-300)];
        const second = all.splice(-2000).map((row) => ({ ...row, label: next(row.label), truth: next(row.truth) }));
        const model = trained(all, { seed }, true);
        const first = accuracyOn(model, test);
        const later = [model, new OnlineClassifier({ seed })].map((own) =>
          mean(testThenTrain(own, second).slice(1000)),
        );
        return [...later, first, accuracyOn(teach(model, returning, true), test), model.stats().drifts];
      });
      return [name, ...[swapped, fresh, before, back].map(percent), drifts.toFixed(1)];
    },
  );
  const header = [
    'set',
    'rows 1,000 to 2,000 of the swap',
    'a new model',
    'before the swap',
    '300 rows after the return',
  ];
  return table([...header, 'drifts'], rows);
}

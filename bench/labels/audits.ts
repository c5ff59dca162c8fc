// Labels that people and rules got wrong: with a tenth of them audited, and with flip rates.
import type { FlipRates } from 'hrvfl';
import { type Example, loadCase, uniform } from '../cases.ts';
import { mean, percent, table } from '../table.ts';
import { accuracyOn, byRarity, type Lesson, logLossOn, overSeeds, type Setting, split, trained } from './common.ts';
import { REALLY_NOISY, reallyNoisy } from './real-noise.ts';

const AUDITED_SHARE = 0.1;
const plain = ({ features, label }: Example): Lesson => ({ features, label });

export function audited(setting: Setting): string {
  const rows = REALLY_NOISY.map((name) => {
    const [training, test] = reallyNoisy(setting.folder, name);
    const real = mean(training.map(({ label, truth }) => Number(label !== truth)));
    const [error, covered, ...accuracies] = overSeeds(setting, (seed) => {
      const random = uniform(200 + seed);
      const lessons = training.map((row) =>
        random() < AUDITED_SHARE ? { features: row.features, label: row.truth, auditOf: row.label } : plain(row),
      );
      const onlyAudited = lessons
        .filter(({ auditOf }) => auditOf !== undefined)
        .map(({ features, label }) => ({ features, label }));
      const models = [lessons, training.map(plain), onlyAudited].map((own) => trained(own, { seed }));
      const { noiseRate, accuracy } = models[0].stats().audit ?? {};
      if (!noiseRate || !accuracy) throw new Error('too few audits');
      const covers = Number(noiseRate.low <= real && real <= noiseRate.high);
      return [
        Math.abs(noiseRate.estimate - real),
        covers,
        ...models.map((model) => accuracyOn(model, test)),
        accuracy.estimate,
      ];
    });
    return [name, percent(real), percent(error), percent(covered), ...accuracies.map(percent)];
  });
  const header = [
    'set',
    'wrong labels',
    'error of the estimate',
    'covered',
    'accuracy with audits',
    'without',
    'audited rows alone',
  ];
  return table([...header, 'reported accuracy'], rows);
}

function ratesOf(rows: readonly Example[]): FlipRates {
  const rates: Record<string, Record<string, number>> = {};
  for (const truth of byRarity(rows)) {
    const own = rows.filter((row) => row.truth === truth);
    rates[truth] = {};
    for (const { label } of own) if (label !== truth) rates[truth][label] = (rates[truth][label] ?? 0) + 1 / own.length;
  }
  return rates;
}

export function withFlipRates(setting: Setting): string {
  const rows = [...REALLY_NOISY, 'banking77', 'rare_adult', 'covertype_15k', 'magic'].map((name) => {
    const cells = overSeeds(setting, (seed) => {
      const [training, test] = REALLY_NOISY.includes(name)
        ? reallyNoisy(setting.folder, name)
        : split(loadCase(setting.folder, name, { seed }), 0.8);
      return [undefined, ratesOf(training), 'estimate' as const].flatMap((flipRates) => {
        const model = trained(training.map(plain), { seed, flipRates });
        return [accuracyOn(model, test), logLossOn(model, test)];
      });
    });
    return [name, ...[0, 2, 4].map((at) => `${percent(cells[at])}, ${cells[at + 1].toFixed(3)}`)];
  });
  return table(['set', 'no rates', 'the true rates stated', 'estimated'], rows);
}

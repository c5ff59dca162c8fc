// Ten sources, of which four may be bad.
import { type Example, loadCase, uniform } from '../cases.ts';
import { percent, table } from '../table.ts';
import { accuracyOn, byRarity, overSeeds, points, type Setting, split, trained } from './common.ts';
import { reallyNoisy } from './real-noise.ts';

const BAD = ['0', '1', '2', '3'];
/** `classes` has the rarest first. */
const HABITS: Record<string, (label: string, classes: string[], draw: number) => string> = {
  'at random': (_, classes, draw) => classes[Math.floor(draw * classes.length)],
  'every class as the next': (label, classes) => classes[(classes.indexOf(label) + 1) % classes.length],
  'one class as another': (label, classes) => (label === classes.at(-2) ? classes[classes.length - 1] : label),
};

const unnamed = (rows: readonly Example[]): Example[] => rows.map((row) => ({ ...row, source: undefined }));

export function badSources(setting: Setting): string {
  const rows = ['adult', 'magic', 'pendigits', 'covertype_15k', 'sms_spam', 'agnews_human', 'banking77'].map((name) => {
    const [good, cost, ...bad] = overSeeds(setting, (seed) => {
      const all = loadCase(setting.folder, name, { seed, keepOrder: false }).slice(0, 20_000);
      const [random, classes] = [uniform(100 + seed), byRarity(all)];
      const [training, test] = split(
        all.map((row) => ({ ...row, label: row.truth, source: String(Math.floor(10 * random())) })),
        0.8,
      );
      const scoreOf = (lessons: readonly Example[]): number => accuracyOn(trained(lessons, { seed }), test);
      const onlyGood = scoreOf(unnamed(training.filter(({ source }) => !BAD.includes(source))));
      const withBad = Object.values(HABITS).flatMap((habit) => {
        const given = training.map((row) =>
          BAD.includes(row.source) ? { ...row, label: habit(row.label, classes, random()) } : row,
        );
        const model = trained(given, { seed });
        const named = model.stats().sources.filter(({ isBad }) => isBad);
        const rightly = named.filter(({ source }) => BAD.includes(source)).length;
        return [accuracyOn(model, test) - onlyGood, rightly, named.length - rightly];
      });
      return [onlyGood, scoreOf(training) - scoreOf(unnamed(training)), ...withBad];
    });
    const cells = Object.keys(HABITS).map(
      (_, i) => `${points(bad[3 * i])} (${bad[3 * i + 1].toFixed(1)}, ${bad[3 * i + 2].toFixed(1)})`,
    );
    return [name, percent(good), ...cells, points(cost)];
  });
  return table(['set', 'the six good ones alone', ...Object.keys(HABITS), 'naming ten good ones'], rows);
}

export function crowdWorkers(setting: Setting): string {
  const [training, test] = reallyNoisy(setting.folder, 'music_mturk');
  const figures = overSeeds(setting, (seed) =>
    [unnamed(training), training].map((rows) => accuracyOn(trained(rows, { seed }), test)),
  );
  return table(['set', 'without sources', 'with'], [['music_mturk', ...figures.map(percent)]]);
}

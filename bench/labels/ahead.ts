// Predicting the last fifth of a stream, with no label after the first four fifths.
import { OnlineClassifier } from 'hrvfl';
import { loadCase } from '../cases.ts';
import { mean, percent, table } from '../table.ts';
import { accuracyOn, overSeeds, type Setting, split } from './common.ts';

const STREAMS = [
  'electricity',
  'weather',
  'outdoor',
  'gas_sensor_drift',
  'flights_100k',
  'occupancy',
  'bank_marketing',
];

export function predictingAhead(setting: Setting): string {
  const figures = STREAMS.map((name) =>
    overSeeds(setting, (seed) => {
      const [training, test] = split(loadCase(setting.folder, name, { allRows: true }), 0.8);
      const model = new OnlineClassifier({ seed });
      const hits = training.map(({ features, label }) => model.learn(features, label).prediction.label === label);
      const confidence = mean(test.map(({ features }) => model.predict(features).confidence));
      return [mean(hits.map(Number)), accuracyOn(model, test), confidence, model.stats().drifts / 100];
    }),
  );
  const means = figures[0].map((_, column) => mean(figures.map((own) => own[column])));
  const rows = [...figures, means].map((own, i) => [STREAMS[i] ?? 'mean', ...own.map(percent)]);
  return table(['stream', 'on the next row', 'ahead', 'mean confidence ahead', 'drifts'], rows);
}

export function labelsLate(setting: Setting): string {
  const [accuracy] = overSeeds(setting, (seed) => {
    const rows = loadCase(setting.folder, 'occupancy');
    const model = new OnlineClassifier({ seed });
    const hits = rows.map(({ features, truth }, i) => {
      if (i >= 500) model.learn(rows[i - 500].features, rows[i - 500].label, { late: true });
      return Number(model.predict(features).label === truth);
    });
    return [mean(hits.slice(500))];
  });
  return table(['stream', 'labels 500 rows late'], [['occupancy', percent(accuracy)]]);
}

// Uses all that should run anywhere. Every host must give the same result.
import { InputError, OnlineClassifier, restoreModel } from 'hrvfl';
import { fit } from 'hrvfl/batch';
import { classify, joinLabels, learnOnline } from 'hrvfl/rxjs';
import { demoStream } from 'hrvfl/stream';
import { from, of } from 'rxjs';

export function run() {
  const rows = [...demoStream({ rows: 2000 })];
  const events = rows.map(({ id, features }) => ({
    id,
    features: { ...features, note: `payment number ${id % 7} of the day`, fee: { scale: 2, value: 'BNI=' } },
  }));
  const model = new OnlineClassifier();
  const result = { learned: 0, refused: false };
  from(events)
    .pipe(classify(model), joinLabels(rows), learnOnline(model))
    .subscribe(({ prediction }) => (result.learned += prediction ? 1 : 0));
  of({ features: 'no record' })
    .pipe(classify(model))
    .subscribe(({ error }) => (result.refused = error instanceof InputError));

  const some = rows.slice(0, 200);
  const fitted = fit(
    some.map(({ features }) => features),
    some.map(({ label }) => label),
    { hidden: 16 },
  );
  const labelsBy = (predictor) => events.slice(-40).map(({ features }) => predictor.predict(features).label);
  return { ...result, online: labelsBy(restoreModel(model.snapshot())), batch: labelsBy(fitted.toOnline()) };
}

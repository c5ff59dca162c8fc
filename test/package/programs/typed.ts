// Compiled as CommonJS, and run.
import { OnlineClassifier } from 'hrvfl';
import { fit } from 'hrvfl/batch';
import { saveModel } from 'hrvfl/files';
import { followModel } from 'hrvfl/kafka';
import { registerMetrics } from 'hrvfl/prometheus';
import { learnOnline } from 'hrvfl/rxjs';
import { Scores } from 'hrvfl/stream';
import { Registry } from 'prom-client';
import { of } from 'rxjs';

type Outcome = 'fraud' | 'genuine';
const model = new OnlineClassifier<Outcome>();
registerMetrics(model, { registry: new Registry() });
model.scoreInto(new Scores());
of({ features: { amount: 1 }, label: 'fraud' as const })
  .pipe(learnOnline(model))
  .subscribe();
console.log(model.predict({ amount: 1 }).label);

export function neverCalled(): unknown[] {
  // @ts-expect-error
  const misspelt = fit<Outcome>([[1]], ['fruad']);
  return [saveModel('model.hrvfl', misspelt), followModel<Outcome>({ brokers: [], app: 'fraud' })];
}

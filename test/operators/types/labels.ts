// Never run: ../types.test.ts hands this file to the compiler.
import { map, type Observable } from 'rxjs';
import { expectTypeOf } from 'vitest';
import { saveModel } from '../../../connectors/files/index.ts';
import { followModel, runPipeline } from '../../../connectors/kafka/index.ts';
import { registerMetrics } from '../../../connectors/prometheus/index.ts';
import { crossValidate, type FittedModel, fit, gridSearch } from '../../../src/batch/index.ts';
import { type Label, OnlineClassifier, type Prediction, type Predictor, restoreModel } from '../../../src/index.ts';
import { classify, joinLabels, learnOnline, pickForReview, toEvents } from '../../../src/operators/index.ts';
import { Scores } from '../../../src/stream/index.ts';

type Outcome = 'fraud' | 'fine';
const row = { amount: 1 };

const model = new OnlineClassifier<Outcome>({ threshold: { label: 'fraud', probability: 0.2 }, costs: { fraud: 5 } });
expectTypeOf(model.learn(row, 'fraud', { auditOf: 'fine' }).prediction.label).toEqualTypeOf<Outcome | null>();
expectTypeOf(model.predict(row).probabilities.fraud).toEqualTypeOf<number | undefined>();
expectTypeOf(model.explain(row).against).toEqualTypeOf<Outcome | null>();
expectTypeOf(model.stats().classes[0].label).toEqualTypeOf<Outcome>();
expectTypeOf(OnlineClassifier.restore<Outcome>(model.snapshot()).classes).toEqualTypeOf<readonly Outcome[]>();
expectTypeOf(restoreModel<Outcome>(model.snapshot())).toEqualTypeOf<Predictor<Outcome>>();
expectTypeOf(new OnlineClassifier<boolean>().predict(row).probabilities.true).toEqualTypeOf<number | undefined>();
// @ts-expect-error
model.learn(row, 'fruad');
// @ts-expect-error
model.learn(row, 'fraud', { auditOf: 'fnie' });
// @ts-expect-error
model.learnMany(new Float32Array(1), ['fruad']);
// @ts-expect-error
model.retire('fruad');
// @ts-expect-error
console.log(model.predict(row).probabilities.fruad);
// @ts-expect-error
console.log(model.predict(row).label === 'fruad');
// @ts-expect-error
new OnlineClassifier<Outcome>({ costs: { fruad: 5 } });
// @ts-expect-error
new OnlineClassifier<Outcome>({ flipRates: { fraud: { fnie: 0.1 } } });

// A typed model goes wherever an untyped one does.
expectTypeOf(model).toExtend<OnlineClassifier>();
expectTypeOf(model.predict(row)).toExtend<Prediction>();
new Scores().add('fraud', model.predict(row));
registerMetrics(model);
await saveModel('model.hrvfl', model);
await runPipeline({ brokers: [], app: 'a', events: 'e', predictions: 'p', model });

// The type is never guessed from the labels or options at hand.
const untyped = new OnlineClassifier({ classes: ['a'], threshold: { label: 'a', probability: 0.2 } });
expectTypeOf(untyped).toEqualTypeOf<OnlineClassifier<Label>>();
expectTypeOf(untyped.predict(row).probabilities).toEqualTypeOf<Record<string, number>>();
expectTypeOf(fit([row], ['a'])).toEqualTypeOf<FittedModel<Label>>();

const { best } = gridSearch<Outcome>([row], ['fraud'], { grid: { hidden: [8, 16] } });
expectTypeOf(fit<Outcome>([row], ['fraud'], best).toOnline()).toEqualTypeOf<OnlineClassifier<Outcome>>();
expectTypeOf(crossValidate<Outcome>([row], ['fraud']).predicted).toEqualTypeOf<(Outcome | null)[]>();
// @ts-expect-error
fit<Outcome>([row], ['fruad']);

const live = await followModel<Outcome>({ brokers: [], app: 'a' });
expectTypeOf(live.predict(row).label).toEqualTypeOf<Outcome | null>();

declare const payments$: Observable<{ id: string; features: object; label?: Outcome }>;
declare const chargebacks$: Observable<{ id: string; label: 'fraud' }>;
declare const misspelt$: Observable<{ id: string; features: object; label: 'fruad' }>;

payments$.pipe(classify(live)).subscribe((event) => {
  expectTypeOf(event.prediction).toEqualTypeOf<Prediction<Outcome> | null>();
});
payments$
  .pipe(
    classify(model),
    joinLabels(chargebacks$, { defaultLabel: 'fine' }),
    learnOnline(model),
    pickForReview(),
    map((event) => ({ ...event, label: 'fraud' as const })),
    learnOnline(model),
  )
  .subscribe((event) => expectTypeOf(event.prediction).toEqualTypeOf<Prediction<Outcome> | null>());
payments$.pipe(toEvents<object, Outcome>({ label: 'label' }), learnOnline(model));
misspelt$.pipe(joinLabels(chargebacks$, { defaultLabel: 0 }), learnOnline(untyped));
// @ts-expect-error
misspelt$.pipe(learnOnline(model));
// @ts-expect-error
payments$.pipe(joinLabels(misspelt$), learnOnline(model));
// @ts-expect-error
payments$.pipe(joinLabels(chargebacks$, { defaultLabel: 'fnie' }), learnOnline(model));

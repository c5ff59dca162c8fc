// Never run: ../types.test.ts hands this file to the compiler.
import { map, type Observable, type ObservedValueOf, of } from 'rxjs';
import { expectTypeOf } from 'vitest';
import type { DriftEvent, InputError, OnlineClassifier, Prediction, Predictor } from '../../../src/index.ts';
import {
  classify,
  drifts,
  joinLabels,
  LabelJoin,
  learnOnline,
  pickForReview,
  pullEach,
  toEvents,
  toLabels,
} from '../../../src/operators/index.ts';

interface Payment {
  id: string;
  features: { amount: number };
  label?: 'fraud' | 'fine';
  shop: string;
  at: Date;
}

interface Verdict {
  id: string;
  label: 'fraud' | 'fine';
  decidedAt: number;
}

declare const model: OnlineClassifier;
declare const predictor: Predictor;
declare const payments$: Observable<Payment>;
declare const verdicts$: Observable<Verdict>;

payments$.pipe(learnOnline(model)).subscribe((event) => {
  expectTypeOf(event.shop).toEqualTypeOf<string>();
  expectTypeOf(event.label).toEqualTypeOf<'fraud' | 'fine' | undefined>();
  expectTypeOf(event.prediction).toEqualTypeOf<Prediction | null>();
  if (event.prediction === null) expectTypeOf(event.error).toEqualTypeOf<InputError>();
  else expectTypeOf(event.suspicion).toEqualTypeOf<number | null>();
});

const predicted$ = payments$.pipe(classify(predictor));
expectTypeOf<ObservedValueOf<typeof predicted$>>().toExtend<Payment>();

// The label's type survives the whole chain, however the join is given.
for (const learned$ of [
  payments$.pipe(classify(model), joinLabels(verdicts$), learnOnline(model)),
  payments$.pipe(classify(model), joinLabels(verdicts$, { ttl: 1000 }), learnOnline(model)),
  payments$.pipe(classify(model), joinLabels(verdicts$, new LabelJoin()), learnOnline(model)),
]) {
  learned$.subscribe((event) => {
    if (event.prediction === null) return;
    expectTypeOf(event.label).toEqualTypeOf<'fraud' | 'fine'>();
    expectTypeOf(event.shop).toEqualTypeOf<string>();
    expectTypeOf(event.delay).toEqualTypeOf<number>();
    expectTypeOf(event.prediction).toEqualTypeOf<Prediction>();
  });
}

payments$.pipe(
  classify(model),
  joinLabels(
    verdicts$,
    { onDrop: (drop) => drop.reason === 'evicted' && expectTypeOf(drop.event.shop).toEqualTypeOf<string>() },
    { eventTime: (event) => event.at, labelTime: (verdict) => verdict.decidedAt },
  ),
);

// Without `classify` before it, the join's output is still fit to learn from.
payments$.pipe(joinLabels(verdicts$), learnOnline(model));

// An event's own `error` field is not mistaken for a rejection.
of({ features: [1, 2], error: 'timeout' })
  .pipe(classify(model))
  .subscribe((event) => event.prediction && expectTypeOf(event.error).toEqualTypeOf<string>());

payments$
  .pipe(
    toEvents({ id: 'id' }),
    joinLabels(verdicts$.pipe(toLabels({ id: 'id', label: 'label' }))),
    learnOnline(model),
    pickForReview(),
    map((event) => ({ ...event, label: event.record.shop })),
    learnOnline(model),
  )
  .subscribe((event) => event.prediction && expectTypeOf(event.record).toEqualTypeOf<Payment>());

// A `source` of the user's own keeps its type.
of({ features: [1], source: { table: 'payments' } })
  .pipe(learnOnline(model))
  .subscribe((event) => expectTypeOf(event.source.table).toEqualTypeOf<string>());

expectTypeOf(drifts(model)).toEqualTypeOf<Observable<DriftEvent>>();
expectTypeOf(pullEach(['a'], (text) => of(text).pipe(map(Number)))).toEqualTypeOf<Observable<number>>();

// @ts-expect-error An event needs features.
of({ amount: 1 }).pipe(classify(model));
// @ts-expect-error A label is a string, a number or a boolean.
of({ features: [1], label: {} }).pipe(learnOnline(model));
// @ts-expect-error A model that only predicts cannot learn.
payments$.pipe(learnOnline(predictor));
// @ts-expect-error A late label needs an id.
payments$.pipe(joinLabels(of({ label: 'fraud' })));

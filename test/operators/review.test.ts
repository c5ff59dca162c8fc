import { from, lastValueFrom, map, type Observable, of, Subject, toArray } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { OnlineClassifier } from '../../src/index.ts';
import { classify, joinLabels, learnOnline, pickForReview, toEvents, toLabels } from '../../src/operators/index.ts';
import { evenNoise, syntheticStream } from '../../src/stream/index.ts';

const ROWS = [...evenNoise(syntheticStream({ rows: 2500 }), { rate: 0.25 })];
const all = <Value>(stream$: Observable<Value>) => lastValueFrom(stream$.pipe(toArray()));

/** A model that lists what it is taught. */
function listening() {
  const [model, taught] = [new OnlineClassifier(), []];
  const learn = (features, label, options) => {
    taught.push({ features, label, ...options });
    return model.learn(features, label, options);
  };
  return { taught, predict: (features) => model.predict(features), learn };
}

describe('pickForReview', () => {
  it('closes the loop: its audits, once answered, measure the real noise rate', async () => {
    const model = new OnlineClassifier();
    const checked = await all(
      from(ROWS).pipe(
        learnOnline(model),
        pickForReview({ budget: 200, outOf: 1000, auditShare: 0.5 }),
        map((event) => ({ ...event, label: event.truth })),
        learnOnline(model),
      ),
    );
    expect(new Set(checked.map(({ id }) => id)).size).toBe(500);
    const { audit, trustedExamples } = model.stats();
    expect([trustedExamples, audit.labels]).toEqual([500, 250]);
    const audits = checked.filter(({ auditOf }) => auditOf !== undefined);
    const right = audits.filter(({ answered, truth }) => answered === truth).length / audits.length;
    expect([audit.accuracy.low < right, audit.accuracy.high > right]).toEqual([true, true]);
    expect([audit.noiseRate.low < 0.25, audit.noiseRate.high > 0.25]).toEqual([true, true]);
  });

  it('teaches nothing by an unanswered pick, keeps a source only on audits, and passes over what is checked or bad', async () => {
    const model = new OnlineClassifier();
    const events = ROWS.slice(0, 10).map((row) => ({ ...row, source: 'ann' }));
    const others = [{ features: 7 }, { ...ROWS[10], trusted: true }, { ...ROWS[11], auditOf: 0 }];
    const picks = await all(from([...events, ...others]).pipe(learnOnline(model), pickForReview(), learnOnline(model)));
    expect([picks.length, model.version]).toEqual([10, 12]);
    for (const { id, givenLabel } of picks) expect(givenLabel).toBe(events.find((event) => event.id === id).label);
    const audits = picks.filter(({ auditOf, givenLabel }) => auditOf === givenLabel);
    expect([audits.length, picks.filter(({ source }) => source)]).toEqual([2, audits]);
  });

  it('keeps its own copy of an event that the caller reuses', async () => {
    const [events$, event] = [new Subject(), { features: { x: 0 } }];
    const picks = all(events$.pipe(classify(new OnlineClassifier()), pickForReview({ auditShare: 0 })));
    for (event.features.x = 1; event.features.x <= 3; event.features.x++) events$.next(event);
    events$.complete();
    expect((await picks).map(({ features }) => features.x)).toEqual([1, 2, 3]);
  });

  it('says so if nothing has predicted the events', async () => {
    await expect(all(from(ROWS).pipe(pickForReview()))).rejects.toThrow('after learnOnline or classify');
  });
});

describe('sources and audits', () => {
  it('reach the model from events, and a source that is no name is left alone', async () => {
    const model = listening();
    const debezium = { connector: 'postgresql' };
    const fields = [{ source: 'ann' }, { source: 7, auditOf: false }, { source: debezium, auditOf: null }];
    const out = await all(from(fields.map((own) => ({ features: [1], label: true, ...own }))).pipe(learnOnline(model)));
    expect(model.taught.map(({ source, auditOf }) => [source, auditOf])).toEqual([
      ['ann', undefined],
      ['7', false],
      [undefined, undefined],
    ]);
    expect(out[2].source).toBe(debezium);
  });

  it("reach it through the join, early or late, and no label takes another's source", () => {
    const [model, events$, labels$] = [listening(), new Subject(), new Subject()];
    events$.pipe(joinLabels(labels$), learnOnline(model)).subscribe();
    labels$.next({ id: 1, label: 'a', source: 'ann' });
    labels$.next({ id: 1, label: 'b', source: 'bob' });
    events$.next({ id: 1, features: [1] });
    events$.next({ id: 2, features: [2], label: 'a', source: 'rule' });
    labels$.next({ id: 2, label: 'b', auditOf: 'a', answered: 'c' });
    expect(model.taught.at(-1).answered).toBe('c');
    const taught = model.taught.map(({ features, label, source, auditOf }) =>
      [features, label, source, auditOf].join(),
    );
    expect(taught.toSorted((a, b) => a.localeCompare(b))).toEqual(['1,a,ann,', '1,b,bob,', '2,a,rule,', '2,b,,a']);
  });
});

describe('records of another shape', () => {
  const paths = { features: 'payload.after', id: 'payload.after.id', label: 'payload.after.review.outcome' };

  it('are read by path, with no named value among the inputs and the record left as it was', async () => {
    const model = new OnlineClassifier();
    const change = { payload: { after: { id: 17, amount: 12.5, review: { outcome: 'fraud', queue: 'b' } } } };
    const before = structuredClone(change);
    const [event] = await all(of(change).pipe(toEvents(paths), learnOnline(model)));
    expect(event).toMatchObject({ id: 17, label: 'fraud', record: before });
    expect([model.classes, model.inputNames.toSorted()]).toEqual([['fraud'], ['amount', 'review.queue']]);
  });

  it('are rejected, and the stream goes on, when there are no features at the path', async () => {
    const out = await all(of({ payload: { after: null } }, null, 7).pipe(toEvents(paths), learnOnline(listening())));
    expect(out.map(({ error }) => error?.name)).toEqual(['InputError', 'InputError', 'InputError']);
  });

  it('keep their getters, wrapped ids and wrapped labels through a join', async () => {
    class Payment {
      #cents = 1250;
      get amount() {
        return this.#cents / 100;
      }
    }
    const [model, id] = [listening(), '507f1f77bcf86cd799439011'];
    const labels$ = of({ id, label: { string: 'fraud' } });
    await all(of({ id: { $oid: id }, features: new Payment() }).pipe(joinLabels(labels$), learnOnline(model)));
    expect(model.taught).toMatchObject([{ features: { amount: 12.5 }, label: 'fraud' }]);
  });

  it('can be labels too', async () => {
    const labels$ = of({ payment: { id: 17 }, verdict: 'fraud' }).pipe(
      toLabels({ id: 'payment.id', label: 'verdict' }),
    );
    expect(await all(of({ id: 17, features: [1] }).pipe(joinLabels(labels$)))).toMatchObject([{ label: 'fraud' }]);
    expect(() => toLabels({ id: 'payment.id' })).toThrow(/label must be a name/);
  });
});

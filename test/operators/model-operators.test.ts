import { from, map, of, Subject, share, take } from 'rxjs';
import { describe, expect, it } from 'vitest';
import { InputError, OnlineClassifier } from '../../src/index.ts';
import { classify, drifts, learnOnline, rejectedEvents } from '../../src/operators/index.ts';
import { abrupt, evenNoise, Scores, swapClasses, syntheticStream } from '../../src/stream/index.ts';
import { collect, marbles } from './marbles.ts';

const rows = [...evenNoise(syntheticStream({ rows: 600, inputs: 4 }), { rate: 0.2 })];
const events = { a: rows[0], b: rows[1], u: { features: rows[2].features }, x: { features: 'text', label: 1 } };
const sameBytes = (a, b) => Buffer.compare(a.snapshot(), b.snapshot()) === 0;

function trained() {
  const model = new OnlineClassifier();
  for (const { features, label } of rows) model.learn(features, label);
  return model;
}

/** Each prediction as the number of examples behind it, and each rejection as x. */
const version = map(({ prediction }) => (prediction === null ? 'x' : String(prediction.modelVersion)));

describe.each([
  { operator: classify, versions: ['0', '0'] },
  { operator: learnOnline, versions: ['0', '1'] },
])('$operator.name', ({ operator, versions: [a, b] }) => {
  it.each([
    ['emits in the same frame and completes', '-a--b-|', '-a--b-|', '^-----!', undefined],
    ['passes a failure on', '-a--b-#', '-a--b-#', '^-----!', undefined],
    ['carries on after a bad event', '-a-x-b|', '-a-x-b|', '^-----!', undefined],
    ['lets go of its source when unsubscribed', '-a--b-|', '-a-', '^-!', '--!'],
    ['completes on an empty source', '--|', '--|', '^-!', undefined],
  ])('%s', (_, input, output, subscription, unsubscription) => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const source$ = cold(input, events);
      const result$ = source$.pipe(operator(new OnlineClassifier()), version);
      expectObservable(result$, unsubscription).toBe(output, { a, b, x: 'x' });
      expectSubscriptions(source$.subscriptions).toBe(subscription);
    });
  });

  it("emits a copy with the caller's fields", () => {
    const event = Object.freeze({ ...JSON.parse('{"__proto__": 1}'), ...rows[0], prediction: 'stale', error: 'mine' });
    const model = trained();
    const prediction = model.predict(event.features);
    const [output] = collect(of(event).pipe(operator(model)));
    expect(output).toMatchObject({ ...rows[0], prediction, error: 'mine' });
    expect(Object.entries(output)[0]).toEqual(['__proto__', 1]);
  });

  it('reports and counts bad events, and leaves the model as it was', () => {
    const [model, circular] = [trained(), {}];
    circular.self = circular;
    const bad = [null, undefined, 'text', { id: 1, label: 1 }, { id: 2, features: circular, label: 1 }];
    const output = collect(from(bad).pipe(operator(model)));
    expect(output).toEqual(bad.map(() => expect.objectContaining({ prediction: null, error: expect.any(InputError) })));
    expect([output[2].value, output[4].id]).toEqual(['text', 2]);
    expect([rejectedEvents(model), model.totals().rejects]).toEqual([bad.length, bad.length]);
    expect(sameBytes(model, trained())).toBe(true);
  });

  it('ends the stream on a fault that is not bad input', () => {
    const broken = {
      get features() {
        throw new Error('fault');
      },
    };
    marbles(({ cold, expectObservable }) => {
      expectObservable(cold('-f-|', { f: broken }).pipe(operator(trained()))).toBe('-#', {}, new Error('fault'));
    });
  });

  it('says at once that it has no model', () => expect(() => operator(undefined)).toThrow(operator.name));
});

describe('classify', () => {
  it('never changes the model, even on labelled events', () => {
    const model = trained();
    collect(from(rows).pipe(classify(model)));
    expect(sameBytes(model, trained())).toBe(true);
  });
});

describe('learnOnline', () => {
  it('agrees with the class on the same rows, gaps, weights and trust included', () => {
    const mixed = rows.map((row) => ({
      ...row,
      label: row.id % 7 === 0 ? null : row.label,
      weight: 1 + (row.id % 3),
      trusted: row.id % 10 === 0,
    }));
    const [model, twin] = [new OnlineClassifier(), new OnlineClassifier()];
    const expected = mixed.map((row) => {
      const { features, label, weight, trusted } = row;
      if (label === null) return { ...row, prediction: twin.predict(features), suspicion: null };
      return { ...row, ...twin.learn(features, label, { weight, trusted }) };
    });
    expect(collect(from(mixed).pipe(learnOnline(model)))).toEqual(expected);
    expect(sameBytes(model, twin)).toBe(true);
  });

  it('learns from 0 and false, and not from null', () => {
    const model = new OnlineClassifier();
    const labelled = [0, null, false].map((label) => ({ features: [1], label, weight: null, trusted: null }));
    collect(from(labelled).pipe(learnOnline(model)));
    expect(model.classes).toEqual([0, false]);
  });

  it('rejects a bad label or weight', () => {
    const model = new OnlineClassifier();
    collect(of({ features: [1], label: {} }, { features: [1], label: 1, weight: -1 }).pipe(learnOnline(model)));
    expect([rejectedEvents(model), model.version]).toEqual([2, 0]);
  });

  it('leaves no phantom class in the scores of a new model', () => {
    const scores = new Scores();
    for (const { label, prediction } of collect(from(rows).pipe(learnOnline(new OnlineClassifier())))) {
      scores.add(label, prediction.label);
    }
    expect(scores.summary()).toMatchObject({ abstentions: 1, classes: [expect.anything(), expect.anything()] });
  });

  it('counts an event that classify rejected only once', () => {
    const model = new OnlineClassifier();
    expect(collect(of(events.x).pipe(classify(model), learnOnline(model), version))).toEqual(['x']);
    expect(rejectedEvents(model)).toBe(1);
  });

  it('learns nothing after an early unsubscribe, from an endless source', () => {
    const model = new OnlineClassifier();
    collect(from(syntheticStream()).pipe(learnOnline(model), take(5)));
    expect(model.version).toBe(5);
  });

  it('takes events that its own subscriber feeds back', () => {
    const [model, source$, seen] = [new OnlineClassifier(), new Subject(), []];
    source$.pipe(learnOnline(model)).subscribe(({ id, prediction }) => {
      seen.push([id, prediction.modelVersion]);
      if (id < 2) source$.next(rows[id + 1]);
    });
    source$.next(rows[0]);
    expect(seen).toEqual([0, 1, 2].map((id) => [id, id]));
  });

  it('trains once per subscriber, unless shared', () => {
    const [twice, once, source$] = [new OnlineClassifier(), new OnlineClassifier(), new Subject()];
    for (const learned$ of [source$.pipe(learnOnline(twice)), source$.pipe(learnOnline(once), share())]) {
      learned$.subscribe();
      learned$.subscribe();
    }
    source$.next(rows[0]);
    expect([twice.version, once.version]).toEqual([2, 1]);
  });
});

describe('drifts', () => {
  it('emits once when the classes swap, to those still subscribed', () => {
    const [model, heard, unheard] = [new OnlineClassifier(), [], []];
    drifts(model).subscribe((event) => heard.push(event));
    drifts(model)
      .subscribe((event) => unheard.push(event))
      .unsubscribe();
    const swapped = swapClasses(syntheticStream({ rows: 8000 }), { classes: [0, 1], when: abrupt(5000) });
    collect(from(swapped).pipe(learnOnline(model)));
    expect(heard).toEqual([{ drifts: 1, examples: expect.any(Number) }]);
    expect(heard[0].examples).toBeGreaterThan(5000);
    expect(unheard).toEqual([]);
  });
});

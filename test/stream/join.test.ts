import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/errors.ts';
import { LabelJoin } from '../../src/stream/index.ts';

const event = (x, predicted = 'a') => ({ features: { x }, prediction: { label: predicted } });
const a = { label: 'a' };
const b = { label: 'b' };

function watched(options) {
  const drops = [];
  return { drops, join: new LabelJoin({ ...options, onDrop: (drop) => drops.push(drop) }) };
}

describe('outcomes', () => {
  it('matches a label to its event, by the text of the id', () => {
    const join = new LabelJoin();
    expect(join.addEvent(7, event(1), 100)).toEqual({ outcome: 'waiting' });
    expect(join.addLabel('7', a, 2100)).toEqual({ outcome: 'matched', event: event(1), label: a, delay: 2000 });
    expect(join.stats()).toMatchObject({ matched: 1, pendingEvents: 0, delay: { count: 1, sum: 2000, max: 2000 } });
    expect(join.stats().delay.buckets.slice(1, 4)).toEqual([
      { upTo: 1000, count: 0 },
      { upTo: 10_000, count: 1 },
      { upTo: 60_000, count: 1 },
    ]);
  });

  it('holds a label that comes before its event', () => {
    const join = new LabelJoin();
    expect(join.addLabel(0, { label: false }, 0).outcome).toBe('early');
    expect(join.stats().pendingLabels).toBe(1);
    expect(join.addEvent(0, event(1), 5)).toMatchObject({ outcome: 'matched', label: { label: false }, delay: 0 });
    expect(join.stats()).toMatchObject({ early: 1, matched: 1, pendingLabels: 0 });
  });

  it('keeps the first of two events with one id, before and after the label', () => {
    const join = new LabelJoin();
    join.addEvent(1, event('first'), 0);
    expect(join.addEvent(1, event('second'), 1).outcome).toBe('duplicate');
    expect(join.addLabel(1, a, 2).event).toEqual(event('first'));
    expect(join.addEvent(1, event('third'), 3).outcome).toBe('duplicate');
    expect(join.stats()).toMatchObject({ duplicateEvents: 2, pendingEvents: 0 });
  });

  it('ignores a repeated label', () => {
    const join = new LabelJoin();
    join.addEvent(1, event(1), 0);
    join.addLabel(1, { label: 1 }, 1);
    expect(join.addLabel(1, { label: '1' }, 2).outcome).toBe('duplicate');
    expect(join.stats()).toMatchObject({ matched: 1, duplicateLabels: 1, corrections: 0 });
  });

  it('gives a correction to learn from, and scores the event only once', () => {
    const join = new LabelJoin();
    join.addEvent(1, event(1), 0);
    join.addLabel(1, a, 1);
    expect(join.addLabel(1, b, 9)).toEqual({ outcome: 'corrected', event: event(1), label: b, delay: 9 });
    expect(join.addLabel(1, b, 10).outcome).toBe('duplicate');
    expect(join.addLabel(1, { ...b, trusted: true }, 11).outcome).toBe('corrected');
    expect(join.stats()).toMatchObject({ matched: 1, corrections: 2 });
    expect(join.scores.counts()).toMatchObject({ rows: 1, correct: 1 });
  });

  it('lets a correction replace a label that still waits', () => {
    const join = new LabelJoin();
    join.addLabel(1, a, 0);
    expect(join.addLabel(1, b, 1).outcome).toBe('early');
    expect(join.addEvent(1, event(1), 2).label).toEqual(b);
    expect(join.stats()).toMatchObject({ early: 1, corrections: 1 });
  });

  it('gives up on an event whose label never comes, and knows its label as expired', () => {
    const { join, drops } = watched({ ttl: 10 });
    join.addEvent(1, event(1), 0);
    join.advance(10);
    expect(join.stats().pendingEvents).toBe(1);
    join.advance(11);
    expect(join.addLabel(1, a, 12).outcome).toBe('expired');
    expect(drops).toEqual([
      { reason: 'unlabelled', id: '1', event: event(1) },
      { reason: 'expired', id: '1', label: a },
    ]);
    expect(join.stats()).toMatchObject({ unlabelled: 1, expired: 1, early: 0, pendingEvents: 0, pendingLabels: 0 });
  });

  it('never gives an expired label to a later event with the same id', () => {
    const join = new LabelJoin({ ttl: 10 });
    join.addEvent(1, event('old'), 0);
    join.addLabel(1, a, 15);
    expect(join.addEvent(1, event('new'), 16).outcome).toBe('waiting');
    expect(join.addLabel(1, b, 17)).toMatchObject({ event: event('new'), label: b });
  });

  it('gives up on a label whose event never comes', () => {
    const { join, drops } = watched({ ttl: 10 });
    join.addLabel(1, a, 0);
    join.advance(11);
    expect(drops).toEqual([{ reason: 'unmatched', id: '1', label: a }]);
  });

  it('gives up one event at the cap, and lets no flood of labels push out another', () => {
    const { join, drops } = watched({ maxPending: 2 });
    for (const id of [1, 2, 3]) join.addEvent(id, event(id), id);
    expect(drops).toMatchObject([{ reason: 'evicted' }]);
    for (let stray = 0; stray < 10; stray++) join.addLabel(`stray ${stray}`, a, 4);
    const outcomes = [1, 2, 3].map((id) => join.addLabel(id, a, 5).outcome);
    expect(outcomes).toEqual(['1', '2', '3'].map((id) => (id === drops[0].id ? 'expired' : 'matched')));
    expect(join.stats()).toMatchObject({ evicted: 1, unmatched: 8, pendingLabels: 2 });
  });

  it('ends the waits behind one that is stamped far ahead', () => {
    const join = new LabelJoin({ ttl: 10 });
    for (const [id, time] of [1e9, 3, 1, 2].entries()) join.addEvent(id, event(id), time);
    join.advance(13);
    expect(join.stats()).toMatchObject({ unlabelled: 2, pendingEvents: 2 });
  });

  it('lets a late label correct one that was learned with its event', () => {
    const join = new LabelJoin();
    join.addLabel('early', b, 0);
    expect(join.addLearned('early', event(1), a, 1)).toMatchObject({ outcome: 'corrected', event: event(1), label: b });
    expect(join.addLearned('late', event(2), a, 2).outcome).toBe('waiting');
    expect([a, b].map((label) => join.addLabel('late', label, 3).outcome)).toEqual(['duplicate', 'corrected']);
    expect(join.stats()).toMatchObject({ events: 0, matched: 0, corrections: 2, pendingLabels: 0 });
  });

  it('judges a pair by its own times, whichever is read first', () => {
    const time = fc.integer({ min: 0, max: 30 });
    fc.assert(
      fc.property(time, time, (eventTime, labelTime) => {
        const [one, other] = [new LabelJoin({ ttl: 10 }), new LabelJoin({ ttl: 10 })];
        one.addEvent(1, event(1), eventTime);
        one.addLabel(1, a, labelTime);
        other.addLabel(1, a, labelTime);
        other.addEvent(1, event(1), eventTime);
        const matched = Number(Math.abs(labelTime - eventTime) <= 10);
        expect([one.stats().matched, other.stats().matched]).toEqual([matched, matched]);
      }),
      { seed: 1 },
    );
  });
});

describe('with several sources', () => {
  const [rule, person] = [
    { ...a, source: 'rule' },
    { ...a, source: 'person' },
  ];
  const audit = { ...a, auditOf: 'a' };

  it('gives one label for each source and audit, and knows the repeats of each', () => {
    const join = new LabelJoin();
    join.addEvent(1, event(1), 0, a);
    const outcomes = [rule, person, audit, a, rule, audit, { ...rule, ...b }].map((label) =>
      join.addLabel(1, label, 1),
    );
    expect(outcomes.map(({ label }) => label)).toEqual([rule, person, audit, ...Array(3), { ...rule, ...b }]);
  });

  it("holds them all until the event comes, and outranks only the same source's label on it", () => {
    const join = new LabelJoin();
    for (const id of [1, 2, 3]) for (const label of [rule, person]) join.addLabel(id, label, 0);
    expect(join.addEvent(1, event(1), 1, b)).toMatchObject({ label: person, others: [rule, b] });
    expect(join.addEvent(2, event(1), 1, { ...rule, ...b })).toMatchObject({ label: person, others: [rule] });
    expect(join.addLearned(3, event(1), a, 1)).toMatchObject({ label: person, others: [rule] });
  });

  it('lets an event that two report weigh as much as one that is silent', () => {
    const join = new LabelJoin({ defaultLabel: 'b', ttl: 5 });
    join.addEvent(1, event(1), 0, rule);
    join.addLabel(1, person, 1);
    expect(join.advance(6)).toMatchObject([{ label: { ...person, weight: 0.5 }, others: [{ ...rule, weight: 0.5 }] }]);
  });

  it('reports each label that it gives up', () => {
    const { join, drops } = watched({ ttl: 5 });
    for (let source = 0; source < 70; source++) join.addLabel(1, { ...a, source: String(source) }, 0);
    expect(drops).toHaveLength(6);
    join.advance(6);
    expect(new Set(drops.map(({ label }) => label.source)).size).toBe(70);
  });
});

describe('past its room', () => {
  /** One event a tick. Gives the share of the labels, after the first 3,000 ticks, that met their events. */
  function matchedShare(options, delayOf, ticks = 12_000) {
    const [join, due] = [new LabelJoin(options), new Map()];
    let [labels, matched] = [0, 0];
    for (let now = 0; now < ticks; now++) {
      join.advance(now);
      join.addEvent(now, event(now), now);
      const at = now + delayOf(now);
      due.set(at, [...(due.get(at) ?? []), now]);
      for (const id of due.get(now) ?? []) {
        const { outcome } = join.addLabel(id, a, now);
        if (now >= 3000) [labels, matched] = [labels + 1, matched + Number(outcome === 'matched')];
      }
    }
    return { share: matched / labels, join };
  }

  it.each([
    ['one delay', () => 1000],
    ['delays of every length', (id) => (id * 7919) % 2000],
  ])('learns about half the labels with room for half the events, with %s', (_, delayOf) => {
    const { share, join } = matchedShare({ maxPending: 500 }, delayOf);
    expect(Math.abs(share - 0.5)).toBeLessThan(0.06);
    expect(Math.abs(join.stats().keptShare - share)).toBeLessThan(0.08);
  });

  it('loses no quick label to events that will never get one', () => {
    const { share, join } = matchedShare({ maxPending: 500 }, (id) => (id % 10 === 0 ? 300 : Infinity));
    expect([share, join.stats().evicted > 10_000]).toEqual([1, true]);
  });

  it('keeps within its bytes, by the size of each event', () => {
    const join = new LabelJoin({ maxBytes: 1e6 });
    for (let id = 0; id < 1000; id++) join.addEvent(id, event('x'.repeat(10_000)), id);
    const { bytes, pendingEvents } = join.stats();
    expect(bytes).toBeLessThanOrEqual(1e6);
    expect(pendingEvents).toBeGreaterThan(80);
    expect(pendingEvents).toBeLessThan(100);
  });
});

describe('with a default label', () => {
  const options = { ttl: 1000, defaultLabel: 'a' };
  const labelsOf = (matured) => matured.map(({ event: { features }, label }) => [features.x, label.label]);

  it('holds every event for the whole time, and gives them in the order of their times', () => {
    const join = new LabelJoin(options);
    join.addLabel(3, b, 0);
    expect([2, 1, 3, 4].map((id) => join.addEvent(id, event(id), id).outcome)).toEqual([
      'waiting',
      'waiting',
      'held',
      'waiting',
    ]);
    const outcomes = [b, b, { label: 'c', trusted: true }].map((label) => join.addLabel(2, label, 52).outcome);
    expect(outcomes).toEqual(['held', 'duplicate', 'held']);
    expect([join.advance(1001), join.scores.counts().rows]).toEqual([[], 0]);
    expect(join.addLabel(1, b, 1002).outcome).toBe('expired');
    expect(join.advance(1004)).toEqual([
      { outcome: 'defaulted', event: event(1), label: a, delay: 1000 },
      { outcome: 'matched', event: event(2), label: { label: 'c', trusted: true }, delay: 50 },
      { outcome: 'matched', event: event(3), label: b, delay: 0 },
    ]);
    expect(join.stats()).toMatchObject({ matched: 2, defaulted: 1, unlabelled: 0, pendingEvents: 1 });
    expect(join.scores.counts()).toMatchObject({ rows: 3, correct: 1 });
  });

  it.each(['in time order', 'labels first'])(
    'takes no labelled event for a silent one when it samples, %s',
    (order) => {
      const join = new LabelJoin({ ...options, maxPending: 300 });
      const matured = [];
      if (order === 'labels first') for (let id = 0; id < 10_000; id += 5) join.addLabel(id, b, id + 400);
      for (let now = 0; now < 10_000; now++) {
        matured.push(...labelsOf(join.advance(now)));
        join.addEvent(now, event(now), now);
        if (order === 'in time order' && now >= 400 && now % 5 === 0) join.addLabel(now - 400, b, now);
      }
      expect(matured).toEqual(matured.map(([id]) => [id, id % 5 === 0 ? 'b' : 'a']));
      expect(matured.length).toBeGreaterThan(1000);
      expect(matured.filter(([, label]) => label === 'b').length / matured.length).toBeCloseTo(0.2, 1);
    },
  );

  it('still gives the labels that it holds when rebuilt without the default', () => {
    const join = new LabelJoin(options);
    for (const id of [1, 2]) join.addEvent(id, event(id), 0);
    join.addLabel(2, b, 1);
    const stored = JSON.parse(JSON.stringify([...join.entries()]));
    expect(labelsOf(LabelJoin.restore(stored, { ttl: 1000 }).advance(2000))).toEqual([[2, 'b']]);
  });

  it('needs a time limit', () => {
    expect(() => new LabelJoin({ ttl: Infinity, defaultLabel: 0 })).toThrow('needs a finite ttl');
  });
});

describe('scores', () => {
  it('hold the baselines to what was known when the event came', () => {
    const join = new LabelJoin();
    const labelOf = (id) => (Math.floor(id / 10) % 2 ? a : b);
    for (let id = 0; id < 1009; id++) {
      if (id < 1000) join.addEvent(id, event(id, labelOf(id).label), id);
      if (id >= 9) join.addLabel(id - 9, labelOf(id - 9), id);
    }
    // Labels come in runs of 10, so the one before is mostly right, but the last one known never is.
    expect(join.scores.summary()).toMatchObject({ rows: 1000, accuracy: 1, baselines: { lastLabel: 0 } });
  });

  it('read any payload through `predicted`, and skip one with no prediction', () => {
    const [reading, blind] = [new LabelJoin({ predicted: (text) => text }), new LabelJoin()];
    for (const join of [reading, blind]) {
      join.addEvent(1, 'a', 0);
      join.addLabel(1, a, 0);
    }
    expect([reading.scores.counts().correct, blind.scores.counts().rows]).toEqual([1, 0]);
  });
});

describe('input', () => {
  it('is copied, so that the caller can reuse its objects', () => {
    const make = () => ({
      ...JSON.parse('{"__proto__": {"x": 1}}'),
      nested: { list: [1, { x: 2 }] },
      row: new Float32Array([0, 3, 4]).subarray(1),
      bytes: Buffer.from([5]),
      at: new Date(6),
    });
    const [join, features, label] = [new LabelJoin(), make(), { label: 'a' }];
    join.addEvent(1, { features }, 0);
    join.addLabel(2, label, 0);
    features.__proto__.x = features.nested.list[1].x = features.row[0] = features.bytes[0] = label.label = 9;
    features.at.setTime(9);
    expect(join.addLabel(1, a, 0).event.features).toEqual(make());
    expect(join.addEvent(2, event(2), 0).label).toEqual(a);
  });

  it('keeps what the model would read or refuse: inherited inputs, and a Map', () => {
    const join = new LabelJoin();
    join.addEvent(1, { features: Object.assign(Object.create({ inherited: 1 }), { map: new Map([[1, 2]]) }) }, 0);
    expect(join.addLabel(1, a, 0).event.features).toEqual({ inherited: 1, map: new Map([[1, 2]]) });
  });

  it('may carry handles beside its features', () => {
    const [join, socket] = [new LabelJoin(), {}];
    socket.self = socket;
    join.addEvent(1, { features: [1], socket }, 0);
    expect(join.addLabel(1, a, 0).event.socket).toBe(socket);
  });

  const circular = {};
  circular.self = circular;

  it.each([
    ['no id', (join) => join.addEvent(undefined, event(1), 0), /needs an id/],
    ['an object as id', (join) => join.addLabel({}, a, 0), /needs an id/],
    ['an empty id', (join) => join.addEvent('', event(1), 0), /1 to 1024 characters/],
    ['a rounded id', (join) => join.addEvent(2 ** 60, event(1), 0), /send it as a string/],
    ['no time', (join) => join.addEvent(1, event(1), Number.NaN), /time/],
    ['a null label', (join) => join.addLabel(1, { label: null }, 0), /label/],
    ['a negative weight', (join) => join.addLabel(1, { ...a, weight: -1 }, 0), /weight/],
    ['features that contain themselves', (join) => join.addEvent(1, { features: circular }, 0), /contains itself/],
  ])('with %s is refused and counted, and nothing is held', (_, add, message) => {
    const join = new LabelJoin();
    expect(() => add(join)).toThrow(InputError);
    expect(() => add(join)).toThrow(message);
    expect(join.stats()).toMatchObject({ rejected: 2, events: 0, labels: 0 });
    expect([...join.entries()]).toEqual([]);
  });

  it.each([
    { ttl: 0 },
    { ttl: Number.NaN },
    { ttl: '5m' },
    { maxPending: 1.5 },
    { maxPending: Infinity },
    { maxBytes: '1GB' },
    { defaultLabel: {} },
  ])('refuses the limit %o', (limits) => expect(() => new LabelJoin(limits)).toThrow(Object.keys(limits)[0]));
});

describe('on any sequence of records', () => {
  const limits = fc.record({ ttl: fc.constantFrom(3, 20, Infinity), maxPending: fc.integer({ min: 1, max: 6 }) });
  // Which entries a full join spares also depends on the labels that it has seen, and those are not stored.
  const unsampled = fc.record({ ttl: fc.constantFrom(3, 20), defaultLabel: fc.constantFrom(undefined, 'a') });
  const step = fc.record({
    kind: fc.constantFrom('event', 'event', 'a', 'a', 'b', 'advance'),
    id: fc.nat(9),
    skew: fc.integer({ min: -6, max: 6 }),
  });
  const steps = fc.array(step, { maxLength: 120, size: 'max' });

  function apply(join, { kind, id, skew }, now) {
    if (kind === 'advance') return join.advance(now);
    return kind === 'event'
      ? join.addEvent(id, event(now), now + skew)
      : join.addLabel(id, { label: kind }, now + skew);
  }

  it('accounts for every event and label, and stays within its bounds', () => {
    fc.assert(
      fc.property(limits, steps, (options, records) => {
        const join = new LabelJoin(options);
        records.forEach((record, now) => apply(join, record, now));
        const s = join.stats();
        expect(s.matched + s.duplicateEvents + s.unlabelled + s.evicted + s.pendingEvents).toBe(s.events);
        expect(s.matched + s.duplicateLabels + s.corrections + s.expired + s.unmatched + s.pendingLabels).toBe(
          s.labels,
        );
        expect(Math.max(s.pendingEvents, s.pendingLabels)).toBeLessThanOrEqual(options.maxPending);
        expect([...join.entries()].length).toBeLessThanOrEqual(4 * options.maxPending);
        join.advance(1e6);
        if (options.ttl !== Infinity) expect([...join.entries()]).toEqual([]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('leaves nothing overdue and counts its bytes truly, however disordered or full', () => {
    fc.assert(
      fc.property(limits, steps, (options, records) => {
        const join = new LabelJoin(options);
        records.forEach((record, now) => apply(join, record, now));
        join.advance(records.length);
        expect([...join.entries()].filter(([, { since }]) => records.length - since > options.ttl)).toEqual([]);
        expect(join.stats().bytes).toBe(LabelJoin.restore(join.entries(), options).stats().bytes);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('carries on identically when rebuilt from its changes, as JSON, compacted and in any order', () => {
    fc.assert(
      fc.property(unsampled, steps, steps, (options, before, after) => {
        const log = [];
        const join = new LabelJoin({ ...options, onChange: (id, entry) => log.push([id, entry]) });
        before.forEach((record, now) => apply(join, record, now));
        const stored = JSON.parse(JSON.stringify(log));
        const sources = [stored, [...new Map(stored)].reverse(), [...join.entries()]];
        const twins = sources.map((changes) => LabelJoin.restore(changes, options));
        const run = (each) => after.map((record, now) => apply(each, record, before.length + now));
        const outcomes = run(join);
        for (const twin of twins) expect(run(twin)).toEqual(outcomes);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

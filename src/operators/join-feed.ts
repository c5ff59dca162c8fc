import { asyncScheduler } from 'rxjs';
import { plainValue } from '../features/values/plain.ts';
import type { LabelJoin } from '../stream/join.ts';
import { believedTime } from '../stream/join-checks.ts';
import type { EventId, GivenLabel, JoinResult, Matured } from '../stream/join-types.ts';
import type { Joined, JoinedFields, LabelEvent, Rejected, Rejection, StreamEvent } from './events.ts';
import { extend } from './extend.ts';
import { answerOf, givenLabel, sourceName } from './given-label.ts';
import { asRecord, isRejected, reject } from './reject.ts';

/** Read each record's own time, in milliseconds or as a date, so that a replay joins as the live run did. */
export interface RecordTimes<E, L> {
  eventTime: (event: E) => number | Date;
  labelTime: (label: L) => number | Date;
}

type Source = keyof RecordTimes<unknown, unknown>;
export type JoinOutput<E, L extends LabelEvent, Default = never> = Joined<E, L, Default> | Rejected<E> | Rejected<L>;

/** Puts events and labels through a join, keeps its time, and emits what comes of them. */
export class JoinFeed<E extends StreamEvent | Rejection, L extends LabelEvent> {
  readonly #join: LabelJoin;
  readonly #times: RecordTimes<E, L> | undefined;
  readonly #emit: (value: JoinOutput<E, L>) => void;
  readonly #clocks = {
    eventTime: { last: Number.NaN, reached: Number.NaN, hasEnded: false },
    labelTime: { last: Number.NaN, reached: Number.NaN, hasEnded: false },
  };

  constructor(join: LabelJoin, times: RecordTimes<E, L> | undefined, emit: (value: JoinOutput<E, L>) => void) {
    this.#join = join;
    this.#times = times;
    this.#emit = emit;
  }

  event(value: E): void {
    const event = asRecord(value);
    for (const output of isRejected(event) ? [event as Rejected<E>] : this.#addEvent(event)) this.#emit(output);
  }

  label(value: L | Rejection): void {
    const label = asRecord(value) as L;
    for (const output of isRejected(label) ? [label as Rejected<L>] : this.#addLabel(label)) this.#emit(output);
  }

  /** A source that has ended holds the join's time back no longer. */
  end(source: Source): void {
    this.#clocks[source].hasEnded = true;
    if (this.#join.defaultLabel !== undefined) this.advance();
  }

  /** Emits the events that have matured by now. */
  advance(): void {
    const now = this.#now();
    if (Number.isNaN(now)) return;
    for (let step = this.#join.advanceOne(now); step !== false; step = this.#join.advanceOne(now)) {
      if (step !== true) for (const output of examplesOf<E, L>(step)) this.#emit(output);
    }
  }

  #addEvent(event: E): JoinOutput<E, L>[] {
    try {
      const id = plainValue((event as StreamEvent).id);
      const given = givenLabel(event as StreamEvent);
      const own = given.label === undefined ? undefined : (given as GivenLabel);
      // It has its label and nothing can refer to it, so there is nothing to wait for.
      if (id == null && own) return [joined(event, own, 0, false)];
      const time = this.#tick('eventTime', this.#times?.eventTime(event));
      return examplesOf(this.#join.addEvent(id as EventId, event, time, own));
    } catch (error) {
      return [reject(event, error)];
    }
  }

  #addLabel(label: L): JoinOutput<E, L>[] {
    try {
      const given = extend(label, givenLabel(label)) as GivenLabel;
      const time = this.#tick('labelTime', this.#times?.labelTime(label));
      return examplesOf(this.#join.addLabel(plainValue(label.id) as EventId, given, time));
    } catch (error) {
      return [reject(label, error)];
    }
  }

  /** Moves the join's clock and gives the record's time. One that is no time is left for the join to refuse. */
  #tick(source: Source, recordTime: number | Date | undefined): number {
    const time = this.#times
      ? ((recordTime instanceof Date ? recordTime.getTime() : recordTime) as number)
      : this.#now();
    if (this.#times && Number.isFinite(time)) {
      const clock = this.#clocks[source];
      clock.reached = believedTime(time, clock.last, this.#join.ttl);
      clock.last = time;
    }
    this.advance();
    return time;
  }

  /** NaN while it is unknown. */
  #now(): number {
    // The scheduler's clock is the system's, until a marble test replaces it.
    if (this.#times === undefined) return asyncScheduler.now();
    const { eventTime: events, labelTime: labels } = this.#clocks;
    // Only as far as the slower source, or one that is read ahead would time out records whose partners are unread.
    if (this.#join.defaultLabel === undefined || (!events.hasEnded && !labels.hasEnded)) {
      return Math.min(events.reached, labels.reached);
    }
    if (!labels.hasEnded) return labels.reached;
    return events.hasEnded && labels.reached > events.reached ? labels.reached : events.reached;
  }
}

function examplesOf<E, L extends LabelEvent>(
  result: JoinResult<unknown, GivenLabel> | Matured<unknown, GivenLabel>,
): Joined<E, L>[] {
  if (!('event' in result)) return [];
  const { event, label, others = [], delay, outcome } = result;
  return [label, ...others].map((given, at) => joined(event as E, given, delay, at > 0 || outcome === 'corrected'));
}

function joined<E, L extends LabelEvent>(
  event: E,
  given: GivenLabel,
  delay: number,
  correction: boolean,
): Joined<E, L> {
  const { label, trusted, source, auditOf } = given;
  const own = event as StreamEvent;
  // Trust belongs to one label; a weight may belong to the event.
  const weight = given.weight ?? own.weight;
  const fields: JoinedFields & Pick<StreamEvent, 'source' | 'answered'> = {
    label,
    weight,
    trusted,
    auditOf,
    late: true,
    delay,
    correction,
  };
  // The source of the event's own label did not give this one.
  if (source !== undefined || (own.label != null && sourceName(own.source) !== undefined)) fields.source = source;
  const answered = answerOf(given);
  if (answered !== undefined) fields.answered = answered;
  return extend(event, fields) as Joined<E, L>;
}

import { asyncScheduler } from 'rxjs';
import type { LabelJoin } from '../stream/join.ts';
import type { EventId, JoinResult } from '../stream/join-types.ts';
import type { Joined, JoinedFields, LabelEvent, Rejected, Rejection, StreamEvent } from './events.ts';
import { extend } from './extend.ts';
import { asRecord, isRejected, reject } from './reject.ts';

/** Read each record's own time, in milliseconds or as a date, so that a replay joins as the live run did. */
export interface RecordTimes<E, L> {
  eventTime: (event: E) => number | Date;
  labelTime: (label: L) => number | Date;
}

/** Puts events and labels through a join, keeps its time, and gives what to emit for each: a value or null. */
export class JoinFeed<E extends StreamEvent | Rejection, L extends LabelEvent> {
  readonly #join: LabelJoin;
  readonly #times: RecordTimes<E, L> | undefined;
  readonly #reached = { eventTime: Number.NaN, labelTime: Number.NaN };

  constructor(join: LabelJoin, times: RecordTimes<E, L> | undefined) {
    this.#join = join;
    this.#times = times;
  }

  event(value: E): Joined<E, L> | Rejected<E> | null {
    const event = asRecord(value);
    if (isRejected(event)) return event as Rejected<E>;
    try {
      const { id, label, weight, trusted } = event as StreamEvent;
      // It has its label and nothing can refer to it, so there is nothing to wait for.
      if (id == null && label != null) return joined(event, { label, weight, trusted }, 0, false);
      const time = this.#tick('eventTime', this.#times?.eventTime(event));
      const result = this.#join.addEvent(id as EventId, event, time);
      if (label == null || result.outcome === 'matched') return toEmit(result);
      const given = { label, weight, trusted };
      return toEmit(this.#join.addLabel(id as EventId, given, time));
    } catch (error) {
      return reject(event, error);
    }
  }

  label(value: L): Joined<E, L> | Rejected<L> | null {
    const label = asRecord(value);
    try {
      return toEmit(this.#join.addLabel(label.id, label, this.#tick('labelTime', this.#times?.labelTime(label))));
    } catch (error) {
      return reject(label, error);
    }
  }

  /** Moves the join's clock and gives the record's time. One that is no time is left for the join to refuse. */
  #tick(source: keyof RecordTimes<E, L>, recordTime: number | Date | undefined): number {
    if (this.#times === undefined) {
      // The scheduler's clock is the system's, until a marble test replaces it.
      const now = asyncScheduler.now();
      this.#join.advance(now);
      return now;
    }
    const time = (recordTime instanceof Date ? recordTime.getTime() : recordTime) as number;
    if (Number.isFinite(time)) this.#reached[source] = time;
    // Only as far as the slower source, or one that is read ahead would time out records whose partners are unread.
    const now = Math.min(this.#reached.eventTime, this.#reached.labelTime);
    if (!Number.isNaN(now)) this.#join.advance(now);
    return time;
  }
}

type Given = Omit<LabelEvent, 'id'>;

function toEmit<E, L extends LabelEvent>(result: JoinResult<unknown, Given>): Joined<E, L> | null {
  if (result.outcome !== 'matched' && result.outcome !== 'corrected') return null;
  return joined(result.event as E, result.label, result.delay, result.outcome === 'corrected');
}

function joined<E, L extends LabelEvent>(
  event: E,
  { label, weight, trusted }: Given,
  delay: number,
  correction: boolean,
): Joined<E, L> {
  // Trust belongs to one label; a weight may belong to the event.
  weight ??= (event as StreamEvent).weight;
  const fields: JoinedFields = { label, weight, trusted, late: true, delay, correction };
  return extend(event, fields) as Joined<E, L>;
}

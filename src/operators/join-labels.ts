import {
  from,
  ignoreElements,
  interval,
  merge,
  Observable,
  type ObservableInput,
  type OperatorFunction,
  tap,
} from 'rxjs';
import { checkNames } from '../options/table.ts';
import { LabelJoin } from '../stream/join.ts';
import { resolveJoinOptions } from '../stream/join-options.ts';
import type { GivenLabel, JoinOptions } from '../stream/join-types.ts';
import type { Label } from '../types.ts';
import type { Accepted, LabelEvent, Rejection, StreamEvent } from './events.ts';
import { JoinFeed, type JoinOutput, type RecordTimes } from './join-feed.ts';

/** Silence sets nothing off, so a timer lets events mature. */
const LONGEST_TICK_MS = 1000;

/**
 * Holds each event until its label comes on `labels`, then emits the two as one event for `learnOnline`:
 *
 * ```ts
 * events$.pipe(classify(model), tap(send), joinLabels(labels$), learnOnline(model));
 * ```
 *
 * Given options, each subscriber gets a join of its own. Pass a `LabelJoin` instead to read its counters and scores,
 * or to keep what is pending across subscriptions. It completes once both sources have, and fails when either does.
 * With a `defaultLabel`, every event is emitted when its `ttl` has run out, with the label that came or else that one.
 * A bad event or label is emitted with `prediction: null` and an `error`.
 */
export function joinLabels<E extends StreamEvent | Rejection, L extends LabelEvent, Default extends Label = never>(
  labels: ObservableInput<L | Rejection>,
  join:
    | LabelJoin
    | NoInfer<LabelJoin<Accepted<E>, L & GivenLabel>>
    | (NoInfer<Omit<JoinOptions<Accepted<E>, L & GivenLabel>, 'defaultLabel'>> & { defaultLabel?: Default }) = {},
  times?: NoInfer<RecordTimes<Accepted<E>, L>>,
): OperatorFunction<E, JoinOutput<E, L, Default>> {
  if (!(join instanceof LabelJoin)) resolveJoinOptions(join);
  if (times !== undefined) checkNames(times, ['eventTime', 'labelTime']);
  if (times !== undefined && (typeof times.eventTime !== 'function' || typeof times.labelTime !== 'function')) {
    throw new TypeError('joining on record time needs both functions, eventTime and labelTime');
  }
  const labels$ = from(labels);
  return (events$) =>
    new Observable<JoinOutput<E, L, Default>>((subscriber) => {
      const held = (join instanceof LabelJoin ? join : new LabelJoin(join)) as LabelJoin;
      const feed = new JoinFeed<E, L>(held, times as RecordTimes<E, L> | undefined, (value) =>
        subscriber.next(value as JoinOutput<E, L, Default>),
      );
      if (held.defaultLabel !== undefined && times === undefined) {
        const ticks$ = interval(Math.ceil(Math.min(held.ttl / 4, LONGEST_TICK_MS)));
        subscriber.add(ticks$.subscribe(() => feed.advance()));
      }
      // Labels first: a synchronous source of events may set labels off before its own `subscribe` returns.
      return merge(
        labels$.pipe(tap({ next: (label) => feed.label(label), complete: () => feed.end('labelTime') })),
        events$.pipe(tap({ next: (event) => feed.event(event), complete: () => feed.end('eventTime') })),
      )
        .pipe(ignoreElements())
        .subscribe(subscriber);
    });
}

import type { LabelJoin } from '../../../src/stream/index.ts';
import type { EventFeed } from './event-feed.ts';
import type { LabelFeed } from './label-feed.ts';

/** From here on, a side of the join is spared if the other has records to take. */
const NEARLY_FULL = 0.8;

/**
 * The feed to turn to, or undefined when both have reached the round's end. That is one that must fetch before the order
 * can be known, or else the one whose next record is oldest. But timestamps may be wrong, so before one side overflows the
 * other is read, whatever they say.
 */
export function nextFeed(
  events: EventFeed,
  labels: LabelFeed,
  join: Pick<LabelJoin, 'fullness' | 'defaultLabel'>,
): EventFeed | LabelFeed | undefined {
  const eventTime = events.nextTime;
  const labelTime = labels.nextTime;
  if (events.isDone) return labels.isDone ? undefined : labels;
  if (!labels.isDone && labelTime === undefined) return labels;
  const horizon = labels.isDone ? Number.POSITIVE_INFINITY : (labelTime as number);
  const manyEvents = !labels.isDone && join.fullness('events') > NEARLY_FULL;
  // Unless events mature or crowd the join, their order matters only beside the labels.
  if (eventTime === undefined) return join.defaultLabel === undefined && !manyEvents ? events.upTo(horizon) : events;
  if (labels.isDone) return events;
  if (manyEvents !== join.fullness('labels') > NEARLY_FULL) return manyEvents ? labels : events.keptLevel();
  // Without timestamps, the two are kept level.
  if (labelTime === 0) return events.shareTaken() <= labels.shareTaken() ? events.keptLevel() : labels;
  return eventTime <= horizon ? events : labels;
}

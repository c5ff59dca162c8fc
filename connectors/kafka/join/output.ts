import type { JoinDrop, JoinResult, Matured } from '../../../src/stream/index.ts';
import { labelsOf } from '../../../src/stream/join-voices.ts';
import type { OutgoingRecord } from '../client/types.ts';
import type { HeldEvent, HeldLabel } from '../stored/join-pages.ts';
import type { ParcelItem } from '../stored/parcels.ts';
import { deadLetter } from '../pipeline/dead-letters.ts';

export type Result = JoinResult<HeldEvent, HeldLabel> | Matured<HeldEvent, HeldLabel>;
export type Topics = { events: string; labels: string };

const CAUSES = {
  expired: "The label's event has left the join: it ran out of time, or was not in the sample that there is room for",
  unmatched: "No event with this id came within the join's time limit and room",
};

/** What the learner is to get of a join's result. An example's position is its label's, or else its event's. */
export function examplesOf(result: Result, time: number, { events }: Topics): ParcelItem[] {
  if (!('event' in result)) return [];
  const { id, predicted, text: event } = result.event;
  return (labelsOf(result) as HeldLabel[]).map((held) => {
    const { label, weight, trusted, source, auditOf, answered, isCarried } = held;
    const isLate = result.outcome !== 'defaulted' && !isCarried;
    const { partition, offset } = isLate ? held : result.event;
    const given = { label, weight, trusted, source, auditOf, answered };
    return { topic: isLate ? undefined : events, partition, offset, time, id, predicted, given, event };
  });
}

/** Every label that is given up on is a dead letter. An event has had its prediction. */
export function deadLetterOf(drop: JoinDrop<HeldEvent, HeldLabel>, topics: Topics): OutgoingRecord | null {
  if (!('label' in drop)) return null;
  const { partition, offset, isCarried, ...given } = drop.label;
  const value = Buffer.from(JSON.stringify({ id: drop.id, ...given }));
  return deadLetter('join', CAUSES[drop.reason], {
    topic: isCarried ? topics.events : topics.labels,
    partition,
    offset,
    value,
  });
}

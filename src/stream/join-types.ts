import type { Label } from '../types.ts';
import type { DelayStats } from './delays.ts';
import type { Answer } from './scores.ts';

/** Ids with the same text (`7`, `"7"`) are one id. */
export type EventId = string | number | bigint;

/** The least that the join needs of a label's record. Other fields ride along. */
export interface GivenLabel {
  label: Label;
  weight?: number;
  trusted?: boolean;
  /** Who gave it. Each source's label for an event counts, and a source can correct only its own. */
  source?: string;
  /** For a label from a random audit, the label that the event had carried. It counts beside that one. */
  auditOf?: Label;
}

/** An event's latest label, and the latest from each other source or audit. */
export interface Labels<L> {
  readonly label: L;
  readonly others?: readonly L[];
}

/** What the join holds for one id. It is plain JSON if the event and the label are. */
export type JoinEntry<E, L> = {
  /** When the entry took this state. It lasts for `ttl` from then. */
  readonly since: number;
  /** Its place in the order of arrival. */
  readonly sequence: number;
} & ( // With a default label, a label that has come is held here until the event matures.
  | ({ readonly state: 'waiting'; readonly event: E; readonly delay?: number } & Partial<Labels<L>>)
  | ({ readonly state: 'early' } & Labels<L>)
  | ({ readonly state: 'joined'; readonly event: E; readonly eventTime: number } & Labels<L>)
  // Only the id of an event that gave up waiting, so that its label is known to be late rather than early.
  | { readonly state: 'expired' }
);

export interface JoinLimits {
  /** How long an event waits for its label, and a label for its event, in milliseconds. */
  ttl?: number;
  /** The label of an event that gets none within `ttl`. With it, every event waits that long before it is learned. */
  defaultLabel?: Label;
  /** The memory that the join may take. Past it, an even sample of the events waits. */
  maxBytes?: number;
  /** The same for the number of waiting events. As many early labels, joined pairs and expired ids are kept. */
  maxPending?: number;
}

export interface JoinOptions<E, L> extends JoinLimits {
  /** Reads an event's prediction, or only its label. Default: `event.prediction`. Undefined is not scored. */
  predicted?: (event: E) => Answer | undefined;
  /**
   * Makes the join's own copy of an event. The default copies its `features` deeply, or all of it if it has no such
   * field. Pass `(event) => event` if nothing will change it.
   */
  copy?: (event: E) => E;
  /** The bytes of memory that an event takes. The default estimates them from its fields. */
  sizeOf?: (event: E) => number;
  /** Hears each change of state: the id's new entry, or null when it is forgotten. The last one for an id is enough. */
  onChange?: (id: string, entry: JoinEntry<E, L> | null) => void;
  /** Hears each event and label that the join gives up on. */
  onDrop?: (drop: JoinDrop<E, L>) => void;
}

/** Each reason is also the name of its counter. */
export type JoinDrop<E, L> =
  | { reason: 'unlabelled' | 'evicted'; id: string; event: E }
  | { reason: 'unmatched' | 'expired'; id: string; label: L };

/** An example to learn from, and one more for each of `others`. */
export interface JoinMatch<E, L> extends Labels<L> {
  outcome: 'matched' | 'corrected';
  event: E;
  /** Milliseconds from the event to this label; 0 if the label came first. */
  delay: number;
}

/** An event that has waited out the time limit of a join with a default label: an example to learn from. */
export type Matured<E, L> = { event: E; delay: number } & (
  | ({ outcome: 'matched' } & Labels<L>)
  | ({ outcome: 'defaulted' } & Labels<GivenLabel>)
);

/** `held`: the event has its label, and both wait until it matures. */
export type JoinResult<E, L> =
  JoinMatch<E, L> | { readonly outcome: 'waiting' | 'held' | 'early' | 'duplicate' | 'expired' };

/** Totals since this join was made; a rebuilt join starts them at 0. */
export interface JoinCounts {
  events: number;
  labels: number;
  /** Events that met their label. */
  matched: number;
  /** Events that matured with no label, and so got the default. */
  defaulted: number;
  /** Labels that came before their event. */
  early: number;
  duplicateEvents: number;
  duplicateLabels: number;
  /** Further labels that were no repeat: changed, raised to trusted, from another source or from an audit. */
  corrections: number;
  /** Labels that came after their event had given up, or lie more than `ttl` from it. */
  expired: number;
  /** Events that waited out the time limit, with no default label to give them. */
  unlabelled: number;
  /** Waiting events that there was no room for. */
  evicted: number;
  /** Labels given up on because no event came. */
  unmatched: number;
  /** Events and labels refused with an InputError; they are in no other count. */
  rejected: number;
}

export interface JoinStats extends JoinCounts {
  pendingEvents: number;
  pendingLabels: number;
  /** An estimate of the memory that all entries take. */
  bytes: number;
  /** The share of recent events that there was room for: 1 unless the join is sampling. */
  keptShare: number;
  delay: DelayStats;
}

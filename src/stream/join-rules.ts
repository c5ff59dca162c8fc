import type { Label, Prediction } from '../types.ts';
import { copyEvent } from './copy.ts';
import { Delays } from './delays.ts';
import { checkGivenLabel, checkTime, idText, slackOf } from './join-checks.ts';
import { labelsOf, sharingWeight, withLabel, isSameVoice } from './join-voices.ts';
import type { ResolvedLimits } from './join-options.ts';
import { rankOf } from './join-sampling.ts';
import type { JoinStore, Slot } from './join-store.ts';
import type {
  EventId,
  GivenLabel,
  JoinCounts,
  JoinDrop,
  JoinEntry,
  JoinOptions,
  JoinResult,
  JoinStats,
  Labels,
  Matured,
} from './join-types.ts';
import { type BaselineGuesses, Scores } from './scores.ts';

type Waiting<E, L> = JoinEntry<E, L> & { state: 'waiting' };

const WAITING = { outcome: 'waiting' } as const;
const HELD = { outcome: 'held' } as const;
const EARLY = { outcome: 'early' } as const;
const DUPLICATE = { outcome: 'duplicate' } as const;
const EXPIRED = { outcome: 'expired' } as const;

/** Early labels of this rank and above, up to this time, have been given up. Their events' silence means nothing. */
export interface LostLabels {
  rank: number;
  until: number;
}

/** What becomes of each event and label, wherever the entries are kept. `LabelJoin` describes it. */
export class JoinRules<E, L extends GivenLabel> {
  readonly ttl: number;
  readonly maxPending: number;
  readonly maxBytes: number;
  readonly defaultLabel: Label | undefined;
  /** The predictions made at the time, against each event's first label, or the one that it matured with. */
  readonly scores: Scores = new Scores();

  /** Beside the store's entries, all that a successor needs. */
  protected lostLabels: LostLabels | null = null;

  readonly #options: JoinOptions<E, L>;
  readonly #store: JoinStore<E, L>;
  #sequence = 0;
  readonly #delays = new Delays();
  readonly #counts: JoinCounts = {
    events: 0,
    labels: 0,
    matched: 0,
    defaulted: 0,
    early: 0,
    duplicateEvents: 0,
    duplicateLabels: 0,
    corrections: 0,
    expired: 0,
    unlabelled: 0,
    evicted: 0,
    unmatched: 0,
    rejected: 0,
  };

  constructor(options: JoinOptions<E, L> & ResolvedLimits, store: JoinStore<E, L>) {
    this.ttl = options.ttl;
    this.maxPending = options.maxPending;
    this.maxBytes = options.maxBytes;
    this.defaultLabel = options.defaultLabel;
    this.#options = options;
    this.#store = store;
    const { waiting, early, joined, expired } = store.groups;
    for (const group of this.#matures ? [joined, expired] : [early, joined, expired]) group.sampling.presumeQuick();
    if (waiting.count > 0) this.#resume();
  }

  /** Takes in an entry of an earlier join. Give each id once, in the order of `sequence`. */
  adopt(id: string, entry: JoinEntry<E, L>): void {
    this.#resume();
    this.#sequence = Math.max(this.#sequence, entry.sequence + 1);
    this.#store.put(id, undefined, entry, null);
    this.makeRoom();
  }

  /**
   * Gives `waiting`; or, if a label was read first, `matched`, `held` or `expired`; or `duplicate`, when the first event
   * with this id stands. A label that the event carries is `own`. One from its source that was read first outranks it.
   */
  addEvent(id: EventId, event: E, time: number, own?: L | null): JoinResult<E, L> {
    const result = this.#addEvent(id, event, time);
    if (!own) return result;
    if (result.outcome !== 'matched' && result.outcome !== 'held') return this.addLabel(id, own, time);
    const entry = this.#store.get(idText(id))?.entry;
    if (!entry || labelsOf(entry).some((label) => isSameVoice(label, own))) return result;
    const further = this.addLabel(id, own, time);
    return 'event' in result && 'event' in further ? { ...result, others: [...(result.others ?? []), own] } : result;
  }

  #addEvent(id: EventId, event: E, time: number): JoinResult<E, L> {
    const [key, kept] = this.#checked(() => [idText(id), this.#copy(event)] as const, time);
    this.#counts.events++;
    const slot = this.#find(key, time);
    if (slot === undefined || slot.entry.state === 'expired') return this.#wait(key, slot, kept, time);
    const { entry } = slot;
    if (entry.state !== 'early') {
      this.#counts.duplicateEvents++;
      return DUPLICATE;
    }
    if (entry.since - time <= this.ttl) return this.#match(slot, kept, time, entry, entry.since);
    if (this.#matures) {
      this.#dropLabels('expired', key, entry);
      return this.#wait(key, slot, kept, time);
    }
    // The label stays: it may belong to a later use of the id.
    this.#drop({ reason: 'unlabelled', id: key, event: kept });
    return EXPIRED;
  }

  /** Gives `matched` or `corrected`, with an example to learn, or else `held`, `early`, `duplicate` or `expired`. */
  addLabel(id: EventId, given: L, time: number): JoinResult<E, L> {
    const key = this.#checked(
      () => idText(id),
      time,
      () => checkGivenLabel(given),
    );
    this.#counts.labels++;
    const label = { ...given };
    const slot = this.#find(key, time);
    if (slot === undefined) {
      this.#counts.early++;
      this.#put(key, slot, { state: 'early', since: time, sequence: this.#sequence++, label });
      return EARLY;
    }
    const { entry } = slot;
    if (entry.state === 'expired' || Math.abs(entry.since - time) > this.ttl) {
      this.#drop({ reason: 'expired', id: key, label });
      return EXPIRED;
    }
    if (entry.state === 'waiting' && !entry.label) return this.#match(slot, entry.event, entry.since, { label }, time);
    return this.#relabel(slot, label, time);
  }

  /**
   * Remembers an event whose own label has been learned already, so that a late label can correct it. Gives `corrected`
   * if such a label was read first. The event is neither counted nor scored.
   */
  addLearned(id: EventId, event: E, given: L, time: number): JoinResult<E, L> {
    const [key, kept] = this.#checked(
      () => [idText(id), this.#copy(event)] as const,
      time,
      () => checkGivenLabel(given),
    );
    const slot = this.#find(key, time);
    const before = slot?.entry;
    const early = before?.state === 'early' && before.since - time <= this.ttl ? before : undefined;
    if (before !== undefined && before.state !== 'expired' && early === undefined) return DUPLICATE;
    const [since, sequence] = [Math.max(time, early?.since ?? time), this.#sequence++];
    const entry = { state: 'joined', since, sequence, event: kept, label: { ...given }, eventTime: time } as const;
    const joined = this.#store.put(key, slot, entry, null);
    this.#options.onChange?.(key, entry);
    const news = early ? labelsOf(early).filter((label) => this.#note(joined, label)) : [];
    this.makeRoom();
    if (early === undefined) return WAITING;
    const label = news.pop();
    if (label === undefined) return DUPLICATE;
    return {
      outcome: 'corrected',
      event: kept,
      label,
      delay: since - time,
      others: news.length > 0 ? news : undefined,
    };
  }

  /** Ends every wait that is more than `ttl` old by `now`, oldest first. Gives the events that matured. */
  advance(now: number): Matured<E, L>[] {
    const matured: Matured<E, L>[] = [];
    for (let step = this.advanceOne(now); step !== false; step = this.advanceOne(now))
      if (step !== true) matured.push(step);
    return matured;
  }

  /**
   * Ends one such wait, and gives its event if it matured, or else whether there was any. With `keepEarly`, labels wait on,
   * for when their events may still be unread.
   */
  advanceOne(now: number, keepEarly: boolean = false): Matured<E, L> | boolean {
    checkTime(now);
    if (this.lostLabels !== null && now > this.lostLabels.until && !keepEarly) this.lostLabels = null;
    const { waiting, early, joined, expired } = this.#store.groups;
    const slot =
      waiting.overdue(now, this.ttl) ??
      (keepEarly ? undefined : early.overdue(now, this.ttl)) ??
      joined.overdue(now, this.ttl) ??
      expired.overdue(now, this.ttl);
    if (slot === undefined) return false;
    const matured = this.#willMature(slot.entry) && this.#mature(slot, slot.entry as Waiting<E, L>);
    if (!matured) this.#giveUp(slot, 'unlabelled');
    this.makeRoom();
    return matured || true;
  }

  /** How much of their room the waiting events or the early labels take. A reader should turn to the other side near 1. */
  fullness(side: 'events' | 'labels'): number {
    return this.#store.fullness(side === 'events' ? 'waiting' : 'early');
  }

  stats(): JoinStats {
    const { groups, bytes } = this.#store;
    const [pendingEvents, pendingLabels, keptShare] = [
      groups.waiting.count,
      groups.early.count,
      groups.waiting.sampling.keptShare,
    ];
    return { ...this.#counts, pendingEvents, pendingLabels, bytes, keptShare, delay: this.#delays.stats() };
  }

  /** Gives up entries until the limits hold. */
  protected makeRoom(): void {
    while (this.evictOne());
  }

  protected evictOne(): boolean {
    const slot = this.#store.surplus();
    if (slot !== undefined) this.#giveUp(slot, 'evicted');
    return slot !== undefined;
  }

  /** What the look-ups had shown is not stored, and sampling the newest events cannot be undone. */
  #resume(): void {
    if (!this.#matures) this.#store.groups.waiting.sampling.presumeQuick();
  }

  get #matures(): boolean {
    return this.defaultLabel !== undefined;
  }

  /** A label may still be held from when the join had a default. */
  #willMature(entry: JoinEntry<E, L>): boolean {
    return entry.state === 'waiting' && (this.#matures || entry.label !== undefined);
  }

  #checked<T>(read: () => T, time: number, checkLabel?: () => void): T {
    try {
      const value = read();
      checkTime(time);
      checkLabel?.();
      return value;
    } catch (error) {
      this.#counts.rejected++;
      throw error;
    }
  }

  #copy(event: E): E {
    return (this.#options.copy ?? copyEvent)(event);
  }

  /** The id's slot as it stands at `time`, whether or not `advance` has got that far. Only that lets an event mature. */
  #find(id: string, time: number): Slot<E, L> | undefined {
    const slot = this.#store.get(id);
    if (slot === undefined || time - slot.entry.since <= this.ttl || this.#willMature(slot.entry)) return slot;
    this.#giveUp(slot, 'unlabelled');
    this.makeRoom();
    return this.#store.get(id);
  }

  #wait(
    id: string,
    slot: Slot<E, L> | undefined,
    event: E,
    time: number,
    held?: Labels<L> & { delay: number },
  ): JoinResult<E, L> {
    const entry = { state: 'waiting', since: time, sequence: this.#sequence++, event, ...held } as const;
    const lost = this.lostLabels;
    const waiting = this.#store.put(id, slot, entry, this.scores.guesses());
    if (lost !== null && time <= lost.until && rankOf(id) >= lost.rank) this.#giveUp(waiting, 'evicted');
    else this.#options.onChange?.(id, entry);
    this.makeRoom();
    return held ? HELD : WAITING;
  }

  #match(slot: Slot<E, L>, event: E, eventTime: number, labels: Labels<L>, labelTime: number): JoinResult<E, L> {
    const { label, others } = labels;
    const delay = Math.max(0, labelTime - eventTime);
    this.#counts.matched++;
    this.#delays.add(delay);
    if (this.#matures) {
      if (slot.entry.state === 'early') return this.#wait(slot.id, slot, event, eventTime, { label, others, delay });
      this.#amend(slot, { ...(slot.entry as Waiting<E, L>), label, delay });
      this.makeRoom();
      return HELD;
    }
    this.#store.found(slot);
    this.#score(event, label.label, slot.guesses);
    const [since, sequence] = [Math.max(eventTime, labelTime), this.#sequence++];
    this.#put(slot.id, slot, { state: 'joined', since, sequence, event, label, others, eventTime });
    return { outcome: 'matched', event, label, delay, others };
  }

  /** For a slot that has a label already. */
  #relabel(slot: Slot<E, L>, label: L, time: number): JoinResult<E, L> {
    const { entry } = slot;
    if (!this.#note(slot, label)) return DUPLICATE;
    this.makeRoom();
    if (entry.state !== 'joined') return entry.state === 'early' ? EARLY : HELD;
    return { outcome: 'corrected', event: entry.event, label, delay: Math.max(0, time - entry.eventTime) };
  }

  /** Adds a further label to a slot, unless it is a repeat. */
  #note(slot: Slot<E, L>, label: L): boolean {
    const entry = slot.entry as Exclude<JoinEntry<E, L>, { state: 'expired' }> & Labels<L>;
    if (entry.state === 'joined') this.#store.found(slot);
    const change = withLabel(entry, label);
    this.#counts[change ? 'corrections' : 'duplicateLabels']++;
    if (!change) return false;
    this.#amend(slot, { ...entry, label, others: change.others });
    if (entry.state !== 'joined')
      for (const lost of change.pushedOut) this.#drop({ reason: 'unmatched', id: slot.id, label: lost });
    return true;
  }

  #mature(slot: Slot<E, L>, { event, label, others, delay = 0 }: Waiting<E, L>): Matured<E, L> {
    const silence = { label: this.defaultLabel as Label };
    if (label === undefined) this.#counts.defaulted++;
    this.#score(event, (label ?? silence).label, slot.guesses);
    this.#leaveId(slot);
    return label
      ? { outcome: 'matched', event, delay, ...sharingWeight({ label, others }, event) }
      : { outcome: 'defaulted', event, label: silence, delay: this.ttl };
  }

  #score(event: E, label: Label, guesses: BaselineGuesses | null): void {
    const predicted = (this.#options.predicted ?? predictionOn)(event);
    if (predicted !== undefined) this.scores.addLate(label, predicted, guesses ?? this.scores.guesses());
  }

  #put(id: string, slot: Slot<E, L> | undefined, entry: JoinEntry<E, L>): void {
    this.#store.put(id, slot, entry, null);
    this.#options.onChange?.(id, entry);
    this.makeRoom();
  }

  #amend(slot: Slot<E, L>, entry: JoinEntry<E, L>): void {
    this.#store.amend(slot, entry);
    this.#options.onChange?.(slot.id, entry);
  }

  /** A waiting event leaves its id behind; anything else is forgotten. */
  #giveUp(slot: Slot<E, L>, reason: 'unlabelled' | 'evicted'): void {
    const { id, entry } = slot;
    if (entry.state === 'waiting') {
      this.#leaveId(slot);
      this.#drop({ reason, id, event: entry.event });
      this.#dropLabels('expired', id, entry);
      return;
    }
    this.#store.delete(slot);
    this.#options.onChange?.(id, null);
    if (entry.state !== 'early') return;
    if (reason === 'evicted' && this.#matures) {
      // Its event may be stamped a little later than it.
      const { rank, until } = this.lostLabels ?? { rank: 1, until: entry.since };
      this.lostLabels = { rank: Math.min(rank, rankOf(id)), until: Math.max(until, entry.since + slackOf(this.ttl)) };
    }
    this.#dropLabels('unmatched', id, entry);
  }

  #leaveId(slot: Slot<E, L>): void {
    // With no time limit the id stays for good either way, and JSON has no Infinity.
    const since = slot.entry.since + (Number.isFinite(this.ttl) ? this.ttl : 0);
    const entry = { state: 'expired', since, sequence: this.#sequence++ } as const;
    this.#store.put(slot.id, slot, entry, null);
    this.#options.onChange?.(slot.id, entry);
  }

  #dropLabels(reason: 'expired' | 'unmatched', id: string, entry: JoinEntry<E, L>): void {
    for (const label of labelsOf(entry)) this.#drop({ reason, id, label });
  }

  #drop(drop: JoinDrop<E, L>): void {
    this.#counts[drop.reason]++;
    this.#options.onDrop?.(drop);
  }
}

function predictionOn(event: unknown): Prediction | undefined {
  const prediction = (event as { prediction?: Prediction | null } | null | undefined)?.prediction;
  return prediction?.label === undefined ? undefined : prediction;
}

import type { Sampling } from './join-sampling.ts';
import type { JoinEntry } from './join-types.ts';
import type { BaselineGuesses } from './scores.ts';

/** A store's handle on one id. It holds until the id is put or deleted. */
export interface Slot<E, L> {
  readonly id: string;
  entry: JoinEntry<E, L>;
  /** The baselines' answers when a waiting event came. */
  guesses: BaselineGuesses | null;
}

export type State = JoinEntry<unknown, unknown>['state'];

/** The entries of one state. */
export interface Group<S> {
  readonly count: number;
  readonly bytes: number;
  readonly sampling: Sampling;
  /** The oldest entry, if it is more than `ttl` old. */
  overdue(now: number, ttl: number): S | undefined;
  /** Notes that an entry was asked for. `room` is how many entries the group can hold. */
  found(slot: S, room: number): void;
  /** The entry to give up, which the caller then removes. */
  chooseVictim(): S;
}

/** The share of the bytes that each group may keep however many events wait. They give way in this order. */
const RESERVED = [
  ['expired', 1 / 16],
  ['joined', 1 / 16],
  ['early', 1 / 8],
] as const;
const SURE_SHARES = { ...Object.fromEntries(RESERVED), waiting: 3 / 4 } as Record<State, number>;

/** A join's entries, by id and by state, and their limits. */
export abstract class JoinStore<E, L> {
  abstract readonly groups: Record<State, Group<Slot<E, L>>>;
  maxBytes: number;
  readonly #maxCount: number;

  constructor(maxCount: number, maxBytes: number) {
    this.#maxCount = maxCount;
    this.maxBytes = maxBytes;
  }

  abstract get(id: string): Slot<E, L> | undefined;

  /** `slot` is the id's present one, if any. */
  abstract put(
    id: string,
    slot: Slot<E, L> | undefined,
    entry: JoinEntry<E, L>,
    guesses: BaselineGuesses | null,
  ): Slot<E, L>;

  /** For an entry that keeps its state and its time. */
  abstract amend(slot: Slot<E, L>, entry: JoinEntry<E, L>): void;

  abstract delete(slot: Slot<E, L>): void;

  get bytes(): number {
    const { waiting, early, joined, expired } = this.groups;
    return waiting.bytes + early.bytes + joined.bytes + expired.bytes;
  }

  /** Notes that an entry was of use, which tells its group what is worth keeping. */
  found(slot: Slot<E, L>): void {
    const { state } = slot.entry;
    const group = this.groups[state];
    group.found(slot, group.count / Math.min(1, this.fullness(state)));
  }

  /** How much of the room that a group is sure of it has used. */
  fullness(state: State): number {
    const { count, bytes } = this.groups[state];
    return Math.max(count / this.#maxCount, bytes / (SURE_SHARES[state] * this.maxBytes));
  }

  /** The next entry that must go for the limits to hold, if any. */
  surplus(): Slot<E, L> | undefined {
    const { waiting, early, joined, expired } = this.groups;
    const most = this.#maxCount;
    if (waiting.count > most) return waiting.chooseVictim();
    if (early.count > most) return early.chooseVictim();
    if (joined.count > most) return joined.chooseVictim();
    if (expired.count > most) return expired.chooseVictim();
    if (this.bytes <= this.maxBytes) return undefined;
    const [state] = RESERVED.find(([name, share]) => this.groups[name].bytes > share * this.maxBytes) ?? ['waiting'];
    return this.groups[state].chooseVictim();
  }
}

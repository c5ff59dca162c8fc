import { Heap } from './heap.ts';
import { rankOf, Sampling } from './join-sampling.ts';
import { type Linked, Queue } from './queue.ts';

/** What a group needs of its entries. The group writes all but the first three. */
export interface Member<T> extends Linked<T> {
  readonly id: string;
  entry: { readonly since: number; readonly sequence: number };
  bytes: number;
  arrival: number;
  agePlace: number;
  rankPlace: number;
}

/** The entries of one state, in memory. It knows which is oldest, and which to give up when there is no room. */
export class JoinGroup<T extends Member<T>> {
  count = 0;
  bytes = 0;
  readonly sampling: Sampling = new Sampling();
  /** Only the entries that came out of order or have been ranked. The queue has the rest in order of age. */
  readonly #byAge = new Heap<'agePlace', T>('agePlace', ({ entry }) => entry.sequence);
  readonly #byRank = new Heap<'rankPlace', T>('rankPlace', ({ entry }) => -entry.sequence);
  /** An entry is ranked only once room is short. */
  readonly #unranked = new Queue<T>();
  #latest = Number.NEGATIVE_INFINITY;

  overdue(now: number, ttl: number): T | undefined {
    const oldest = this.#oldest;
    return oldest !== undefined && now - oldest.entry.since > ttl ? oldest : undefined;
  }

  get #oldest(): T | undefined {
    const [queued, other] = [this.#unranked.oldest, this.#byAge.least];
    if (queued === null || other === undefined) return queued ?? other;
    return (queued.entry.since - other.entry.since || queued.entry.sequence - other.entry.sequence) < 0
      ? queued
      : other;
  }

  add(member: T): void {
    member.arrival = this.sampling.arrive(++this.count);
    this.bytes += member.bytes;
    const { since } = member.entry;
    if (since >= this.#latest || this.#unranked.size === 0) this.#latest = since;
    else this.#byAge.add(member, since);
    this.#unranked.push(member);
  }

  remove(member: T): void {
    this.count--;
    this.bytes -= member.bytes;
    if (member.agePlace >= 0) this.#byAge.remove(member);
    if (member.rankPlace < 0) this.#unranked.remove(member);
    else this.#byRank.remove(member);
  }

  found(member: T, room: number): void {
    this.sampling.found(member.arrival, member.rankPlace >= 0, room);
  }

  chooseVictim(): T {
    const spared = this.sampling.spared(this.count);
    while (this.#unranked.size > spared) {
      const member = this.#unranked.oldest as T;
      this.#unranked.remove(member);
      if (member.agePlace < 0) this.#byAge.add(member, member.entry.since);
      this.#byRank.add(member, -rankOf(member.id));
    }
    this.sampling.giveUp(-(this.#byRank.leastKey as number), this.count);
    return this.#byRank.least as T;
  }
}

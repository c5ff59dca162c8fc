import { JoinGroup, type Member } from './join-group.ts';
import { JoinStore, type Slot, type State } from './join-store.ts';
import type { JoinEntry } from './join-types.ts';
import type { BaselineGuesses } from './scores.ts';
import { estimateBytes } from './size.ts';

type Held<E, L> = Slot<E, L> & Member<Held<E, L>> & { eventBytes: number };

/** A slot, its entry, and its places in the tables. */
const SLOT_BYTES = 340;

/** A join's entries on the heap. */
export class MemoryStore<E, L> extends JoinStore<E, L> {
  readonly slots: Map<string, Held<E, L>> = new Map();
  readonly groups: Record<State, JoinGroup<Held<E, L>>> = {
    waiting: new JoinGroup(),
    early: new JoinGroup(),
    joined: new JoinGroup(),
    expired: new JoinGroup(),
  };
  readonly #sizeOf: (event: E) => number;

  constructor(maxCount: number, maxBytes: number, sizeOf: (event: E) => number = estimateBytes) {
    super(maxCount, maxBytes);
    this.#sizeOf = sizeOf;
  }

  get(id: string): Held<E, L> | undefined {
    return this.slots.get(id);
  }

  put(id: string, slot: Held<E, L> | undefined, entry: JoinEntry<E, L>, guesses: BaselineGuesses | null): Held<E, L> {
    const eventBytes = this.#eventBytes(entry, slot);
    const bytes = eventBytes + otherBytes(id, entry);
    if (slot === undefined) {
      slot = {
        id,
        entry,
        guesses,
        bytes,
        eventBytes,
        arrival: 0,
        agePlace: -1,
        rankPlace: -1,
        older: null,
        newer: null,
      };
      this.slots.set(id, slot);
    } else {
      this.groups[slot.entry.state].remove(slot);
      slot.entry = entry;
      slot.guesses = guesses;
      slot.bytes = bytes;
      slot.eventBytes = eventBytes;
    }
    this.groups[entry.state].add(slot);
    return slot;
  }

  amend(slot: Held<E, L>, entry: JoinEntry<E, L>): void {
    const bytes = slot.eventBytes + otherBytes(slot.id, entry);
    this.groups[entry.state].bytes += bytes - slot.bytes;
    slot.entry = entry;
    slot.bytes = bytes;
  }

  delete(slot: Held<E, L>): void {
    this.groups[slot.entry.state].remove(slot);
    this.slots.delete(slot.id);
  }

  /** Sizing an event again would cost as much as copying it. */
  #eventBytes(entry: JoinEntry<E, L>, slot: Held<E, L> | undefined): number {
    if (!('event' in entry)) return 0;
    return slot && 'event' in slot.entry && slot.entry.event === entry.event
      ? slot.eventBytes
      : this.#sizeOf(entry.event);
  }
}

function otherBytes(id: string, entry: JoinEntry<unknown, unknown>): number {
  const labelBytes = 'label' in entry ? estimateBytes(entry.label) + estimateBytes(entry.others) : 0;
  return SLOT_BYTES + id.length + labelBytes;
}

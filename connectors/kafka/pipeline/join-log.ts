// The join's entries and offsets, in a compacted topic. An entry's key is a slot number that is used again once the entry
// is gone, so the topic needs no tombstones and compacts to the size of the join however many ids pass through.
import type { EventId, JoinEntry } from '../../../src/stream/index.ts';
import type { Label } from '../../../src/types.ts';
import type { KafkaRecord, OutgoingRecord } from '../client/types.ts';
import type { Given } from './parcels.ts';
import { decodeStored, encodeStored } from './stored.ts';

export class HeldEvent {
  readonly id: EventId;
  readonly predicted: Label | null;
  /** Private so that JSON leaves it out: it is JSON already, and is stored after a tab with no second escaping. */
  readonly #text: string;

  constructor(id: EventId, predicted: Label | null, text: string) {
    this.id = id;
    this.predicted = predicted;
    this.#text = text;
  }

  get text(): string {
    return this.#text;
  }
}

export interface HeldLabel extends Given {
  partition: number;
  offset: number;
}

export type Entry = JoinEntry<HeldEvent, HeldLabel>;

export interface JoinCheckpoint {
  labelsTopic: string;
  /** The next offset in each partition of the labels topic. */
  labels: number[];
  /** For each partition of the events topic: the parcel to go on from, and the first event that is still to come. */
  events: { parcel: number; next: number }[];
}

const CHECKPOINT_KEY = 'checkpoint';

export class JoinLog {
  readonly #slots = new Map<string, number>();
  readonly #free: number[] = [];
  readonly #changes = new Map<string, Entry | null>();

  /** Reads the whole topic, and leaves this log ready to add to it. */
  async load(
    fetches: AsyncIterable<KafkaRecord[]> | Iterable<KafkaRecord[]>,
  ): Promise<{ checkpoint: JoinCheckpoint | undefined; entries: [string, Entry][] }> {
    const texts: (string | undefined)[] = [];
    let checkpoint: JoinCheckpoint | undefined;
    for await (const records of fetches) {
      for (const record of records) {
        const slot = Number(String(record.key));
        if (Number.isInteger(slot)) texts[slot] = record.value?.toString();
        else checkpoint = decodeStored(record.value, record);
      }
    }
    const entries: [string, Entry][] = [];
    for (const [slot, text] of texts.entries()) {
      if (!text) {
        this.#free.push(slot);
        continue;
      }
      const [id, entry] = decodeEntry(text);
      entries.push([id, entry]);
      this.#slots.set(id, slot);
    }
    return { checkpoint, entries };
  }

  change(id: string, entry: Entry | null): void {
    this.#changes.set(id, entry);
  }

  /** The records that bring the topic up to date: at most one for each slot, however often it changed. */
  flush(checkpoint: JoinCheckpoint): OutgoingRecord[] {
    const values = new Map<number, string>();
    for (const [id, entry] of this.#changes) {
      const slot = entry === null ? this.#slots.get(id) : undefined;
      if (slot === undefined) continue;
      this.#slots.delete(id);
      this.#free.push(slot);
      values.set(slot, '');
    }
    for (const [id, entry] of this.#changes) {
      if (entry === null) continue;
      const slot = this.#slots.get(id) ?? this.#free.pop() ?? this.#slots.size;
      this.#slots.set(id, slot);
      values.set(slot, encodeEntry(id, entry));
    }
    this.#changes.clear();
    const records = [...values].map(([slot, value]) => ({ key: String(slot), value }));
    return [...records, { key: CHECKPOINT_KEY, value: encodeStored(checkpoint) }];
  }
}

function encodeEntry(id: string, entry: Entry): string {
  return `${JSON.stringify([id, entry])}\t${'event' in entry ? entry.event.text : ''}`;
}

function decodeEntry(text: string): [string, Entry] {
  const tab = text.indexOf('\t');
  const [id, entry] = JSON.parse(text.slice(0, tab));
  if (entry.event) entry.event = new HeldEvent(entry.event.id, entry.event.predicted, text.slice(tab + 1));
  return [id, entry];
}

// Events travel between tasks many to a Kafka record, which costs a fraction of one record each. A parcel is lines of
// text: a header, then for each event a JSON array of what is known about it, a tab, and the event as JSON.
import type { EventId } from '../../../src/stream/join-types.ts';
import type { Label } from '../../../src/types.ts';
import type { OutgoingRecord, Position } from '../client/types.ts';
import { decodeStored, encodeStored } from './stored.ts';

export interface Given {
  label: Label;
  weight?: number;
  trusted?: boolean;
}

export interface Item {
  /** The position and time of the record that it came from: the late label if there is one, or else the event. */
  partition: number;
  offset: number;
  time: number;
  id: EventId | null;
  /** The label that was served for it. */
  predicted: Label | null;
  given: Given | null;
  /** JSON on one line, with a `features` field. */
  event: string;
}

export interface ParcelHeader {
  /** The topic that the items' positions are in. */
  topic: string;
  /** The items' labels came through the join. */
  joined: boolean;
  /** By partition of the events topic, the offset before which every event has been dealt with. */
  progress: Record<number, number>;
}

export interface Parcel extends ParcelHeader {
  items: Item[];
}

/** Its value is no longer a Buffer once it has crossed to another thread. */
export type ParcelRecord = Position & { value: Uint8Array | null };

/** In characters, of up to three bytes each. */
const PARCEL_LENGTH = 2 ** 17;
const [TAB, NEWLINE] = [9, 10];

/** Nothing, if there are no items and no progress. */
export function packParcels({ topic, joined, progress, items }: Parcel): OutgoingRecord[] {
  const bodies: string[] = [''];
  for (const { partition, offset, time, id, predicted, given, event } of items) {
    const facts = [partition, offset, time, id, predicted, given];
    const line = `${JSON.stringify(facts)}\t${event}\n`;
    const last = bodies.length - 1;
    if (bodies[last] !== '' && bodies[last].length + line.length > PARCEL_LENGTH) bodies.push(line);
    else bodies[last] += line;
  }
  if (items.length === 0 && Object.keys(progress).length === 0) return [];
  return bodies.map((body, index) => {
    const header = encodeStored({ topic, joined, progress: index === bodies.length - 1 ? progress : {} });
    return { value: Buffer.from(`${header}\n${body}`) };
  });
}

export function unpackParcel(record: ParcelRecord): Parcel {
  const { buffer, byteOffset, length } = record.value ?? new Uint8Array();
  const bytes = Buffer.from(buffer, byteOffset, length);
  let start = bytes.indexOf(NEWLINE) + 1;
  const { topic, joined, progress } = decodeStored<ParcelHeader>(bytes.subarray(0, start), record);
  const items: Item[] = [];
  while (start < bytes.length) {
    const tab = bytes.indexOf(TAB, start);
    const end = bytes.indexOf(NEWLINE, tab);
    const [partition, offset, time, id, predicted, given] = JSON.parse(bytes.toString('utf8', start, tab));
    // Decoded line by line: a slice of one long string would keep all of it alive while its event waits in the join.
    items.push({ partition, offset, time, id, predicted, given, event: bytes.toString('utf8', tab + 1, end) });
    start = end + 1;
  }
  return { topic, joined, progress, items };
}

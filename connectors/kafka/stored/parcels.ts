// Events travel between tasks many to a Kafka record, which costs a fraction of one record each. A parcel is lines of
// text: a header, then for each event a JSON array of what is known about it, a tab, and the event as JSON.
// The probabilities that were served may stand before the event, so that the join can pass both on unread.
import type { Label } from '../../../src/types.ts';
import type { OutgoingRecord, Position } from '../client/types.ts';
import { scalarJson } from './json.ts';
import { decodeStored, encodeStored, parseOrNull, unreadable } from './records.ts';
import { isParcelRow, isProbabilities, type Stored } from './schema.ts';
import { isBare, type SentLabel } from './sent-label.ts';

export interface ParcelItem {
  /** The position and time of the record that it came from: the late label if there is one, or else the event. */
  partition: number;
  offset: number;
  time: number;
  /** If it is not the parcel's. */
  topic?: string;
  id: string | number | null;
  /** The label that was served for it. */
  predicted: Label | null;
  /** Those that were served, if the model has few classes. Only `unpackParcel` parts them from the event. */
  probabilities?: Record<string, number>;
  given: SentLabel | null;
  /** JSON on one line, with a `features` field. */
  event: string;
}

export interface Parcel extends Stored<'parcelHeader'> {
  items: ParcelItem[];
}

/** Its value is no longer a Buffer once it has crossed to another thread. */
export type ParcelRecord = Position & { value: Uint8Array | null };

const PARCEL_BYTES = 2 ** 18;
const PIECE_LENGTH = 2 ** 14;
const NEWLINE = 10;
/** No event's text starts with it. */
const HAS_PROBABILITIES = '%';

/** An event's text, after the JSON of the probabilities that it was served. */
export function withProbabilities(event: string, probabilities: string): string {
  return `${HAS_PROBABILITIES}${probabilities}\t${event}`;
}

/** Turns items into bytes a piece at a time, so that their strings are garbage before the collector has to move them. */
export class ParcelPacker {
  count = 0;
  readonly #bodies: Buffer[][] = [[]];
  #lastBodyBytes = 0;
  #text = '';

  add({ topic, partition, offset, time, id, predicted, given, event }: ParcelItem): void {
    // A large event may only just fit a record, so it gets a piece of its own.
    if (event.length > PIECE_LENGTH) this.#endPiece();
    const label =
      given === null ? 'null' : isBare(given) ? `{"label":${scalarJson(given.label)}}` : JSON.stringify(given);
    const rest = topic === undefined ? label : `${label},${scalarJson(topic)}`;
    this.#text += `[${partition},${offset},${time},${scalarJson(id)},${scalarJson(predicted)},${rest}]\t${event}\n`;
    this.count++;
    if (this.#text.length > PIECE_LENGTH) this.#endPiece();
  }

  /** Nothing, if there are no items and no progress. */
  pack({ progress, ...rest }: Stored<'parcelHeader'>): OutgoingRecord[] {
    if (this.count === 0 && Object.keys(progress).length === 0) return [];
    this.#endPiece();
    return this.#bodies.map((pieces, index, { length }) => {
      const header = encodeStored('parcelHeader', { ...rest, progress: index === length - 1 ? progress : {} });
      return { value: Buffer.concat([Buffer.from(`${header}\n`), ...pieces]) };
    });
  }

  #endPiece(): void {
    if (this.#text === '') return;
    const piece = Buffer.from(this.#text);
    this.#text = '';
    if (this.#lastBodyBytes > 0 && this.#lastBodyBytes + piece.length > PARCEL_BYTES) {
      this.#bodies.push([]);
      this.#lastBodyBytes = 0;
    }
    this.#bodies[this.#bodies.length - 1].push(piece);
    this.#lastBodyBytes += piece.length;
  }
}

export function unpackParcel(record: ParcelRecord): Parcel {
  const parcel = readParcel(record);
  for (const [index, item] of parcel.items.entries()) {
    if (!item.event.startsWith(HAS_PROBABILITIES)) continue;
    const tab = item.event.indexOf('\t');
    const probabilities = parseOrNull(item.event.slice(1, tab));
    if (!isProbabilities(probabilities)) throw unreadable(record, `is damaged in row ${index + 1}`);
    item.probabilities = probabilities;
    item.event = item.event.slice(tab + 1);
  }
  return parcel;
}

/** Leaves any probabilities at the start of each event's text. The texts share one string, so keep none for long. */
export function readParcel(record: ParcelRecord): Parcel {
  const [header, text] = [headerOf(record), bytesOf(record).toString()];
  const items: ParcelItem[] = [];
  for (let start = text.indexOf('\n') + 1, end = 0; start < text.length; start = end + 1) {
    const tab = text.indexOf('\t', start);
    end = text.indexOf('\n', tab);
    const row = tab < 0 || end < 0 ? null : parseOrNull(text.slice(start, tab));
    if (!isParcelRow(row)) throw unreadable(record, `is damaged in row ${items.length + 1}`);
    const [partition, offset, time, id, predicted, given, topic] = row;
    const event = text.slice(tab + 1, end);
    items.push({ topic, partition, offset, time, id, predicted, probabilities: undefined, given, event });
  }
  return { ...header, items };
}

export function headerOf(record: ParcelRecord): Stored<'parcelHeader'> {
  const bytes = bytesOf(record);
  return decodeStored('parcelHeader', bytes.subarray(0, bytes.indexOf(NEWLINE) + 1), record);
}

function bytesOf({ value }: ParcelRecord): Buffer {
  const { buffer, byteOffset, length } = value ?? new Uint8Array();
  return Buffer.from(buffer, byteOffset, length);
}

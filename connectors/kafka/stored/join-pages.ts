// A join task's entries, many to a record of its changelog. A page's rows are written once, under the key 1 + its number.
// Its summary, under the negative of that key, says which rows still count, and has all that a restart needs to read.
// Numbers are little-endian. The checkpoint's format is theirs too.
import type { State } from '../../../src/stream/join-store.ts';
import type { JoinEntry } from '../../../src/stream/join-types.ts';
import type { Label } from '../../../src/types.ts';
import { scalarJson } from './json.ts';
import { isBare, type SentLabel } from './sent-label.ts';

export interface HeldEvent {
  id: string | number;
  predicted: Label | null;
  /** Its place in the events topic; -1 if 0.1.0 stored it. */
  partition: number;
  offset: number;
  /** As a parcel has it, after any probabilities. */
  text: string;
}

export interface HeldLabel extends SentLabel {
  /** Its place in the labels topic, or, if it came on its event, in the events topic. */
  partition: number;
  offset: number;
  isCarried?: true;
}

/** Field by field, since spreading `given` would cost as much as the rest of the join. */
export function heldLabel(given: SentLabel, partition: number, offset: number, isCarried?: true): HeldLabel {
  const { label, weight, trusted, source, auditOf, answered } = given;
  return { label, weight, trusted, source, auditOf, answered, partition, offset, isCarried };
}

export type Entry = JoinEntry<HeldEvent, HeldLabel>;

export interface Row {
  since: number;
  /** Its place in the order in which the entries of its state came. */
  arrival: number;
  rank: number;
  hash: number;
  text: string;
}

export interface Summary {
  state: State;
  /** Of the page's rows. */
  checksum: number;
  /** These four are of the rows that still count. */
  bytes: number;
  oldest: number;
  oldestArrival: number;
  topRank: number;
  newestArrival: number;
}

export const MOST_ROWS = 256;
/** A row's time, arrival, rank, and where its text ends. */
const COLUMNS_BYTES = 24;
/** With its hash. */
export const ROW_BYTES: number = COLUMNS_BYTES + 4;
const SUMMARY_BYTES = 44;
const STATES = ['waiting', 'early', 'joined', 'expired'] as const;

/** A label that says nothing more, and did not come on its event, is stored in short. */
type StoredLabel = HeldLabel | [label: Label, partition: number, offset: number];

type Fields = [
  id: string | number,
  label?: StoredLabel | null,
  others?: readonly HeldLabel[] | null,
  predicted?: Label | null,
  partition?: number,
  offset?: number,
  /** The delay of a waiting event's label, or a joined event's time. */
  time?: number | null,
];

/** The entry's `Fields`. The event's text is JSON already, so it follows a tab with no second escaping. */
export function textOfEntry(id: string, entry: Entry): string {
  if (entry.state === 'expired') return `[${scalarJson(id)}]`;
  const labels = `${labelJson(entry.label)},${entry.others ? JSON.stringify(entry.others) : null}`;
  if (entry.state === 'early') return `[${scalarJson(id)},${labels}]`;
  const { id: given, predicted, partition, offset, text } = entry.event;
  const time = entry.state === 'joined' ? entry.eventTime : (entry.delay ?? null);
  return `[${scalarJson(given)},${labels},${scalarJson(predicted)},${partition},${offset},${time}]\t${text}`;
}

function labelJson(held: HeldLabel | undefined): string {
  if (held === undefined) return 'null';
  if (held.isCarried || !isBare(held)) return JSON.stringify(held);
  return `[${scalarJson(held.label)},${held.partition},${held.offset}]`;
}

export function entryOf(state: State, since: number, sequence: number, text: string): { id: string; entry: Entry } {
  const tab = text.indexOf('\t');
  const [given, latest, earlier, predicted, partition, offset, time]: Fields = JSON.parse(
    tab < 0 ? text : text.slice(0, tab),
  );
  const [id, others] = [String(given), earlier ?? undefined];
  const label = Array.isArray(latest) ? heldLabel({ label: latest[0] }, latest[1], latest[2]) : (latest ?? undefined);
  if (state === 'expired') return { id, entry: { state, since, sequence } };
  if (state === 'early') return { id, entry: { state, since, sequence, label: label as HeldLabel, others } };
  const event = { id: given, predicted, partition, offset, text: text.slice(tab + 1) } as HeldEvent;
  if (state === 'waiting')
    return { id, entry: { state, since, sequence, event, label, others, delay: time ?? undefined } };
  return { id, entry: { state, since, sequence, event, label: label as HeldLabel, others, eventTime: time as number } };
}

/** A page's rows, in the order of their times: first their numbers, then their texts. */
export class Rows {
  readonly bytes: Buffer;
  readonly #view: DataView;
  readonly #count: number;

  constructor(bytes: Buffer, count: number) {
    this.bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#count = count;
  }

  static of(rows: Row[]): Rows {
    const texts = rows.map(({ text }) => text).join('');
    let end = COLUMNS_BYTES * rows.length;
    const page = new Rows(Buffer.allocUnsafe(end + Buffer.byteLength(texts)), rows.length);
    const isAscii = page.bytes.length === end + texts.length;
    page.bytes.write(texts, end, isAscii ? 'latin1' : 'utf8');
    for (const [row, { since, arrival, rank, text }] of rows.entries()) {
      end += isAscii ? text.length : Buffer.byteLength(text);
      page.#view.setFloat64(COLUMNS_BYTES * row, since, true);
      page.#view.setFloat64(COLUMNS_BYTES * row + 8, arrival, true);
      page.#view.setUint32(COLUMNS_BYTES * row + 16, rank * 2 ** 32, true);
      page.#view.setUint32(COLUMNS_BYTES * row + 20, end, true);
    }
    return page;
  }

  since(row: number): number {
    return this.#view.getFloat64(COLUMNS_BYTES * row, true);
  }

  arrival(row: number): number {
    return this.#view.getFloat64(COLUMNS_BYTES * row + 8, true);
  }

  rank(row: number): number {
    return this.#view.getUint32(COLUMNS_BYTES * row + 16, true) / 2 ** 32;
  }

  text(row: number): string {
    return this.bytes.toString('utf8', this.#end(row - 1), this.#end(row));
  }

  size(row: number): number {
    return ROW_BYTES + this.#end(row) - this.#end(row - 1);
  }

  #end(row: number): number {
    return row < 0 ? COLUMNS_BYTES * this.#count : this.#view.getUint32(COLUMNS_BYTES * row + 20, true);
  }
}

/** `hashes` has each row's, or 0 for a row that counts no longer. */
export function encodeSummary(summary: Summary, hashes: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(SUMMARY_BYTES + 4 * hashes.length);
  let at = 0;
  for (const whole of [STATES.indexOf(summary.state), summary.checksum, summary.bytes])
    at = bytes.writeUInt32LE(whole, at);
  for (const real of [summary.oldest, summary.oldestArrival, summary.topRank, summary.newestArrival])
    at = bytes.writeDoubleLE(real, at);
  for (const hash of hashes) at = bytes.writeUInt32LE(hash, at);
  return bytes;
}

/** Undefined if the bytes cannot be one. */
export function decodeSummary(bytes: Buffer): { summary: Summary; hashes: number[] } | undefined {
  const count = (bytes.length - SUMMARY_BYTES) / 4;
  const state = Number.isInteger(count) && count > 0 && count <= MOST_ROWS && STATES[bytes.readUInt32LE(0)];
  if (!state) return undefined;
  const hashes: number[] = [];
  for (let at = SUMMARY_BYTES; at < bytes.length; at += 4) hashes.push(bytes.readUInt32LE(at));
  const summary = {
    state,
    checksum: bytes.readUInt32LE(4),
    bytes: bytes.readUInt32LE(8),
    oldest: bytes.readDoubleLE(12),
    oldestArrival: bytes.readDoubleLE(20),
    topRank: bytes.readDoubleLE(28),
    newestArrival: bytes.readDoubleLE(36),
  };
  return { summary, hashes };
}

// Late labels on their way to a join task, many to a Kafka record: a header on one line, then a JSON array of rows.
import type { KafkaRecord, OutgoingRecord } from '../client/types.ts';
import { decodeStored, encodeStored, parseOrNull, unreadable } from './records.ts';
import { isLabelRow, type LabelRow, type Stored } from './schema.ts';
import { isBare, type SentLabel } from './sent-label.ts';

export interface RoutedLabel {
  /** In the labels topic. */
  partition: number;
  offset: number;
  time: number;
  /** The earliest time of this label and those behind it; 0 if one has none. */
  order: number;
  id: string | number;
  given: SentLabel;
}

export interface LabelParcel extends Stored<'labelsHeader'> {
  items: RoutedLabel[];
}

/** Escaped, a character can take six bytes. */
const PARCEL_LENGTH = 2 ** 17;
const ROW_LENGTH = 30;

export class LabelPacker {
  readonly #bodies: LabelRow[][] = [[]];
  #length = 0;
  #time = 0;

  add({ partition, offset, time, order, id, given }: RoutedLabel): void {
    if (this.#length > PARCEL_LENGTH) [this.#bodies[this.#bodies.length], this.#length, this.#time] = [[], 0, 0];
    const isPlain = isBare(given);
    this.#bodies[this.#bodies.length - 1].push([
      partition,
      offset,
      time - this.#time,
      order - time,
      id,
      isPlain ? given.label : given,
    ]);
    this.#length += ROW_LENGTH + lengthOf(id) + (isPlain ? lengthOf(given.label) : JSON.stringify(given).length);
    this.#time = time;
  }

  pack({ progress, reached }: Stored<'labelsHeader'>): OutgoingRecord[] {
    return this.#bodies.map((rows, index, { length }) => {
      const header = encodeStored('labelsHeader', { progress: index === length - 1 ? progress : {}, reached });
      return { value: `${header}\n${JSON.stringify(rows)}` };
    });
  }
}

export function unpackLabels(record: KafkaRecord): LabelParcel {
  const [header, body] = String(record.value).split('\n');
  const { progress, reached } = decodeStored('labelsHeader', header, record);
  const rows = parseOrNull(body);
  if (!Array.isArray(rows) || !rows.every(isLabelRow)) throw unreadable(record, 'is damaged in its rows');
  let time = 0;
  const items = rows.map(([partition, offset, step, lag, id, label]) => {
    time += step;
    return { partition, offset, time, order: time + lag, id, given: typeof label === 'object' ? label : { label } };
  });
  return { progress, reached, items };
}

function lengthOf(value: unknown): number {
  return typeof value === 'string' ? value.length : 0;
}

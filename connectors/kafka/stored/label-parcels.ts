// Late labels on their way to a join task, many to a Kafka record: a header on one line, then a JSON array of rows.
import type { GivenLabel } from '../../../src/stream/join-types.ts';
import type { KafkaRecord, OutgoingRecord } from '../client/types.ts';
import { decodeStored, encodeStored, parseOrNull, unreadable } from './records.ts';
import { isLabelRow, type LabelRow, type Stored } from './schema.ts';

export interface RoutedLabel {
  /** In the labels topic. */
  partition: number;
  offset: number;
  time: number;
  /** The earliest time of this label and those behind it; 0 if one has none. */
  order: number;
  id: string | number;
  given: GivenLabel;
}

export interface LabelParcel extends Stored<'labelsHeader'> {
  items: RoutedLabel[];
}

const PARCEL_LENGTH = 2 ** 17;

export class LabelPacker {
  readonly #bodies: string[] = [];
  #rows = '';

  add({ partition, offset, time, order, id, given }: RoutedLabel): void {
    if (this.#rows.length > PARCEL_LENGTH) [this.#bodies[this.#bodies.length], this.#rows] = [this.#rows, ''];
    this.#rows += `,${JSON.stringify([partition, offset, time, order, id, given] satisfies LabelRow)}`;
  }

  pack({ progress, reached }: Stored<'labelsHeader'>): OutgoingRecord[] {
    return [...this.#bodies, this.#rows].map((rows, index, { length }) => {
      const header = encodeStored('labelsHeader', { progress: index === length - 1 ? progress : {}, reached });
      return { value: `${header}\n[${rows.slice(1)}]` };
    });
  }
}

export function unpackLabels(record: KafkaRecord): LabelParcel {
  const [header, body] = String(record.value).split('\n');
  const { progress, reached } = decodeStored('labelsHeader', header, record);
  const rows = parseOrNull(body);
  if (!Array.isArray(rows) || !rows.every(isLabelRow)) throw unreadable(record, 'is damaged in its rows');
  const items = rows.map(([partition, offset, time, order, id, given]) => ({
    partition,
    offset,
    time,
    order,
    id,
    given,
  }));
  return { progress, reached, items };
}

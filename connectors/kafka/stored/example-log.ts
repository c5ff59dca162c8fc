// The examples topic holds parcels, and among them the changes asked of the model, with any model that one brings.
import type { KafkaRecord, OutgoingRecord } from '../client/types.ts';
import { isBlobChunk } from './chunks.ts';
import { decodeStored, encodeStored } from './records.ts';
import type { Stored } from './schema.ts';

export type Change = Stored<'change'>;
export type Rollback = Extract<Change, { kind: 'rollback' }>;
export type Edit = Extract<Change, { kind: 'edit' }>;

export function packChange(change: Change): OutgoingRecord {
  return { value: encodeStored('change', change), headers: { change: '' } };
}

export function isChange({ headers }: KafkaRecord): boolean {
  return headers.change !== undefined;
}

export function unpackChange(record: KafkaRecord): Change {
  return decodeStored('change', record.value, record);
}

export function isParcel(record: KafkaRecord): boolean {
  return !isChange(record) && !isBlobChunk(record);
}

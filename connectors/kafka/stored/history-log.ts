// The history topic holds checkpoints, which have the trainer too, and after them the list of those that are kept.
import type { Connection } from '../client/connection.ts';
import { readTail } from '../client/read-tail.ts';
import type { Edge } from '../client/topics.ts';
import type { OutgoingRecord } from '../client/types.ts';
import { readBlob } from './chunks.ts';
import type { Checkpoint } from './model-schemas.ts';
import { decodeStored, encodeStored } from './records.ts';
import type { Stored } from './schema.ts';

export type History = Stored<'history'>;

export interface CheckpointContents extends Stored<'checkpointHeader'> {
  snapshot: Uint8Array;
}

const LIST_KEY = 'history';

export const NO_HISTORY: History = { checkpoints: [], changes: [] };

export function packHistory(history: History): OutgoingRecord {
  return { key: LIST_KEY, value: encodeStored('history', history) };
}

export async function readHistory(connection: Connection, topic: string, edge: Edge): Promise<History> {
  const { found } = await readTail(connection, { topic, partition: 0 }, edge, (records) =>
    records.findLast(({ key }) => String(key) === LIST_KEY),
  );
  return found ? decodeStored('history', found.value, found) : NO_HISTORY;
}

export function encodeCheckpoint({ snapshot, ...header }: CheckpointContents): Uint8Array {
  return Buffer.concat([Buffer.from(`${encodeStored('checkpointHeader', header)}\n`), snapshot]);
}

export async function readCheckpoint(
  connection: Connection,
  topic: string,
  { blob }: Checkpoint,
): Promise<CheckpointContents> {
  const bytes = await readBlob(connection, topic, blob);
  const end = bytes.indexOf('\n');
  const header = decodeStored('checkpointHeader', bytes.subarray(0, end), { topic, partition: 0, offset: blob.offset });
  return { ...header, snapshot: bytes.subarray(end + 1) };
}

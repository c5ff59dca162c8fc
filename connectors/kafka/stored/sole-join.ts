// What 0.1.0 kept of its join, which was one task: APP.join, and the events on their way to it in APP.pending. The tasks of
// today read both once, at their first start.
import type { Connection } from '../client/connection.ts';
import { readTail } from '../client/read-tail.ts';
import { Reader } from '../client/reader.ts';
import { countPartitions, offsetAt } from '../client/topics.ts';
import type { Entry } from './join-pages.ts';
import { decodeStored } from './records.ts';
import type { Stored } from './schema.ts';

type Topics = { soleJoin: string };

const TAB = 9;

export async function soleJoinCheckpoint(
  connection: Connection,
  { soleJoin: topic }: Topics,
): Promise<Stored<'soleJoinCheckpoint'> | undefined> {
  if ((await countPartitions(connection, topic)) === 0) return undefined;
  const { found } = await readTail(connection, { topic, partition: 0 }, 'end', (records) => records.at(-1));
  return found && decodeStored('soleJoinCheckpoint', found.value, found);
}

/** The entries with the wanted ids, in the order of their arrival. An entry's key was a number, used again and again. */
export async function soleJoinEntries(
  connection: Connection,
  { soleJoin: topic }: Topics,
  isWanted: (id: string) => boolean,
): Promise<[id: string, entry: Entry][]> {
  const place = { topic, partition: 0 };
  const reader = new Reader(connection, place, await offsetAt(connection, 'start', place));
  const entries = new Map<number, [string, Entry]>();
  for await (const records of reader.until(await offsetAt(connection, 'end', place))) {
    for (const record of records) {
      const [key, bytes] = [Number(String(record.key)), record.value];
      entries.delete(key);
      if (!Number.isInteger(key) || !bytes?.length) continue;
      const tab = bytes.indexOf(TAB);
      const { id, ...entry } = decodeStored('soleJoinEntry', bytes.subarray(0, tab), record);
      if (!isWanted(id)) continue;
      const rest = { partition: -1, offset: -1, text: bytes.toString('utf8', tab + 1) };
      entries.set(key, [id, 'event' in entry ? { ...entry, event: { ...entry.event, ...rest } } : entry]);
    }
  }
  return [...entries.values()].sort(([, a], [, b]) => a.sequence - b.sequence);
}

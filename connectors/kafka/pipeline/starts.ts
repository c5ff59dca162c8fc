// Where a new app begins to read. The offsets are fixed once and kept, so that every worker and every restart agree on
// them, and so that a partition which is added later is read from its beginning.
import { randomUUID } from 'node:crypto';
import type { Connection } from '../client/connection.ts';
import { produce } from '../client/produce.ts';
import { Reader } from '../client/reader.ts';
import { countPartitions, offsetAt, offsetsAt, partitionsOf } from '../client/topics.ts';
import { nameOf } from '../client/types.ts';
import { decodeStored, encodeStored } from '../stored/records.ts';
import type { Stored } from '../stored/schema.ts';
import { isoTime } from './history.ts';
import type { Settings } from './options.ts';

/** By `nameOf` an input's partition, the first offset to read. A partition that is left out is read from its beginning. */
export async function startingOffsets(connection: Connection, settings: Settings): Promise<Map<string, number>> {
  const { startFrom, own, log } = settings;
  // Asked first, since another worker writes the start before it writes any offset.
  const isNew = startFrom !== 'beginning' && (await hasReadNothing(connection, own.offsets));
  let start = await readStart(connection, own.start);
  if (!start && isNew) {
    const value = encodeStored('start', await findStart(connection, settings, startFrom));
    await produce(connection, [{ topic: own.start, partition: 0, records: [{ key: randomUUID(), value }] }]);
    start = await readStart(connection, own.start);
    log({ level: 'info', message: 'Fixed where this app starts', from: start && isoTime(start.from) });
  } else if (startFrom !== 'beginning') {
    log({ level: 'info', message: 'This app goes on from where it is; --start-from counts only for a new app' });
  }
  const entries = (start?.inputs ?? []).flatMap(([topic, offsets]) =>
    offsets.map((offset, partition): [string, number] => [nameOf({ topic, partition }), offset]),
  );
  return new Map(entries);
}

async function hasReadNothing(connection: Connection, topic: string): Promise<boolean> {
  return (await offsetsAt(connection, 'end', await partitionsOf(connection, topic))).every((end) => end === 0);
}

async function readStart(connection: Connection, topic: string): Promise<Stored<'start'> | undefined> {
  if ((await countPartitions(connection, topic)) === 0) return undefined;
  const place = { topic, partition: 0 };
  const reader = new Reader(connection, place, await offsetAt(connection, 'start', place));
  for await (const [first] of reader.until(await offsetAt(connection, 'end', place))) {
    if (first) return decodeStored('start', first.value, first);
  }
  return undefined;
}

async function findStart(
  connection: Connection,
  { events, labels }: Settings,
  from: 'end' | Date | number,
): Promise<Stored<'start'>> {
  const inputs: Stored<'start'>['inputs'] = [];
  for (const topic of labels === undefined ? [events] : [labels, events]) {
    const places = await partitionsOf(connection, topic);
    const ends = await offsetsAt(connection, 'committed', places);
    const offsets = from === 'end' ? ends : await offsetsAt(connection, Number(from), places);
    inputs.push([topic, offsets.map((offset, partition) => (offset < 0 ? ends[partition] : offset))]);
  }
  return { from: from === 'end' ? Date.now() : Number(from), inputs };
}

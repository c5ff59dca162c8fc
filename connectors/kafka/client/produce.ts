import type { Connection } from './connection.ts';
import { byTopic, nameOf, type OutgoingRecord, type Write } from './types.ts';
import type { ProducerIdentity } from './wire.ts';

/** Half of Kafka's default limit. Larger batches are no faster. */
export const BATCH_BYTES: number = 2 ** 19;
const BATCH_OVERHEAD = 64;
const RECORD_OVERHEAD = 24;
const SEQUENCE_LIMIT = 2 ** 31;

export interface ProduceOptions {
  /** The size limit of each topic that has one below `BATCH_BYTES`. */
  maxBytes?: ReadonlyMap<string, number>;
  /** For a transaction: who writes, and the next sequence number for each partition, which is kept up to date. */
  producer?: { identity: ProducerIdentity; sequences: Map<string, number> };
}

/** An upper bound on the bytes of a batch that holds just this record. */
export function sizeAlone(record: OutgoingRecord): number {
  return BATCH_OVERHEAD + sizeOf(record);
}

/** Writes to any number of partitions, each listed once, and resolves when all in-sync replicas have the records. */
export async function produce(connection: Connection, writes: Write[], options: ProduceOptions = {}): Promise<void> {
  const { maxBytes, producer } = options;
  const queues = writes.map(({ topic, partition, records }) => {
    const limit = Math.min(BATCH_BYTES, maxBytes?.get(topic) ?? BATCH_BYTES);
    return splitBySize(records, limit).map((messages) => {
      const firstSequence = producer?.sequences.get(nameOf({ topic, partition })) ?? 0;
      producer?.sequences.set(nameOf({ topic, partition }), (firstSequence + messages.length) % SEQUENCE_LIMIT);
      return { topic, partition, firstSequence, messages };
    });
  });
  // One batch for each partition at a time keeps the order. A repeat has the same sequence numbers, so Kafka drops it.
  for (let round = 0; ; round++) {
    const batches = queues.flatMap((queue) => queue[round] ?? []);
    if (batches.length === 0) return;
    await connection.request(`write to ${[...new Set(batches.map(({ topic }) => topic))].join(', ')}`, async () => {
      const sends = [...(await connection.byLeader(batches))].map(([leader, led]) =>
        leader.produce({ ...producer?.identity, topicData: byTopic(led, (batch) => batch) }),
      );
      await Promise.allSettled(sends);
      await Promise.all(sends);
    });
  }
}

function splitBySize(records: OutgoingRecord[], limit: number): OutgoingRecord[][] {
  const batches: OutgoingRecord[][] = [];
  let room = 0;
  for (const record of records) {
    const size = sizeOf(record);
    if (size > room) {
      batches.push([]);
      room = limit - BATCH_OVERHEAD;
    }
    batches[batches.length - 1].push(record);
    room -= size;
  }
  return batches;
}

function sizeOf({ key, value, headers }: OutgoingRecord): number {
  let size = RECORD_OVERHEAD + Buffer.byteLength(key ?? '') + Buffer.byteLength(value ?? '');
  for (const name in headers) {
    for (const item of [headers[name]].flat()) size += 10 + Buffer.byteLength(name) + Buffer.byteLength(item ?? '');
  }
  return size;
}

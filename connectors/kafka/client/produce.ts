import type { Connection } from './connection.ts';
import { BATCH_HEADER_BYTES, encodeBatch, recordBytes } from './record-batch.ts';
import { byTopic, nameOf, type OutgoingRecord, type TopicPartition, type Write } from './types.ts';
import { type Broker, Encoder, type ProducerIdentity, produceResponse } from './wire.ts';

/** Half of Kafka's default limit. Larger batches are no faster. */
const BATCH_BYTES = 2 ** 19;
const SEQUENCE_LIMIT = 2 ** 31;
const ALL_REPLICAS = -1;
/** Under kafkajs's own 30 s, so that a slow replica gives an answer, which is safe to repeat, and not a silence. */
const REPLICATION_TIMEOUT_MS = 20_000;

export interface ProduceOptions {
  /** The size limit of each topic that has one below `BATCH_BYTES`. */
  maxBytes?: ReadonlyMap<string, number>;
  /** For a transaction: who writes, and the next sequence number for each partition, which is kept up to date. */
  producer?: { identity: ProducerIdentity; sequences: Map<string, number> };
}

interface Batch extends TopicPartition {
  bytes: Buffer;
}

/** An upper bound on the bytes of a batch that holds just this record. */
export function sizeAlone(record: OutgoingRecord): number {
  return BATCH_HEADER_BYTES + recordBytes(record);
}

/** Writes to any number of partitions, each listed once, and resolves when all in-sync replicas have the records. */
export async function produce(connection: Connection, writes: Write[], options: ProduceOptions = {}): Promise<void> {
  const queues = writes.map((write) => batchesOf(write, options));
  const transactionalId = options.producer?.identity.transactionalId ?? null;
  // One batch for each partition at a time keeps the order. A repeat has the same sequence numbers, so Kafka drops it.
  for (let round = 0; ; round++) {
    const batches = queues.flatMap((queue) => queue[round] ?? []);
    if (batches.length === 0) return;
    await connection.request(`write to ${[...new Set(batches.map(({ topic }) => topic))].join(', ')}`, async () => {
      const sends = [...(await connection.byLeader(batches))].map(([leader, led]) =>
        send(leader, transactionalId, led),
      );
      await Promise.allSettled(sends);
      await Promise.all(sends);
    });
  }
}

function batchesOf({ topic, partition, records }: Write, { maxBytes, producer }: ProduceOptions): Batch[] {
  const limit = Math.min(BATCH_BYTES, maxBytes?.get(topic) ?? BATCH_BYTES);
  const name = nameOf({ topic, partition });
  const batches: Batch[] = [];
  for (let start = 0, end = 0; start < records.length; start = end) {
    let size = sizeAlone(records[end++]);
    for (; end < records.length; end++) {
      const grown = size + recordBytes(records[end]);
      if (grown > limit) break;
      size = grown;
    }
    const firstSequence = producer?.sequences.get(name) ?? 0;
    producer?.sequences.set(name, (firstSequence + end - start) % SEQUENCE_LIMIT);
    const author = producer && { ...producer.identity, firstSequence };
    batches.push({ topic, partition, bytes: encodeBatch(records.slice(start, end), size, author) });
  }
  return batches;
}

function send(leader: Broker, transactionalId: string | null, batches: Batch[]): Promise<unknown> {
  const topics = byTopic(batches, (batch) => batch);
  const body = new Encoder(batches.reduce((size, { bytes }) => size + bytes.length, 511));
  body
    .writeString(transactionalId)
    .writeInt16(ALL_REPLICAS)
    .writeInt32(REPLICATION_TIMEOUT_MS)
    .writeInt32(topics.length);
  for (const { topic, partitions } of topics) {
    body.writeString(topic).writeInt32(partitions.length);
    for (const { partition, bytes } of partitions) body.writeInt32(partition).writeBytes(bytes);
  }
  const request = { apiKey: 0, apiVersion: 7, apiName: 'Produce', encode: () => body };
  return leader.connectionPool.send({ request, response: produceResponse });
}

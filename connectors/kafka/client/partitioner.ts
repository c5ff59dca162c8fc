import { type PartitionMetadata, Partitioners } from 'kafkajs';
import type { OutgoingRecord, Write } from './types.ts';

/** Spreads records over a topic as Java's producer does: by the murmur2 hash of the key, or in turn without one. */
export function partitioner(topic: string, partitions: number): (records: OutgoingRecord[]) => Write[] {
  const choose = Partitioners.DefaultPartitioner();
  const partitionMetadata = Array.from(
    { length: partitions },
    (_, partitionId) => ({ partitionId, leader: 0 }) as PartitionMetadata,
  );
  return (records) => {
    const writes: Write[] = partitionMetadata.map(({ partitionId }) => ({
      topic,
      partition: partitionId,
      records: [],
    }));
    for (const message of records) writes[choose({ topic, partitionMetadata, message })].records.push(message);
    return writes;
  };
}

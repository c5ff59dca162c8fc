import { type Broker, createErrorFromCode, Decoder, fetchRequest, READ_COMMITTED } from './wire.ts';
import type { Position } from './types.ts';

export interface Fetched {
  lastStableOffset: number;
  aborted: { producerId: bigint; firstOffset: number }[];
  /** Record batches, of which the last may be cut short. */
  batches: Buffer;
}

/** Undefined when a broker that is enforcing a quota answers with no partitions. */
export async function fetchBatches(
  leader: Broker,
  { topic, partition, offset }: Position,
  maxBytes: number,
  maxWaitTime: number,
): Promise<Fetched | undefined> {
  const topics = [{ topic, partitions: [{ partition, fetchOffset: offset, maxBytes }] }];
  const request = fetchRequest({
    replicaId: -1,
    isolationLevel: READ_COMMITTED,
    minBytes: 1,
    maxBytes,
    maxWaitTime,
    topics,
  });
  const response = { decode, parse: ({ fetched }: { fetched?: Fetched }) => fetched };
  return (await leader.connectionPool.send({ request, response })) as Fetched | undefined;
}

/** Fetch response 11, for one partition. */
function decode(bytes: Buffer): { clientSideThrottleTime: number; fetched?: Fetched } {
  const decoder = new Decoder(bytes);
  const clientSideThrottleTime = decoder.readInt32();
  failOn(decoder.readInt16());
  decoder.readInt32(); // session
  if (decoder.readInt32() < 1) return { clientSideThrottleTime };
  decoder.readString(); // topic
  if (decoder.readInt32() < 1) return { clientSideThrottleTime };
  decoder.readInt32(); // partition
  failOn(decoder.readInt16());
  decoder.readInt64(); // high watermark
  const lastStableOffset = Number(decoder.readInt64().toString());
  decoder.readInt64(); // log start
  const aborted = Array.from({ length: Math.max(0, decoder.readInt32()) }, () => ({
    producerId: BigInt(decoder.readInt64().toString()),
    firstOffset: Number(decoder.readInt64().toString()),
  }));
  decoder.readInt32(); // preferred replica
  return {
    clientSideThrottleTime,
    fetched: { lastStableOffset, aborted, batches: decoder.readBytes() ?? Buffer.alloc(0) },
  };
}

function failOn(errorCode: number): void {
  if (errorCode !== 0) throw createErrorFromCode(errorCode);
}

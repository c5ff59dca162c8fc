// DescribeTransactions (KIP-664), which came after kafkajs's last release.
import { type Broker, createErrorFromCode, Decoder, Encoder } from './wire.ts';

export interface LastTransaction {
  /** Such as `Ongoing`, `PrepareCommit`, `CompleteCommit` or `CompleteAbort`. */
  state: string;
  producerId: string;
  producerEpoch: number;
}

const API_KEY = 65;
const ID_NOT_FOUND = 105;
const NO_TAGS = 0;
/** A compact array's length is written plus one. */
const ONE_ITEM = 2;

/** Null for an id that is new, and on a broker older than Kafka 3.0. */
export async function describeLastTransaction(
  coordinator: Broker,
  transactionalId: string,
): Promise<LastTransaction | null> {
  if (!coordinator.versions[API_KEY]) return null;
  const body = new Encoder(511)
    .writeUVarInt(NO_TAGS)
    .writeUVarInt(ONE_ITEM)
    .writeUVarIntString(transactionalId)
    .writeUVarInt(NO_TAGS);
  const request = { apiKey: API_KEY, apiVersion: 0, apiName: 'DescribeTransactions', encode: () => body };
  const response = { decode: (bytes: Buffer) => bytes, parse };
  return (await coordinator.connectionPool.send({ request, response })) as LastTransaction | null;
}

function parse(bytes: Buffer): LastTransaction | null {
  const decoder = new Decoder(bytes);
  decoder.readTaggedFields();
  decoder.readInt32(); // throttle time
  decoder.readUVarInt(); // one item
  const errorCode = decoder.readInt16();
  if (errorCode === ID_NOT_FOUND) return null;
  if (errorCode !== 0) throw createErrorFromCode(errorCode);
  decoder.readUVarIntString(); // the id
  const state = decoder.readUVarIntString();
  decoder.readInt32(); // timeout
  decoder.readInt64(); // start time
  return { state, producerId: decoder.readInt64().toString(), producerEpoch: decoder.readInt16() };
}

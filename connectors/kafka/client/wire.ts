// The parts of kafkajs 2.2.4 that its own declarations leave out or get wrong.
import { createRequire } from 'node:module';
import type { Broker as DeclaredBroker, Cluster as DeclaredCluster } from 'kafkajs';

export interface ProducerIdentity {
  transactionalId: string;
  producerId: string;
  producerEpoch: number;
}

export interface JoinedGroup {
  generationId: number;
  leaderId: string;
  memberId: string;
  members: { memberId: string; memberMetadata: Buffer }[];
}

export interface Encoder {
  writeInt16(value: number): Encoder;
  writeInt32(value: number): Encoder;
  writeString(value: string | null): Encoder;
  writeBytes(value: Buffer): Encoder;
  writeUVarInt(value: number): Encoder;
  writeUVarIntString(value: string): Encoder;
}

export interface Decoder {
  readInt16(): number;
  readInt32(): number;
  readInt64(): { toString(): string };
  readString(): string;
  readBytes(): Buffer | null;
  readUVarInt(): number;
  readUVarIntString(): string;
  readTaggedFields(): unknown;
}

export interface RequestQueue {
  pending: unknown[];
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

export interface Broker extends Pick<DeclaredBroker, 'metadata' | 'offsetCommit' | 'offsetFetch'> {
  /** By API key, for the requests that the broker knows. */
  versions: Record<number, object | undefined>;
  connectionPool: { send(exchange: { request: object; response: object }): Promise<unknown> };
  listOffsets(request: object): Promise<{
    responses: { topic: string; partitions: { partition: number; offset: string }[] }[];
  }>;
  findGroupCoordinator(request: object): Promise<{ coordinator: { nodeId: number } }>;
  initProducerId(request: object): Promise<Omit<ProducerIdentity, 'transactionalId'>>;
  addPartitionsToTxn(request: object): Promise<unknown>;
  endTxn(request: object): Promise<unknown>;
  joinGroup(request: object): Promise<JoinedGroup>;
  syncGroup(request: object): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: object): Promise<unknown>;
  leaveGroup(request: object): Promise<unknown>;
  createTopics(request: object): Promise<unknown>;
  createPartitions(request: object): Promise<unknown>;
  describeConfigs(request: object): Promise<{
    resources: { configEntries: { configName: string; configValue: string }[] }[];
  }>;
}

export interface Cluster extends Omit<DeclaredCluster, 'findBroker' | 'findControllerBroker'> {
  findBroker(node: { nodeId: number }): Promise<Broker>;
  findControllerBroker(): Promise<Broker>;
  connectionPoolBuilder: { build(destination?: object): Promise<{ pool: { requestQueue: RequestQueue }[] }> };
}

export const READ_UNCOMMITTED = 0;
export const READ_COMMITTED = 1;

const require = createRequire(import.meta.url);
export const Encoder: new (size: number) => Encoder = require('kafkajs/src/protocol/encoder');
export const Decoder: new (bytes: Buffer) => Decoder = require('kafkajs/src/protocol/decoder');
export const createErrorFromCode: (code: number) => Error = require('kafkajs/src/protocol/error').createErrorFromCode;
export const produceResponse: object = require('kafkajs/src/protocol/requests/produce/v7/response');
export const fetchRequest: (fields: object) => object = require('kafkajs/src/protocol/requests/fetch/v11/request');

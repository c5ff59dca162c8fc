// The parts of kafkajs 2.2.4 that its own declarations leave out or get wrong.
import type { Socket } from 'node:net';
import type { Broker as DeclaredBroker } from 'kafkajs';
import UntypedBroker from 'kafkajs/src/broker/index.js';
import loggers from 'kafkajs/src/loggers/index.js';
import UntypedPool from 'kafkajs/src/network/connectionPool.js';
import UntypedEncoder from 'kafkajs/src/protocol/encoder.js';
import errors from 'kafkajs/src/protocol/error.js';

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
  readonly buffer: Buffer;
  writeInt8(value: number): Encoder;
  writeInt16(value: number): Encoder;
  writeInt32(value: number): Encoder;
  writeInt64(value: number): Encoder;
  writeString(value: string | null): Encoder;
  writeUVarInt(value: number): Encoder;
  writeUVarIntString(value: string | null): Encoder;
}

export interface RequestQueue {
  pending: unknown[];
  push(request: { entry: object; expectResponse: boolean; sendRequest: () => void }): void;
  maybeThrottle: (this: RequestQueue, milliseconds: number) => void;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

/** One socket to a broker. */
export interface Line {
  clientId: string;
  socket: Socket;
  requestQueue: RequestQueue;
  /** Does nothing if there is no need. */
  authenticate(): Promise<void>;
  failIfNotConnected(): void;
  nextCorrelationId(): number;
}

export interface ConnectionPool {
  pool: Line[];
  getConnectionByRequest(exchange: { request: { apiKey: number } }): Promise<Line>;
}

export interface Broker extends Pick<DeclaredBroker, 'connect' | 'isConnected' | 'offsetCommit'> {
  /** By API key, for the requests that the broker knows. Null until it has connected. */
  versions: Record<number, { minVersion: number; maxVersion: number } | undefined>;
  connectionPool: ConnectionPool;
  offsetFetch(request: object): Promise<{ responses: { partitions: { offset: string; metadata: string | null }[] }[] }>;
  listOffsets(request: object): Promise<{
    responses: { topic: string; partitions: { partition: number; offset: string }[] }[];
  }>;
  findGroupCoordinator(request: object): Promise<{ coordinator: { host: string; port: number } }>;
  initProducerId(request: object): Promise<Omit<ProducerIdentity, 'transactionalId'>>;
  addPartitionsToTxn(request: object): Promise<unknown>;
  endTxn(request: object): Promise<unknown>;
  joinGroup(request: object): Promise<JoinedGroup>;
  syncGroup(request: object): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: object): Promise<unknown>;
  leaveGroup(request: object): Promise<unknown>;
  describeConfigs(request: object): Promise<{
    resources: { configEntries: { configName: string; configValue: string }[] }[];
  }>;
}

export const READ_UNCOMMITTED = 0;
export const READ_COMMITTED = 1;

export const Encoder: new () => Encoder = UntypedEncoder;
export const Broker: new (options: object) => Broker = UntypedBroker;
export const ConnectionPool: new (options: object) => ConnectionPool = UntypedPool;
export const createErrorFromCode: (code: number) => Error = errors.createErrorFromCode;
export const silentLogger: object = loggers.createLogger({
  level: 0,
  logCreator: () => () => {},
});

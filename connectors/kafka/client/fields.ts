// The fields of requests that kafkajs lacks, or whose answers it cuts short. In a request's "flexible" versions lengths
// are varints, counted from one, and each structure ends in a list of tagged fields.
import { type Broker, Encoder } from './wire.ts';

export interface Api {
  key: number;
  name: string;
  version: number;
  isFlexible?: boolean;
}

export function supports(broker: Broker, { key, version }: Api): boolean {
  const range = broker.versions[key];
  return range !== undefined && range.minVersion <= version && version <= range.maxVersion;
}

/** It goes into kafkajs's queue directly, since its own `send` would copy a large request three times. */
export async function exchange<T>(
  broker: Broker,
  { key: apiKey, name: apiName, version: apiVersion, isFlexible = false }: Api,
  write: (body: FieldWriter) => void,
  read: (answer: FieldReader) => T,
): Promise<T> {
  const line = await broker.connectionPool.getConnectionByRequest({ request: { apiKey } });
  await line.authenticate();
  const correlationId = line.nextCorrelationId();
  const request = new FieldWriter(isFlexible).int16(apiKey).int16(apiVersion).int32(correlationId);
  request.encoder.writeString(line.clientId);
  write(request.tags());
  const sendRequest = (): void => {
    line.socket.cork();
    for (const part of request.framed()) line.socket.write(part);
    line.socket.uncork();
  };
  const { payload } = await new Promise<{ payload: Buffer }>((resolve, reject) => {
    line.failIfNotConnected();
    const entry = { apiKey, apiName, apiVersion, correlationId, resolve, reject };
    line.requestQueue.push({ entry, expectResponse: true, sendRequest });
  });
  const answer = new FieldReader(payload, isFlexible);
  answer.tags();
  const value = read(answer);
  line.requestQueue.maybeThrottle(answer.throttledMs);
  return value;
}

export class FieldWriter {
  encoder: Encoder = new Encoder();
  readonly #parts: Buffer[] = [];
  readonly #isFlexible: boolean;

  constructor(isFlexible: boolean) {
    this.#isFlexible = isFlexible;
  }

  /** All that has been written, after its length. */
  framed(): Buffer[] {
    const parts = [...this.#parts, this.encoder.buffer];
    const length = Buffer.allocUnsafe(4);
    length.writeInt32BE(parts.reduce((sum, part) => sum + part.length, 0));
    return [length, ...parts];
  }

  int8(value: number): this {
    this.encoder.writeInt8(value);
    return this;
  }

  int16(value: number): this {
    this.encoder.writeInt16(value);
    return this;
  }

  int32(value: number): this {
    this.encoder.writeInt32(value);
    return this;
  }

  int64(value: number): this {
    this.encoder.writeInt64(value);
    return this;
  }

  /** As it is, with no length and no copy. */
  raw(bytes: Buffer): this {
    this.#parts.push(this.encoder.buffer, bytes);
    this.encoder = new Encoder();
    return this;
  }

  string(value: string | null): this {
    if (this.#isFlexible) this.encoder.writeUVarIntString(value);
    else this.encoder.writeString(value);
    return this;
  }

  structures<T>(items: readonly T[], write: (item: T) => void): this {
    if (this.#isFlexible) this.encoder.writeUVarInt(items.length + 1);
    else this.int32(items.length);
    for (const item of items) {
      write(item);
      this.tags();
    }
    return this;
  }

  tags(): this {
    return this.#isFlexible ? this.int8(0) : this;
  }
}

export class FieldReader {
  throttledMs = 0;
  readonly #bytes: Buffer;
  readonly #isFlexible: boolean;
  #at = 0;

  constructor(bytes: Buffer, isFlexible: boolean) {
    this.#bytes = bytes;
    this.#isFlexible = isFlexible;
  }

  throttleTime(): void {
    this.throttledMs = this.int32();
  }

  int16(): number {
    return this.raw(2).readInt16BE();
  }

  int32(): number {
    return this.raw(4).readInt32BE();
  }

  int64(): bigint {
    return this.raw(8).readBigInt64BE();
  }

  raw(length: number): Buffer {
    return this.#bytes.subarray(this.#at, (this.#at += Math.max(0, length)));
  }

  /** Null comes as empty, as it does for bytes and lists. */
  string(): string {
    return this.raw(this.#isFlexible ? this.#varint() - 1 : this.int16()).toString();
  }

  bytes(): Buffer {
    return this.raw(this.#length());
  }

  int32s(): number[] {
    return Array.from({ length: this.#length() }, () => this.int32());
  }

  structures<T>(read: () => T): T[] {
    return Array.from({ length: this.#length() }, () => {
      const item = read();
      this.tags();
      return item;
    });
  }

  tags(): void {
    for (let count = this.#isFlexible ? this.#varint() : 0; count > 0; count--) {
      this.#varint();
      this.raw(this.#varint());
    }
  }

  #length(): number {
    return Math.max(0, this.#isFlexible ? this.#varint() - 1 : this.int32());
  }

  #varint(): number {
    const byte = this.raw(1).readUInt8();
    return byte < 0x80 ? byte : (byte & 0x7f) + 0x80 * this.#varint();
  }
}

import type { Connection } from './connection.ts';
import { refusal } from './faults.ts';
import { exchange, supports } from './fields.ts';
import { BATCH_HEADER_BYTES, encodeBatch, recordBytes } from './record-batch.ts';
import { byTopic, nameOf, type OutgoingRecord, type TopicPartition, type Write } from './types.ts';
import type { Broker, ProducerIdentity } from './wire.ts';

/** Half of Kafka's default limit. Larger batches are no faster. */
const BATCH_BYTES = 2 ** 19;
/** A request takes no further batch once it has this much, however many partitions wait. */
const REQUEST_BYTES = 2 ** 20;
const SEQUENCE_LIMIT = 2 ** 31;
const ALL_REPLICAS = -1;
/** Under the client's own 30 s, so that a slow replica gives an answer, which is safe to repeat, and not a silence. */
const REPLICATION_TIMEOUT_MS = 20_000;
const WITH_REASONS = { key: 0, name: 'Produce', version: 8 };
const WITHOUT_REASONS = { ...WITH_REASONS, version: 7 };
/** No error, and DUPLICATE_SEQUENCE_NUMBER. */
const WRITTEN = [0, 46];
/** MESSAGE_TOO_LARGE and RECORD_LIST_TOO_LARGE. */
const TOO_LARGE = [10, 18];

export interface ProduceOptions {
  /** The size limits of topics, where known. A limit is lowered when Kafka refuses a batch for its size. */
  maxBytes?: Map<string, number>;
  /** For a transaction: who writes, and the next sequence number for each partition, which is kept up to date. */
  producer?: { identity: ProducerIdentity; sequences: Map<string, number> };
}

/** An upper bound on the bytes of a batch that holds just this record. */
export function sizeAlone(record: OutgoingRecord): number {
  return BATCH_HEADER_BYTES + recordBytes(record);
}

/** For each write, an offset at or before its last record; 0 if the broker named none. */
export type Written = Map<Write, number>;

/** Writes to any number of partitions, each listed once, and resolves when all in-sync replicas have the records. */
export async function produce(connection: Connection, writes: Write[], options: ProduceOptions = {}): Promise<Written> {
  const { maxBytes = new Map(), producer } = options;
  const queues = writes.map((write) => new BatchQueue(write, maxBytes, producer));
  const unsent = (): BatchQueue[] => queues.filter(({ isEmpty }) => !isEmpty);
  while (unsent().length > 0) {
    await connection.request(`write to ${[...new Set(unsent().map(({ topic }) => topic))].join(', ')}`, async () => {
      const sends = [...(await connection.byLeader(unsent()))].map(([leader, led]) =>
        send(leader, producer?.identity.transactionalId ?? null, led),
      );
      await Promise.allSettled(sends);
      await Promise.all(sends);
    });
  }
  return new Map(writes.map((write, index) => [write, queues[index].lastBatchAt]));
}

/** One partition's records. One batch at a time keeps their order. */
class BatchQueue implements TopicPartition {
  readonly topic: string;
  readonly partition: number;
  lastBatchAt = 0;
  readonly #records: OutgoingRecord[];
  readonly #maxBytes: Map<string, number>;
  readonly #producer: ProduceOptions['producer'];
  #written = 0;
  /** Kept until it is answered for: a repeat must have the same sequence numbers for Kafka to drop it. */
  #head: { count: number; bytes: Buffer } | undefined;

  constructor(
    { topic, partition, records }: Write,
    maxBytes: Map<string, number>,
    producer: ProduceOptions['producer'],
  ) {
    this.topic = topic;
    this.partition = partition;
    this.#records = records;
    this.#maxBytes = maxBytes;
    this.#producer = producer;
  }

  get isEmpty(): boolean {
    return this.#written === this.#records.length;
  }

  get head(): { count: number; bytes: Buffer } {
    return (this.#head ??= this.#encodeHead());
  }

  /** Gives the error, if the batch is neither written nor can be split. */
  settle(errorCode: number, offset: number, reason: string): Error | undefined {
    const { count, bytes } = this.head;
    if (WRITTEN.includes(errorCode)) {
      this.#producer?.sequences.set(nameOf(this), (this.#sequence + count) % SEQUENCE_LIMIT);
      this.#written += count;
      this.lastBatchAt = Math.max(this.lastBatchAt, offset);
    } else if (TOO_LARGE.includes(errorCode) && count > 1) {
      this.#maxBytes.set(this.topic, bytes.length / 2);
    } else {
      return refusal(errorCode, reason ? `${nameOf(this)}: ${reason}` : nameOf(this));
    }
    this.#head = undefined;
    return undefined;
  }

  get #sequence(): number {
    return this.#producer?.sequences.get(nameOf(this)) ?? 0;
  }

  #encodeHead(): { count: number; bytes: Buffer } {
    const [records, start] = [this.#records, this.#written];
    const limit = Math.min(BATCH_BYTES, this.#maxBytes.get(this.topic) ?? BATCH_BYTES);
    let [end, size] = [start + 1, sizeAlone(records[start])];
    for (; end < records.length; end++) {
      const grown = size + recordBytes(records[end]);
      if (grown > limit) break;
      size = grown;
    }
    const author = this.#producer && { ...this.#producer.identity, firstSequence: this.#sequence };
    return { count: end - start, bytes: encodeBatch(records.slice(start, end), size, author) };
  }
}

async function send(leader: Broker, transactionalId: string | null, waiting: BatchQueue[]): Promise<void> {
  const queues = new Map<string, BatchQueue>();
  let bytes = 0;
  for (let index = 0; index < waiting.length && bytes < REQUEST_BYTES; index++) {
    queues.set(nameOf(waiting[index]), waiting[index]);
    bytes += waiting[index].head.bytes.length;
  }
  const hasReasons = supports(leader, WITH_REASONS);
  const errors = await exchange(
    leader,
    hasReasons ? WITH_REASONS : WITHOUT_REASONS,
    (body) => {
      body.string(transactionalId).int16(ALL_REPLICAS).int32(REPLICATION_TIMEOUT_MS);
      const topics = byTopic([...queues.values()], (queue) => queue);
      body.structures(topics, ({ topic, partitions }) => {
        body.string(topic);
        body.structures(partitions, ({ partition, head }) =>
          body.int32(partition).int32(head.bytes.length).raw(head.bytes),
        );
      });
    },
    (answer) => {
      const topics = answer.structures(() => {
        const topic = answer.string();
        return answer.structures(() => {
          const [partition, errorCode, offset] = [answer.int32(), answer.int16(), Number(answer.int64())];
          answer.raw(16); // append time and log start
          const byRecord = hasReasons ? answer.structures(() => ({ index: answer.int32(), why: answer.string() })) : [];
          const reason = hasReasons ? answer.string() : '';
          return queues.get(nameOf({ topic, partition }))?.settle(errorCode, offset, byRecord[0]?.why || reason);
        });
      });
      answer.throttleTime();
      return topics.flat();
    },
  );
  for (const error of errors) if (error) throw error;
}

import { BrokerError, SetupError } from '../errors.ts';
import { committedRecords } from './committed.ts';
import type { Connection } from './connection.ts';
import { errorType } from './faults.ts';
import { describeTopic, offsetAt } from './topics.ts';
import { type KafkaRecord, nameOf, type TopicPartition } from './types.ts';
import { type FetchedPartition, READ_COMMITTED } from './wire.ts';

const FETCH_BYTES = 2 ** 20;
/** Short, because a task notices that it should stop only between fetches. */
const POLL_MS = 250;
const BLOCKED_AFTER_MS = 30_000;

export interface ReaderOptions {
  fetchBytes?: number;
  /** Given, the reader skips records that retention has deleted and calls this. Otherwise that is a SetupError. */
  onLost?: (from: number, to: number) => void;
}

/** Reads the committed records of one partition, in order. It holds at most one fetch. */
export class Reader {
  readonly place: TopicPartition;
  readonly #connection: Connection;
  readonly #options: ReaderOptions;
  #records: KafkaRecord[] = [];
  #taken = 0;
  #fetchOffset: number;
  #end: number;
  #compacted: boolean | undefined;

  constructor(connection: Connection, { topic, partition }: TopicPartition, from: number, options: ReaderOptions = {}) {
    this.place = { topic, partition };
    this.#connection = connection;
    this.#options = options;
    this.#fetchOffset = from;
    this.#end = from;
  }

  /** Where a new reader would carry on: everything before it has been taken, or is no record. */
  get position(): number {
    return this.peek()?.offset ?? this.#fetchOffset;
  }

  /** The end of the partition's committed records at the last fetch. */
  get end(): number {
    return this.#end;
  }

  peek(): KafkaRecord | undefined {
    return this.#records[this.#taken];
  }

  /** Removes up to `limit` of the records in hand. */
  take(limit: number = Number.POSITIVE_INFINITY): KafkaRecord[] {
    const records = this.#records.slice(this.#taken, this.#taken + limit);
    this.#taken += records.length;
    if (this.#taken === this.#records.length) [this.#records, this.#taken] = [[], 0];
    return records;
  }

  /** Fetches if no record is in hand, waiting up to `wait` milliseconds for one. */
  async fill(wait: number = POLL_MS): Promise<void> {
    if (this.peek() !== undefined) return;
    const from = this.#fetchOffset;
    const fetched = await this.#fetch(wait);
    if (fetched === undefined) return;
    this.#end = Number(fetched.lastStableOffset);
    const lastBatch = fetched.messages.at(-1)?.batchContext;
    if (lastBatch) this.#fetchOffset = Math.max(from, Number(lastBatch.firstOffset) + lastBatch.lastOffsetDelta + 1);
    // Compaction leaves empty batches, which kafkajs does not report. Elsewhere an empty answer only means "not yet".
    else if (from < this.#end && (await this.#isCompacted())) this.#fetchOffset++;

    const { topic, partition } = this.place;
    for (const { offset, timestamp, key, value, headers } of committedRecords(fetched)) {
      const record = { topic, partition, offset: Number(offset), timestamp: Number(timestamp), key, value, headers };
      if (record.offset >= from) this.#records.push(record as KafkaRecord);
    }
  }

  /** The records up to `end`, a fetch at a time. The last fetch may run past it. */
  async *until(end: number): AsyncGenerator<KafkaRecord[]> {
    for (let movedAt = performance.now(); this.position < end; ) {
      const from = this.position;
      await this.fill();
      if (this.#fetchOffset > from) movedAt = performance.now();
      if (performance.now() - movedAt > BLOCKED_AFTER_MS) {
        throw new BrokerError(
          `${nameOf(this.place)} is blocked at offset ${from} by a transaction that Kafka has left open. ` +
            'Look for it with kafka-transactions.sh find-hanging.',
        );
      }
      yield this.take();
    }
  }

  async #fetch(maxWaitTime: number): Promise<FetchedPartition | undefined> {
    const { topic, partition } = this.place;
    const maxBytes = this.#options.fetchBytes ?? FETCH_BYTES;
    const topics = [{ topic, partitions: [{ partition, fetchOffset: this.#fetchOffset, maxBytes }] }];
    try {
      const { responses } = await this.#connection.request(`read ${nameOf(this.place)}`, async () => {
        const leader = await this.#connection.leader(this.place);
        return leader.fetch({ isolationLevel: READ_COMMITTED, maxWaitTime, topics });
      });
      // A broker that is enforcing a quota answers with no partitions.
      return responses[0]?.partitions[0];
    } catch (error) {
      if (errorType(error) !== 'OFFSET_OUT_OF_RANGE') throw error;
      await this.#handleGap();
      return undefined;
    }
  }

  async #handleGap(): Promise<void> {
    const [name, wanted] = [nameOf(this.place), this.#fetchOffset];
    const start = await offsetAt(this.#connection, 'start', this.place);
    const end = await offsetAt(this.#connection, 'end', this.place);
    if (wanted > end) {
      throw new SetupError(`${name} ends at offset ${end}, but was read up to ${wanted}. Was the topic made anew?`);
    }
    if (wanted >= start) throw new BrokerError(`${name} refused offset ${wanted}`);
    if (!this.#options.onLost) {
      throw new SetupError(
        `Offsets ${wanted} to ${start - 1} of ${name} were deleted before they were read. ` +
          'To go on without them, use --skip-lost (skipLost in code).',
      );
    }
    this.#options.onLost(wanted, start);
    this.#fetchOffset = start;
  }

  async #isCompacted(): Promise<boolean> {
    this.#compacted ??= (await describeTopic(this.#connection, this.place.topic)).cleanupPolicy.includes('compact');
    return this.#compacted;
  }
}

// Kafka's topics and transactions in memory.
import { BrokerError } from '../../../connectors/kafka/errors.ts';
import { EPOCH } from './time.ts';

export const refusal = (type) => Object.assign(new BrokerError(type), { type });
const bytesOf = (field) => (field == null ? null : Buffer.from(field));

export class Partition {
  /** By offset. A marker, and a record that compaction has removed, have no `record`. */
  entries = [];
  /** Each is called once, when there may be more to read. */
  readers = new Set();
  #stable = 0;

  constructor(place) {
    this.place = place;
  }

  /** The offset of the first transaction that is still open. */
  get stable() {
    while (this.#stable < this.entries.length && this.entries[this.#stable].transaction?.state !== 'open')
      this.#stable++;
    return this.#stable;
  }

  append({ key, value, headers = {} }, timestamp, transaction) {
    const { topic, partition } = this.place;
    const offset = this.entries.length;
    const record = { topic, partition, offset, timestamp, key: bytesOf(key), value: bytesOf(value), headers };
    this.entries.push({ record, transaction });
    if (!transaction) this.wake();
    return offset;
  }

  wake() {
    for (const wake of this.readers) wake();
  }

  committed(from = 0, to = this.stable) {
    const isKept = ({ record, transaction }) => record && transaction?.state !== 'aborted';
    return this.entries
      .slice(from, to)
      .filter(isKept)
      .map(({ record }) => record);
  }

  compact() {
    const records = this.committed();
    const last = new Map(records.map(({ key, offset }) => [String(key), offset]));
    for (const { key, offset } of records) if (last.get(String(key)) !== offset) this.entries[offset] = {};
  }
}

export class Log {
  topics = new Map();
  #producers = new Map();
  #time;

  constructor(time) {
    this.#time = time;
  }

  create({ name: topic, partitions, config = {} }) {
    if (this.topics.has(topic)) return;
    const list = Array.from({ length: partitions }, (_, partition) => new Partition({ topic, partition }));
    this.topics.set(topic, Object.assign(list, { policy: config['cleanup.policy'] ?? 'delete' }));
  }

  at({ topic, partition }) {
    return this.topics.get(topic)[partition];
  }

  read(topic) {
    return this.topics.get(topic)?.flatMap((partition) => partition.committed()) ?? [];
  }

  compact() {
    for (const topic of this.topics.values()) if (topic.policy === 'compact') for (const each of topic) each.compact();
  }

  fence(transactionalId) {
    const last = this.#producers.get(transactionalId);
    if (last) this.end(last, false);
    const producer = { transactionalId, producerId: '1', producerEpoch: (last?.producerEpoch ?? 0) + 1 };
    this.#producers.set(transactionalId, producer);
    return { ...producer };
  }

  /** Gives the offset of the last record. */
  write(identity, { records, ...place }) {
    const transaction = (this.#holder(identity).transaction ??= { state: 'open', partitions: new Set() });
    const partition = this.at(place);
    transaction.partitions.add(partition);
    return records.map((record) => partition.append(record, EPOCH + this.#time.now, transaction)).at(-1);
  }

  end(identity, commit) {
    const producer = this.#holder(identity);
    const { transaction } = producer;
    if (!transaction) return;
    [transaction.state, producer.transaction] = [commit ? 'committed' : 'aborted', undefined];
    for (const partition of transaction.partitions) {
      partition.entries.push({});
      partition.wake();
    }
  }

  #holder({ transactionalId, producerEpoch }) {
    const producer = this.#producers.get(transactionalId);
    if (producer.producerEpoch !== producerEpoch) throw refusal('PRODUCER_FENCED');
    return producer;
  }
}

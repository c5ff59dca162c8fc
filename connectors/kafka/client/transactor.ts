import type { Connection } from './connection.ts';
import { errorType } from './faults.ts';
import { describeLastTransaction } from './last-transaction.ts';
import { type ProduceOptions, produce, type Written } from './produce.ts';
import { byTopic, type TopicPartition, type Write } from './types.ts';
import type { Broker, ProducerIdentity } from './wire.ts';

/** A transaction is open only while it is being sent; a dead worker's is aborted sooner, by its successor. */
const TIMEOUT_MS = 30_000;
/** Kafka's default for the longest that it allows. */
const THROTTLED_TIMEOUT_MS = 900_000;
const FENCED = ['PRODUCER_FENCED', 'INVALID_PRODUCER_EPOCH'];

export interface FenceOptions {
  maxBytes?: ReadonlyMap<string, number>;
  /** A quota makes sending slow, so ask for as long a timeout as the cluster gives. */
  isThrottled?: boolean;
}

/** The only writer for one transactional id. After any error it must not be used again. */
export class Transactor {
  readonly #connection: Connection;
  readonly #identity: ProducerIdentity;
  readonly #options: ProduceOptions;

  private constructor(connection: Connection, identity: ProducerIdentity, maxBytes: FenceOptions['maxBytes']) {
    this.#connection = connection;
    this.#identity = identity;
    this.#options = { maxBytes: new Map(maxBytes), producer: { identity, sequences: new Map() } };
  }

  /**
   * Takes the id over. When this resolves, the last holder's transaction has ended and it can commit no other.
   * `places` are all the partitions that a holder of the id writes to.
   */
  static async fence(
    connection: Connection,
    transactionalId: string,
    places: TopicPartition[],
    { maxBytes, isThrottled }: FenceOptions = {},
  ): Promise<Transactor> {
    const [last, { producerId, producerEpoch }] = await connection.request(
      `take over "${transactionalId}"`,
      async () => {
        const coordinator = await connection.coordinator('transaction', transactionalId);
        return [
          await describeLastTransaction(coordinator, transactionalId),
          await initProducer(coordinator, transactionalId, isThrottled ? THROTTLED_TIMEOUT_MS : TIMEOUT_MS),
        ] as const;
      },
    );
    const transactor = new Transactor(connection, { transactionalId, producerId, producerEpoch }, maxBytes);
    // Kafka skips a transaction's marker on a partition that has no leader just then, as when its only broker restarts,
    // and that partition stays blocked. An empty transaction with the same ending supplies the marker. Any other ending
    // since the description would have cost a further epoch.
    const isLatest = last?.producerId === producerId && last.producerEpoch + 1 === producerEpoch;
    if (isLatest && /Commit|Abort/.test(last.state))
      await transactor.#transact(places, [], last.state.endsWith('Commit'));
    return transactor;
  }

  /** Writes all of the records or none. If this throws, only a new `fence` and a look at the topics tells which. */
  commit(writes: Write[]): Promise<Written> {
    const filled = writes.filter(({ records }) => records.length > 0);
    return this.#transact(filled, filled, true);
  }

  /** Finds out by aborting a transaction on one of its partitions, so this may follow a failed commit. */
  isReplaced(place: TopicPartition): Promise<boolean> {
    return this.#transact([place], [], false).then(
      () => false,
      (error) => FENCED.includes(errorType(error) ?? ''),
    );
  }

  async #transact(places: TopicPartition[], writes: Write[], commit: boolean): Promise<Written> {
    const topics = byTopic(places, ({ partition }) => partition);
    await this.#coordinate('begin', (coordinator) => coordinator.addPartitionsToTxn({ ...this.#identity, topics }));
    const written = await produce(this.#connection, writes, this.#options);
    await this.#coordinate('end', (coordinator) =>
      coordinator.endTxn({ ...this.#identity, transactionResult: commit }),
    );
    return written;
  }

  #coordinate(step: string, send: (coordinator: Broker) => Promise<unknown>): Promise<unknown> {
    const id = this.#identity.transactionalId;
    return this.#connection.request(`${step} a transaction as "${id}"`, async () =>
      send(await this.#connection.coordinator('transaction', id)),
    );
  }
}

/** Halves the timeout until the cluster allows it. */
function initProducer(
  coordinator: Broker,
  transactionalId: string,
  transactionTimeout: number,
): ReturnType<Broker['initProducerId']> {
  return coordinator.initProducerId({ transactionalId, transactionTimeout }).catch((error) => {
    if (errorType(error) !== 'INVALID_TRANSACTION_TIMEOUT' || transactionTimeout < TIMEOUT_MS / 2) throw error;
    return initProducer(coordinator, transactionalId, Math.floor(transactionTimeout / 2));
  });
}

import type { Connection } from './connection.ts';
import { type ProduceOptions, produce } from './produce.ts';
import { byTopic, type Write } from './types.ts';
import type { Broker, ProducerIdentity } from './wire.ts';

/** A transaction is open only while it is being sent; a dead worker's is aborted sooner, by its successor. */
const TRANSACTION_TIMEOUT_MS = 30_000;

/** The only writer for one transactional id. After any error it must not be used again. */
export class Transactor {
  readonly #connection: Connection;
  readonly #identity: ProducerIdentity;
  readonly #options: ProduceOptions;

  private constructor(connection: Connection, identity: ProducerIdentity, maxBytes: ProduceOptions['maxBytes']) {
    this.#connection = connection;
    this.#identity = identity;
    this.#options = { maxBytes, producer: { identity, sequences: new Map() } };
  }

  /** Takes the id over. When this resolves, the last holder's transaction has ended and it can commit no other. */
  static async fence(
    connection: Connection,
    transactionalId: string,
    maxBytes?: ProduceOptions['maxBytes'],
  ): Promise<Transactor> {
    const { producerId, producerEpoch } = await connection.request(`take over "${transactionalId}"`, async () => {
      const coordinator = await connection.coordinator('transaction', transactionalId);
      return coordinator.initProducerId({ transactionalId, transactionTimeout: TRANSACTION_TIMEOUT_MS });
    });
    return new Transactor(connection, { transactionalId, producerId, producerEpoch }, maxBytes);
  }

  /** Writes all of the records or none. If this throws, only a new `fence` and a look at the topics tells which. */
  async commit(writes: Write[]): Promise<void> {
    const filled = writes.filter(({ records }) => records.length > 0);
    const topics = byTopic(filled, ({ partition }) => partition);
    await this.#coordinate('begin', (coordinator) => coordinator.addPartitionsToTxn({ ...this.#identity, topics }));
    await produce(this.#connection, filled, this.#options);
    await this.#coordinate('commit', (coordinator) =>
      coordinator.endTxn({ ...this.#identity, transactionResult: true }),
    );
  }

  #coordinate(step: string, send: (coordinator: Broker) => Promise<unknown>): Promise<unknown> {
    const id = this.#identity.transactionalId;
    return this.#connection.request(`${step} a transaction as "${id}"`, async () =>
      send(await this.#connection.coordinator('transaction', id)),
    );
  }
}

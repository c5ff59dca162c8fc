import { from, Observable, type OperatorFunction, Subscription } from 'rxjs';
import { checkRange } from '../../src/check-range.ts';
import { checkSessionTimeout } from './checks.ts';
import { Connection, checkClientOptions } from './client/connection.ts';
import { Reader } from './client/reader.ts';
import { checkTopicName, offsetAt, partitionsOf } from './client/topics.ts';
import { type ClientOptions, type KafkaRecord, nameOf, type TopicPartition } from './client/types.ts';
import { type Claim, DEFAULT_SESSION_TIMEOUT_MS, Group } from './group.ts';
import { type Log, silent } from './log.ts';
import { lostRecords } from './lost.ts';
import { firstContact } from './waiting.ts';

export interface SourceOptions extends ClientOptions {
  groupId: string;
  topics: string[];
  /** The most records in one batch. Default 2,000. */
  batchSize?: number;
  /** Milliseconds of silence after which the group gives this member's partitions away. Default 10,000. */
  sessionTimeout?: number;
  /** Carry on when retention has deleted records that were not read yet. By default that is an error. */
  skipLost?: boolean;
  /** Abort it for a clean stop: the batch in hand is finished and committed, and the stream completes. */
  signal?: AbortSignal;
  log?: Log;
}

/**
 * Reads committed records through a consumer group, at least once, and emits what `process` makes of them. A new group
 * starts from the beginning.
 *
 * `process` is subscribed once for each batch. When it completes, and only then, the batch's offsets are committed and
 * the next batch starts: so it may filter, buffer or wait as it likes, and nothing piles up behind it. State that must
 * outlast a batch, such as a model, lives outside it. An error or an unsubscription leaves the batch uncommitted.
 */
export function fromKafka<T>(options: SourceOptions, process: OperatorFunction<KafkaRecord, T>): Observable<T> {
  const { groupId, topics, signal, skipLost = false, log = silent } = options;
  const { batchSize = 2000, sessionTimeout = DEFAULT_SESSION_TIMEOUT_MS } = options;
  checkClientOptions(options);
  if (typeof groupId !== 'string' || groupId === '') throw new TypeError('groupId must be a name');
  if (!Array.isArray(topics) || topics.length === 0) throw new TypeError('topics must be a list of names');
  for (const topic of topics) checkTopicName('A topic', topic);
  checkRange('batchSize', batchSize, 1);
  checkSessionTimeout(sessionTimeout);
  if (typeof process !== 'function') {
    throw new TypeError('fromKafka needs the operators to run before each commit: fromKafka(options, pipe(...))');
  }

  async function partitions(connection: Connection): Promise<TopicPartition[]> {
    return (await Promise.all([...new Set(topics)].map((topic) => partitionsOf(connection, topic)))).flat();
  }

  return new Observable<T>((subscriber) => {
    const group = new Group({
      client: options,
      groupId,
      protocol: 'hrvfl',
      topics,
      sessionTimeout,
      log,
      partitions,
      work,
    });
    const stop = (): void => group.stop();
    let turn = Promise.resolve(true);

    /** Resolves with whether the batch was processed to its end. */
    function processBatch(records: KafkaRecord[]): Promise<boolean> {
      return new Promise((resolve) => {
        const batch = new Subscription(() => resolve(false));
        subscriber.add(batch);
        if (batch.closed) return;
        const processed = new Observable<T>((inner) => from(records).pipe(process).subscribe(inner));
        const end = (completed: boolean): void => {
          resolve(completed);
          batch.unsubscribe();
        };
        batch.add(
          processed.subscribe({
            next: (value) => subscriber.next(value),
            complete: () => end(true),
            error: (error) => {
              group.fail(error);
              end(false);
            },
          }),
        );
      });
    }

    async function work(claim: Claim, connection: Connection): Promise<void> {
      const start =
        claim.done.get(nameOf(claim))?.offset ??
        (await group.member.committed(connection, claim)) ??
        (await offsetAt(connection, 'start', claim));
      const reader = new Reader(connection, claim, start, lostRecords(skipLost, claim, log));
      while (!claim.signal.aborted) {
        await reader.fill();
        const records = reader.take(batchSize);
        if (records.length > 0) {
          // Partitions take turns, so `process` sees one batch at a time.
          turn = turn.then(() => !claim.signal.aborted && processBatch(records));
          if (!(await turn)) return;
        }
        claim.done.set(nameOf(claim), { ...reader.place, offset: reader.position });
      }
    }

    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    firstContact(() => Connection.with(options, signal, partitions), signal)
      .then(() => group.run())
      .then(
        () => subscriber.complete(),
        (error) => subscriber.error(error),
      );
    return () => {
      signal?.removeEventListener('abort', stop);
      stop();
    };
  });
}

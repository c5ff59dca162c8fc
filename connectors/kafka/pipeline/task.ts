import { setImmediate } from 'node:timers/promises';
import type { Connection } from '../client/connection.ts';
import type { Member } from '../client/member.ts';
import type { Written } from '../client/produce.ts';
import { checkTopicId, Reader } from '../client/reader.ts';
import { offsetAt, shapeOf } from '../client/topics.ts';
import { Transactor } from '../client/transactor.ts';
import { nameOf, type OutgoingRecord, type TopicPartition, type Write } from '../client/types.ts';
import { BrokerError, SetupError, START_ANEW } from '../errors.ts';
import type { Claim } from '../group.ts';
import { warnNowAndThen } from '../log.ts';
import { lostRecords } from '../lost.ts';
import type { PipelineTotals } from '../stats.ts';
import type { RecordDecoder } from './decoder.ts';
import { Meter } from './meter.ts';
import type { Settings } from './options.ts';
import type { Outputs } from './outputs.ts';
import type { ServedModel } from './served-model.ts';
import type { TaskStatus } from './task-status.ts';
import type { Throttling } from './throttling.ts';
import type { TopicLimits } from './topics.ts';

/** What a worker's tasks share. */
export interface WorkerContext {
  settings: Settings;
  limits: TopicLimits;
  decoder: RecordDecoder;
  outputs: Outputs;
  served: ServedModel;
  totals: PipelineTotals;
  throttling: Throttling;
  member: Member;
  /** The snapshot of a new application's first model. Undefined if nothing is learned. */
  seed: Uint8Array | undefined;
}

export interface Role {
  name: string;
  /** The topic that holds its checkpoint. */
  state: string;
  /** Every partition that the task writes to, but for the dead letters. */
  outputs: TopicPartition[];
  work: (task: Task) => Promise<void>;
}

interface Assignment {
  worker: WorkerContext;
  claim: Claim;
  connection: Connection;
  status: TaskStatus;
  role: Role;
}

interface Input {
  reader: Reader;
  /** The reader itself, unless the task looks ahead. */
  taken: { readonly position: number };
}

/** Heartbeats and other tasks get a turn this often. Sooner, and every task's half-done batch would be in memory at once. */
const LONGEST_TURN_MS = 50;

/**
 * One run of a scorer, the router, a join task or the learner: fence the last owner, read the state that it committed, then commit
 * outputs and state together. Any fault ends the run, and all that it holds in memory is dropped with it.
 */
export class Task {
  readonly worker: WorkerContext;
  readonly claim: Claim;
  readonly connection: Connection;
  readonly status: TaskStatus;
  readonly counts: PipelineTotals;
  /** For the next commit. */
  deadLetters: OutgoingRecord[] = [];
  /** For the checkpoint. */
  readonly topicIds: Record<string, string> = Object.create(null);

  readonly #role: Role;
  readonly #meter: Meter;
  readonly #transactor: Transactor;
  readonly #inputs: Input[] = [];
  #turnStarted = 0;

  private constructor({ worker, claim, connection, status, role }: Assignment, transactor: Transactor) {
    this.worker = worker;
    this.claim = claim;
    this.connection = connection;
    this.status = status;
    this.#role = role;
    this.#transactor = transactor;
    this.#meter = new Meter(worker.totals);
    this.counts = this.#meter.counts;
  }

  static async run(assignment: Assignment): Promise<void> {
    const { worker, connection, role } = assignment;
    const { settings, limits, throttling } = worker;
    const places = [...role.outputs, { topic: settings.deadLetters, partition: 0 }];
    const options = { maxBytes: limits.maxBytes, isThrottled: throttling.isThrottled };
    const transactor = await Transactor.fence(connection, `${settings.app}.${role.name}`, places, options);
    try {
      await role.work(new Task(assignment, transactor));
    } catch (error) {
      // A task that was held up may have seen its successor's work half done, and taken that for lost state.
      const isReplaced = error instanceof SetupError && (await transactor.isReplaced(places[0]));
      throw isReplaced ? new BrokerError('Another worker has taken this task over') : error;
    }
  }

  /** Refuses a checkpoint if any of the topics that it refers to has since been made anew. */
  async checkTopics(topics: string[], savedIds: Record<string, string> = {}): Promise<void> {
    for (const topic of topics) {
      const { id } = await shapeOf(this.connection, topic);
      const known = Object.hasOwn(savedIds, topic) ? savedIds[topic] : null;
      checkTopicId(topic, known, id);
      const kept = id ?? known;
      if (kept !== null) this.topicIds[topic] = kept;
    }
  }

  open(place: TopicPartition, from: number, fetchBytes?: number): Reader {
    const { skipLost, log } = this.worker.settings;
    const topicId = this.topicIds[place.topic];
    return new Reader(this.connection, place, from, { ...lostRecords(skipLost, place, log), fetchBytes, topicId });
  }

  /** Opens an input at its saved offset, or else at its start. */
  async resume(place: TopicPartition, saved: number | undefined, fetchBytes?: number): Promise<Reader> {
    return this.open(place, saved ?? (await this.#firstOffset(place)), fetchBytes);
  }

  /** From now on each commit tells the group and the lag where `taken` stands in this reader's partition. */
  report(reader: Reader, taken: Input['taken'] = reader): void {
    this.#inputs.push({ reader, taken });
    this.#markDone({ reader, taken });
  }

  restored(details: object): void {
    this.status.isRunning = true;
    this.worker.totals.restores++;
    this.worker.settings.log({ level: 'info', message: 'Started a task', task: this.#role.name, ...details });
  }

  /** Commits the writes with the dead letters so far. `afterwards` counts what is known only then. */
  async commit(writes: Write[], afterwards?: () => void): Promise<Written> {
    const { deadLetters: topic } = this.worker.settings;
    const [records, started] = [this.deadLetters, performance.now()];
    this.deadLetters = [];
    const written = await this.#transactor
      .commit([...writes, { topic, partition: 0, records }])
      .finally(() => this.worker.throttling.commitTook(performance.now() - started));
    for (const input of this.#inputs) this.#markDone(input);
    this.counts.commits++;
    this.counts.deadLetters += records.length;
    afterwards?.();
    this.#meter.settle();
    if (records.length > 0) this.warn('Wrote dead letters', { topic, total: this.counts.deadLetters });
    return written;
  }

  warn(message: string, details: object): void {
    warnNowAndThen(this.worker.settings.log, message, { task: this.#role.name, ...details });
  }

  /** Check this between records, and `await yield()` when it is true. */
  get shouldYield(): boolean {
    return performance.now() - this.#turnStarted > LONGEST_TURN_MS;
  }

  async yield(): Promise<void> {
    await setImmediate();
    this.#turnStarted = performance.now();
  }

  /** Without a checkpoint the task is new, unless the group's copy of its offset says that the checkpoint is lost. */
  async #firstOffset(place: TopicPartition): Promise<number> {
    const { settings, limits, member } = this.worker;
    // All that is in one of the app's own queues was written for this task, so what retention has taken from the start is a loss too.
    const first = Object.values(settings.own).includes(place.topic)
      ? 0
      : (limits.starts.get(nameOf(place)) ?? (await offsetAt(this.connection, 'start', place)));
    const committed = await member.committed(this.connection, place);
    if (!committed?.isOwn || committed.offset <= first) return first;
    throw new SetupError(
      `This app has read ${nameOf(place)} up to offset ${committed.offset}, but "${this.#role.state}" has lost the ` +
        `record of it, so that work would be repeated. ${START_ANEW}`,
    );
  }

  #markDone({ reader: { place, end }, taken: { position } }: Input): void {
    const done = { ...place, offset: position };
    this.claim.done.set(nameOf(place), done);
    this.status.noteDone(done);
    this.status.noteEnd(place, end);
  }
}

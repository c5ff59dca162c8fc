// One partition of a compacted topic, with a copy on the local disk. Kafka is the authority: the disk gets only what has
// been committed, and the checkpoint, which vouches for the rest, is always read from Kafka.
import { readTail } from '../client/read-tail.ts';
import { Reader } from '../client/reader.ts';
import { offsetAt } from '../client/topics.ts';
import type { TopicPartition, Write } from '../client/types.ts';
import { SetupError, START_ANEW } from '../errors.ts';
import type { Task } from '../pipeline/task.ts';
import { decodeStored, encodeStored } from '../stored/records.ts';
import type { Stored } from '../stored/schema.ts';
import { type Change, DamagedDisk, type Disk } from './disk.ts';

export type JoinCheckpoint = Stored<'joinCheckpoint'>;

const CHECKPOINT_KEY = 'checkpoint';
const FETCH_BYTES = 2 ** 22;
const VALUES_A_TURN = 1000;
/** After so many, the fault is not the disk's. */
const MOST_REBUILDS = 2;

export class Changelog {
  readonly place: TopicPartition;
  readonly #task: Task;
  readonly #disk: Disk;
  readonly #uncommitted = new Map<number, Buffer>();

  constructor(task: Task, place: TopicPartition, disk: Disk) {
    this.place = place;
    this.#task = task;
    this.#disk = disk;
  }

  get hasChanges(): boolean {
    return this.#uncommitted.size > 0;
  }

  async lastCheckpoint(): Promise<JoinCheckpoint | undefined> {
    const { found } = await readTail(this.#task.connection, this.place, 'end', (records) => records.at(-1));
    return found && decodeStored('joinCheckpoint', found.value, found);
  }

  /**
   * Brings the disk up to date and gives what `load` makes of it. If that throws DamagedDisk, the disk is filled again
   * from the start. Undefined if the task was told to stop meanwhile.
   */
  async restore<T>(load: () => Promise<T>, rebuilds: number = 0): Promise<T | undefined> {
    const { connection } = this.#task;
    const end = await offsetAt(connection, 'end', this.place);
    if (this.#disk.next > end) this.#disk.clear();
    if (!(await this.#catchUp(end))) return undefined;
    try {
      return await load();
    } catch (error) {
      if (!(error instanceof DamagedDisk)) throw error;
      if (rebuilds === MOST_REBUILDS)
        throw new SetupError(`"${this.place.topic}" has lost part of the join. ${START_ANEW}`);
      this.#task.warn("The join's file does not agree with Kafka, and is being rebuilt", {});
      this.#disk.clear();
      return this.restore(load, rebuilds + 1);
    }
  }

  get(key: number): Buffer | undefined {
    return this.#uncommitted.get(key) ?? this.#disk.get(key);
  }

  /** An empty value stands for none. It is no tombstone, so a copy that is long out of date still gets to see it. */
  set(key: number, value: Buffer): void {
    this.#uncommitted.set(key, value);
  }

  /** The committed values with negative keys, a few at a time. */
  async *negatives(): AsyncGenerator<Change[]> {
    for (let found = this.#disk.below(0, VALUES_A_TURN); found.length > 0; ) {
      yield found;
      if (this.#task.shouldYield) await this.#task.yield();
      found = this.#disk.below((found.at(-1) as Change)[0], VALUES_A_TURN);
    }
  }

  /** Commits the changes and the checkpoint together with `writes`. */
  async commit(checkpoint: JoinCheckpoint, writes: Write[]): Promise<void> {
    const changes = [...this.#uncommitted].map(([key, value]) => ({ key: String(key), value }));
    const last = { key: CHECKPOINT_KEY, value: encodeStored('joinCheckpoint', checkpoint) };
    const own: Write = { ...this.place, records: [...changes, last] };
    const written = await this.#task.commit([...writes, own]);
    if (changes.length > 0) this.#disk.write(this.#uncommitted, written.get(own) ?? this.#disk.next);
    this.#uncommitted.clear();
  }

  async #catchUp(end: number): Promise<boolean> {
    const { connection, claim, status, topicIds } = this.#task;
    const from = Math.max(this.#disk.next, await offsetAt(connection, 'start', this.place));
    const options = { fetchBytes: FETCH_BYTES, topicId: topicIds[this.place.topic] };
    const reader = new Reader(connection, this.place, from, options);
    for await (const records of reader.until(end)) {
      const changes = records
        .filter(({ key, offset }) => offset < end && String(key) !== CHECKPOINT_KEY)
        .map(({ key, value }): Change => [Number(String(key)), value ?? Buffer.alloc(0)]);
      this.#disk.write(changes, Math.min(reader.position, end));
      if (changes.length > 0) status.advanced();
      if (claim.signal.aborted) return false;
    }
    return true;
  }
}

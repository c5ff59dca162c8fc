import { believedTime } from '../../../src/stream/join-checks.ts';
import { readTail } from '../client/read-tail.ts';
import { offsetsAt, partitionsOf } from '../client/topics.ts';
import type { KafkaRecord } from '../client/types.ts';
import { causeOf, deadLetter } from '../pipeline/dead-letters.ts';
import type { DecodedLabel } from '../pipeline/decoder.ts';
import type { Task } from '../pipeline/task.ts';
import { LabelPacker } from '../stored/label-parcels.ts';
import { ParcelPacker } from '../stored/parcels.ts';
import { checkSameTopic, decodeStored, encodeStored } from '../stored/records.ts';
import type { Stored } from '../stored/schema.ts';
import { soleJoinCheckpoint } from '../stored/sole-join.ts';
import { LabelSource, nextSource } from './label-sources.ts';
import { joinTaskOf } from './partitions.ts';
import { isCommitFull, RECORD_BYTES, runRounds } from './rounds.ts';

type Checkpoint = Stored<'routerCheckpoint'>;

/**
 * Reads every partition of the labels topic in the order of time, and passes each label to the join task of its id. So
 * the topic need not share keys, a partitioner or a partition count with the events.
 */
export async function runRouter(task: Task): Promise<void> {
  const router = new Router(task, await lastCheckpoint(task));
  await router.upkeep();
  task.restored({});
  // Tells the join tasks where the labels stand, even if none comes.
  await router.commit();
  await runRounds(task, router);
}

async function lastCheckpoint(task: Task): Promise<Checkpoint> {
  const { connection, claim, worker } = task;
  const { own } = worker.settings;
  const { found } = await readTail(connection, { topic: own.labelOffsets, partition: 0 }, 'end', (all) => all.at(-1));
  const saved = found && decodeStored('routerCheckpoint', found.value, found);
  const { labelsTopic = claim.topic, labels = [] } = saved ?? (await soleJoinCheckpoint(connection, own)) ?? {};
  checkSameTopic(labelsTopic, claim.topic);
  await task.checkTopics([claim.topic], saved?.topicIds);
  return { lastTime: 0, reached: 0, ...saved, labelsTopic, labels, topicIds: task.topicIds };
}

class Router {
  readonly #task: Task;
  readonly #state: Checkpoint;
  readonly #sources: LabelSource[] = [];
  #packers: LabelPacker[] = [];
  /** Labels that bring their own event, and so need no join. */
  #examples = new ParcelPacker();
  #uncommittedBytes = 0;
  #hasCommitted = false;

  constructor(task: Task, saved: Checkpoint) {
    this.#task = task;
    this.#state = saved;
    this.#startCommit();
  }

  async upkeep(): Promise<void> {
    const [task, { labels: saved }] = [this.#task, this.#state];
    // A shorter topic of the same name would never be fetched from, and so would pass for silence.
    await task.checkTopics([task.claim.topic], task.topicIds);
    const places = await partitionsOf(task.connection, task.claim.topic, Math.max(1, saved.length));
    for (const place of places.slice(this.#sources.length)) {
      const source = new LabelSource(await task.resume(place, saved[place.partition]));
      task.report(source.reader, source);
      this.#sources.push(source);
    }
  }

  async round(): Promise<boolean> {
    const [task, sources, started] = [this.#task, this.#sources, Date.now()];
    const places = sources.map(({ reader }) => reader.place);
    const ends = await offsetsAt(task.connection, 'committed', places);
    for (const [index, source] of sources.entries()) source.round = { start: source.position, end: ends[index] };
    const hasWork = nextSource(sources) !== undefined;
    for (let source = nextSource(sources); source && !task.claim.signal.aborted; source = nextSource(sources)) {
      const time = source.nextTime;
      if (time === undefined) {
        if (!(await source.fetch(0))) await source.fetch();
        continue;
      }
      const decoding = this.#route(source.take(), time, started);
      if (decoding) await decoding;
      if (isCommitFull(task, this.#uncommittedBytes)) await this.commit();
      if (task.shouldYield) await task.yield();
    }
    await this.commit();
    return hasWork;
  }

  async commit(): Promise<void> {
    const [task, state] = [this.#task, this.#state];
    const { own } = task.worker.settings;
    const positions = this.#sources.map(({ position }) => position);
    if (this.#hasCommitted && String(positions) === String(state.labels)) return;
    state.labels = positions;
    const header = { progress: Object.fromEntries(positions.entries()), reached: state.reached };
    const examples = this.#examples.pack({ topic: task.claim.topic, joined: true, progress: {} });
    const checkpoint = { key: 'offsets', value: encodeStored('routerCheckpoint', state) };
    task.counts.labels += this.#examples.count;
    await task.commit([
      ...this.#packers.map((each, partition) => ({ topic: own.labelsById, partition, records: each.pack(header) })),
      { topic: own.examples, partition: 0, records: examples },
      { topic: own.labelOffsets, partition: 0, records: [checkpoint] },
    ]);
    if (this.#uncommittedBytes > 0) task.status.progressed();
    this.#hasCommitted = true;
    this.#startCommit();
  }

  #startCommit(): void {
    this.#packers = Array.from({ length: this.#task.worker.limits.joinTasks }, () => new LabelPacker());
    [this.#examples, this.#uncommittedBytes] = [new ParcelPacker(), 0];
  }

  /** Gives a promise only if there is a hook, since waiting costs more than parsing. */
  #route(record: KafkaRecord, order: number, now: number): Promise<void> | undefined {
    const { worker, status } = this.#task;
    this.#uncommittedBytes += RECORD_BYTES + (record.value?.length ?? 0);
    if (order > 0) this.#noteTime(Math.min(order, now));
    try {
      const decoded = worker.decoder.lateLabel(record);
      if (decoded instanceof Promise) {
        return status.waitForHook(decoded).then(
          (label) => this.#pass(record, label, order),
          (error) => this.#refuse(record, error),
        );
      }
      this.#pass(record, decoded, order);
    } catch (error) {
      this.#refuse(record, error);
    }
    return undefined;
  }

  /** The labels' time never goes back, so one stray label must not move it. */
  #noteTime(time: number): void {
    const state = this.#state;
    const believed = believedTime(time, state.lastTime, this.#task.worker.settings.join.ttl as number);
    state.reached = Math.max(state.reached, believed);
    state.lastTime = time;
  }

  #pass({ partition, offset, timestamp: time }: KafkaRecord, { id, given, event }: DecodedLabel, order: number): void {
    if (event !== undefined) this.#examples.add({ partition, offset, time, id, predicted: null, given, event });
    else this.#packers[joinTaskOf(id, this.#packers.length)].add({ partition, offset, time, order, id, given });
  }

  #refuse(record: KafkaRecord, error: unknown): void {
    this.#task.deadLetters.push(deadLetter('join', causeOf(error), record));
    this.#task.counts.join.rejected++;
  }
}

import { source as trainingSource } from '#threads/training';
import { isDeepStrictEqual } from 'node:util';
import { OnlineClassifier, type ResolvedOptions } from '../../../src/index.ts';
import type { Reader } from '../client/reader.ts';
import type { KafkaRecord } from '../client/types.ts';
import { SetupError } from '../errors.ts';
import { isChange, isParcel, unpackChange } from '../stored/example-log.ts';
import { Thread } from '../thread.ts';
import { type Drafted, Drafting, describeChange } from './drafting.ts';
import { LabelWatch } from './label-watch.ts';
import { isHoldingScorersBack, type OffsetRange } from './lead-limit.ts';
import type { Settings } from './options.ts';
import { type Publication, Publisher } from './publisher.ts';
import { EXAMPLES_FETCH_BYTES, recordsBefore, takeWhile } from './replay.ts';
import { readSavedState, type SavedState } from './saved-state.ts';
import type { Task } from './task.ts';
import type { Training, TrainingStart } from './training.ts';

/** After this many bytes of examples and then this long a silence, the model is published without waiting out the interval. */
const BURST_BYTES = 2 ** 21;
const BURST_END_MS = 150;

/**
 * Learns from the examples topic and makes the changes that it holds, in its order. A successor starts from the last
 * checkpoint, learns in silence up to the offset that was last published, and so carries on with the very same model.
 */
export async function runLearner(task: Task): Promise<void> {
  const { settings, seed } = task.worker;
  const saved = await readSavedState(task.connection, settings.own, 'end');
  await task.checkTopics([task.claim.topic], saved?.manifest.topicIds);
  const reader = await task.resume(task.claim, saved?.manifest.position, EXAMPLES_FETCH_BYTES);
  task.report(reader);
  // The thread keeps learning from delaying a prediction or a heartbeat.
  const thread = new Thread<Training>(trainingSource, {
    checkpoint: saved?.checkpoint ?? { snapshot: seed as Uint8Array, review: null },
    isPublished: saved !== undefined,
    seen: saved?.manifest.seen ?? {},
    suspectAbove: settings.suspectAbove,
    review: settings.review,
    frozen: settings.frozen,
  } satisfies TrainingStart);
  try {
    const publisher = new Publisher(task, thread, saved);
    if (saved && !settings.frozen) await catchUp(task, thread, publisher, saved);
    if (task.claim.signal.aborted) return;
    const { stats, version, options } = await thread.call('describe');
    if (saved && !settings.frozen) noteUnusedSettings(settings, options);
    if (!settings.frozen) task.status.gauges.learner = stats;
    task.restored({ modelVersion: version, offset: reader.position });
    await new LearnerLoop(task, thread, reader, publisher).run();
  } finally {
    await thread.close();
  }
}

async function catchUp(task: Task, thread: Thread<Training>, publisher: Publisher, saved: SavedState): Promise<void> {
  const reader = task.open(task.claim, saved.position, EXAMPLES_FETCH_BYTES);
  for await (const records of recordsBefore(reader, saved.manifest.position)) {
    if (task.claim.signal.aborted) return;
    const started = performance.now();
    await thread.call('catchUp', records.filter(isParcel));
    publisher.learnedFor(performance.now() - started);
  }
}

/** The same command line must work at every restart, so what only a new application can use is no error. */
function noteUnusedSettings({ model, modelOptions = {}, log }: Settings, options: ResolvedOptions): void {
  if (model) log({ level: 'info', message: 'This app goes on with its own model; the given one seeds only a new app' });
  const wanted = new OnlineClassifier(modelOptions).options;
  const names = Object.keys(modelOptions) as (keyof ResolvedOptions)[];
  if (names.every((name) => modelOptions[name] === undefined || isDeepStrictEqual(wanted[name], options[name]))) return;
  log({ level: 'warn', message: "This app's model keeps its own options; --change changes them", options });
}

class LearnerLoop {
  readonly #task: Task;
  readonly #thread: Thread<Training>;
  readonly #reader: Reader;
  readonly #publisher: Publisher;
  readonly #labels: LabelWatch;
  #seen: Record<number, OffsetRange>;
  #unpublishedBytes = 0;

  constructor(task: Task, thread: Thread<Training>, reader: Reader, publisher: Publisher) {
    this.#task = task;
    this.#thread = thread;
    this.#reader = reader;
    this.#publisher = publisher;
    const { log, join } = task.worker.settings;
    this.#labels = new LabelWatch(log, join.defaultLabel !== undefined);
    this.#seen = publisher.manifest?.seen ?? {};
  }

  async run(): Promise<void> {
    const [reader, publisher] = [this.#reader, this.#publisher];
    if (publisher.isCheckpointDue) await this.#publish();
    while (!this.#task.claim.signal.aborted) {
      await reader.fill(this.#unpublishedBytes > BURST_BYTES ? BURST_END_MS : undefined);
      const next = reader.peek();
      if (next && isChange(next)) await this.#change(next);
      else if (next) await this.#learn(takeWhile(reader, (record) => !isChange(record)).filter(isParcel));
      const burstEnded = !next && this.#unpublishedBytes > BURST_BYTES;
      if (publisher.isCheckpointDue || (this.#hasNews && (burstEnded || this.#isDue))) await this.#publish();
      if (!this.#hasNews) this.#task.status.progressed();
    }
    if (this.#hasNews || !publisher.isSaved) await this.#publish({ save: true });
  }

  get #hasNews(): boolean {
    return this.#reader.position !== this.#publisher.manifest?.position;
  }

  get #isDue(): boolean {
    if (this.#publisher.isDue) return true;
    return Object.entries(this.#seen).some(([partition, { next }]) => {
      const published = this.#publisher.manifest?.seen[Number(partition)];
      return published === undefined || isHoldingScorersBack(published, next, this.#task.worker.settings.maxLead);
    });
  }

  async #learn(records: KafkaRecord[]): Promise<void> {
    // The next fetch overlaps the learning. What it brings stays in the reader, beyond its position.
    const [{ seen, milliseconds }] = await Promise.all([this.#thread.call('learn', records), this.#reader.fill(0)]);
    this.#seen = seen;
    this.#publisher.learnedFor(milliseconds);
    for (const { value } of records) this.#unpublishedBytes += value?.length ?? 0;
  }

  /** The record is taken only with the commit that records its outcome, so a crash leaves all of it to be done again. */
  async #change(record: KafkaRecord): Promise<void> {
    const [task, { history }] = [this.#task, this.#publisher];
    const change = unpackChange(record);
    // Its sender repeats a request whose answer was lost.
    if (history.changes.some(({ id }) => id === change.id)) return void this.#reader.take(1);
    let drafted: Drafted | undefined;
    let refusal: string | null = null;
    try {
      drafted = await new Drafting(task, this.#thread, history, record.offset).draft(change);
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      refusal = error.message;
    }
    if (task.claim.signal.aborted) return;
    // The model that is replaced stays in the history, so that the change can be undone.
    if (drafted) await this.#publish({ save: true });
    await this.#thread.call('endDraft', drafted !== undefined);
    this.#reader.take(1);
    const description = describeChange(change) + (drafted?.note ?? '');
    await this.#publish({ change: { id: change.id, description, refusal, omissions: drafted?.omissions } });
    const { log } = task.worker.settings;
    if (drafted) log({ level: 'info', message: 'Changed the model', change: description });
    else log({ level: 'warn', message: 'Refused a change', change: description, cause: refusal });
  }

  async #publish(extras: Pick<Publication, 'save' | 'change'> = {}): Promise<void> {
    const stats = await this.#publisher.publish({ position: this.#reader.position, seen: this.#seen, ...extras });
    this.#unpublishedBytes = 0;
    this.#labels.check(stats);
  }
}

import { type Label, OnlineClassifier, type Prediction } from '../../../src/index.ts';
import { Scores } from '../../../src/stream/index.ts';
import type { Reader } from '../client/reader.ts';
import type { OutgoingRecord } from '../client/types.ts';
import { SetupError } from '../errors.ts';
import { causeOf, deadLetter } from './dead-letters.ts';
import { featuresOf } from './event-text.ts';
import { isAwaited, type Span } from './lead.ts';
import { scoreTotals } from './meter.ts';
import { type Manifest, openModelLog, packManifest, packSnapshot } from './model-log.ts';
import type { Settings } from './options.ts';
import { type Given, type Item, type Parcel, unpackParcel } from './parcels.ts';
import type { Task } from './task.ts';

const PUBLISH_EVERY_MS = 1000;
/** A large model is published less often, to keep the model topic near this rate. */
const PUBLISHED_BYTES_A_MS = 2000;

/**
 * Learns from the examples topic, in its order. Each commit publishes the model with the offset that it has reached, and
 * with the suspects and drifts found on the way, so a successor learns exactly the examples that this model lacks.
 */
export async function learn(task: Task): Promise<void> {
  const { settings, newModel } = task.worker;
  const { assembler, isEmpty } = await openModelLog(task.connection, settings.own.model, 'end');
  const saved = assembler.latest;
  if (!saved && !isEmpty) throw new SetupError(`The last model in "${settings.own.model}" has parts missing`);
  const model = saved ? OnlineClassifier.restore(saved.bytes) : newModel();
  if (saved) noteUnusedSettings(settings, model, newModel);
  const reader = await task.openInput(task.claim, saved?.manifest.position);
  task.shown.learner = model.stats();
  task.restored({ modelVersion: model.version, offset: reader.position });
  await new Learner(task, model, reader, saved?.manifest).run();
}

/** The same command line must work at every restart, so what only a new application can use is no error. */
function noteUnusedSettings(
  { model, modelOptions, log }: Settings,
  live: OnlineClassifier,
  newModel: () => OnlineClassifier,
): void {
  if (model) log({ level: 'info', message: 'This app goes on with its own model; the given one seeds only a new app' });
  if (
    Object.keys(modelOptions ?? {}).length === 0 ||
    JSON.stringify(newModel().options) === JSON.stringify(live.options)
  )
    return;
  log({
    level: 'warn',
    message: "This app's model keeps its own options; new ones need a new app",
    options: live.options,
  });
}

class Learner {
  readonly #task: Task;
  readonly #model: OnlineClassifier;
  readonly #reader: Reader;
  readonly #spans: Record<number, Span>;
  /** Labels that came through the join are scored there. */
  readonly #scores = new Scores();
  #published: Manifest | undefined;
  #suspects: OutgoingRecord[] = [];
  #drifts: OutgoingRecord[] = [];
  #interval = PUBLISH_EVERY_MS;
  #publishedAt = 0;

  constructor(task: Task, model: OnlineClassifier, reader: Reader, published: Manifest | undefined) {
    this.#task = task;
    this.#model = model;
    this.#reader = reader;
    this.#published = published;
    this.#spans = structuredClone(published?.spans ?? {});
    model.onDrift((drift) => this.#drifts.push({ value: JSON.stringify(drift) }));
  }

  async run(): Promise<void> {
    if (this.#published === undefined) await this.#publish();
    while (!this.#task.claim.signal.aborted) {
      await this.#reader.fill();
      for (const record of this.#reader.take()) await this.#learnParcel(unpackParcel(record));
      if (this.#hasNews && this.#isDue) await this.#publish();
    }
    if (this.#hasNews) await this.#publish();
  }

  get #hasNews(): boolean {
    return this.#reader.position !== this.#published?.position;
  }

  get #isDue(): boolean {
    if (performance.now() - this.#publishedAt >= this.#interval) return true;
    return Object.entries(this.#spans).some(([partition, { next }]) => {
      const published = this.#published?.spans[Number(partition)];
      return published === undefined || isAwaited(published, next, this.#task.worker.settings.maxLead);
    });
  }

  async #learnParcel({ topic, joined, progress, items }: Parcel): Promise<void> {
    for (const item of items) {
      if (this.#task.hasHadItsTurn) await this.#task.giveWay();
      this.#learnItem(topic, item, joined);
    }
    for (const [partition, next] of Object.entries(progress)) {
      const span = (this.#spans[Number(partition)] ??= { first: next, next });
      span.next = Math.max(span.next, next);
    }
  }

  #learnItem(topic: string, { partition, offset, id, predicted, given, event }: Item, joined: boolean): void {
    const { label, weight, trusted } = given as Given;
    const task = this.#task;
    try {
      const { prediction, suspicion } = this.#model.learn(featuresOf(event), label, { weight, trusted, late: true });
      task.tally.learned++;
      if (!joined) this.#scores.add(label, predicted);
      if (!(suspicion > task.worker.settings.suspectAbove)) return;
      const suggested = this.#likeliestOther(prediction, label);
      const suspect = { id, label, suggested, suspicion, topic, partition, offset };
      this.#suspects.push({ key: id === null ? null : String(id), value: JSON.stringify(suspect) });
    } catch (error) {
      const value = Buffer.from(JSON.stringify({ id, ...given }));
      task.deadLetters.push(deadLetter('learn', causeOf(error), { topic, partition, offset, value }));
    }
  }

  #likeliestOther({ probabilities }: Prediction, given: Label): Label | null {
    let best: Label | null = null;
    for (const label of this.#model.classes) {
      if (String(label) === String(given) || !Object.hasOwn(probabilities, String(label))) continue;
      if (best === null || probabilities[String(label)] > probabilities[String(best)]) best = label;
    }
    return best;
  }

  async #publish(): Promise<void> {
    const [task, model] = [this.#task, this.#model];
    const { own, suspects, drift } = task.worker.settings;
    let [snapshot, chunks] = [this.#published?.snapshot, [] as OutgoingRecord[]];
    if (snapshot?.version !== model.version) {
      const bytes = model.snapshot();
      ({ snapshot, records: chunks } = packSnapshot(bytes, model.version));
      this.#interval = Math.max(PUBLISH_EVERY_MS, bytes.length / PUBLISHED_BYTES_A_MS);
    }
    const manifest = { snapshot, position: this.#reader.position, spans: structuredClone(this.#spans) };
    task.tally.suspects += this.#suspects.length;
    task.tally.drifts += this.#drifts.length;
    task.tally.scores = scoreTotals(this.#scores);
    await task.commit([
      { topic: own.model, partition: 0, records: [...chunks, packManifest(manifest)] },
      { topic: suspects, partition: 0, records: this.#suspects },
      { topic: drift, partition: 0, records: this.#drifts },
    ]);
    [this.#suspects, this.#drifts, this.#published, this.#publishedAt] = [[], [], manifest, performance.now()];
    task.shown.learner = model.stats();
  }
}

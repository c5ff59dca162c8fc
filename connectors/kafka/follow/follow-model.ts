import { setImmediate } from 'node:timers/promises';
import { source as unpackerSource } from '#threads/unpacker';
import type {
  Explanation,
  Features,
  FrozenClassifier,
  InputHealth,
  Label,
  ManyOptions,
  ModelTotals,
  NumericRows,
  Prediction,
  Predictions,
  Predictor,
  ResolvedOptions,
} from '../../../src/index.ts';
import type { Arena } from '../../../src/kernels/arena.ts';
import { openFrozenInSteps } from '../../../src/restore.ts';
import { Connection } from '../client/connection.ts';
import { partitionsOf } from '../client/topics.ts';
import { messageOf } from '../errors.ts';
import { type App, type AppOptions, resolveApp, withApp } from '../operate/app.ts';
import { checkFollowable, ModelWatch } from '../pipeline/model-watch.ts';
import type { Published } from '../stored/model-log.ts';
import { Thread } from '../thread.ts';
import { pause, retryUntilStopped } from '../waiting.ts';
import { addAnswers } from './answer-totals.ts';
import type { Unpacker } from './unpacker.ts';

const LONGEST_TURN_MS = 0.5;
const AFTER_A_FAULT_MS = 5000;

/**
 * The live model of a Kafka app, inside this process. It resolves with the app's first model, and rejects if the cluster
 * or the app is not there. From then on nothing stops it from answering. It reads only the topic `APP.model`.
 *
 * ```ts
 * const live = await followModel({ brokers, app: 'fraud' });
 * live.predict({ amount: 9.9, country: 'DE' }).label;
 * await live.close();
 * ```
 */
export async function followModel<L extends Label = Label>(options: AppOptions): Promise<FollowedModel<L>> {
  const app = resolveApp(options);
  await withApp(app, (connection) => partitionsOf(connection, app.topics.model));
  return new Promise((resolve, reject) => {
    const model: FollowedModel<L> = new FollowedModel(app, () => resolve(model), reject);
  });
}

/** Every call is answered at once, by the last model that arrived. */
export class FollowedModel<L extends Label = Label> implements Omit<Predictor<L>, 'inheritRecentInputs'> {
  readonly #closing = new AbortController();
  readonly #closed: Promise<void>;
  #watch: ModelWatch | undefined;
  #model!: FrozenClassifier<L>;
  /** Two memories take turns, since a new one every second would keep the garbage collector at work. */
  #arenas: { serving?: Arena; spare?: Arena } = {};
  #publishedAt = 0;
  #earlierTotals: ModelTotals | undefined;

  /** Use `followModel`. */
  constructor(app: App, onFirst: () => void, onFailure: (error: unknown) => void) {
    const signal = AbortSignal.any([this.#closing.signal, ...(app.signal ? [app.signal] : [])]);
    this.#closed = this.#follow(app, signal, onFirst).then(() => onFailure(signal.reason), onFailure);
  }

  get options(): ResolvedOptions {
    return this.#model.options;
  }

  get classes(): readonly L[] {
    return this.#model.classes;
  }

  get inputNames(): readonly string[] {
    return this.#model.inputNames;
  }

  /** How many examples the model had learned. A rollback lowers it. */
  get version(): number {
    return this.#model.version;
  }

  /** Milliseconds since the learner published this model. It also grows while no labels come. */
  get age(): number {
    // The learner's clock may be ahead of this one.
    return Math.max(0, Date.now() - this.#publishedAt);
  }

  /** False while newer models may be missed: Kafka does not answer, its model cannot be read, or this is closed. */
  get isCurrent(): boolean {
    return this.#watch?.isCurrent ?? false;
  }

  predict(features: Features): Prediction<L> {
    return this.#model.predict(features);
  }

  predictMany(rows: NumericRows, options?: ManyOptions): Predictions<L> {
    return this.#model.predictMany(rows, options);
  }

  explain(features: Features): Explanation<L> {
    return this.#model.explain(features);
  }

  /** It covers recent events, whichever model answered them. */
  inputHealth(): InputHealth[] {
    return this.#model.inputHealth();
  }

  /** Since `followModel`, over all updates. */
  totals(): ModelTotals {
    return addAnswers(this.#earlierTotals, this.#model.totals());
  }

  /** Without the trainer. */
  snapshot(): Uint8Array {
    return this.#model.snapshot();
  }

  /** Stops the updates and closes the connection. The last model still answers. Closing twice is harmless. */
  close(): Promise<void> {
    this.#closing.abort();
    return this.#closed;
  }

  async #follow(app: App, signal: AbortSignal, onFirst: () => void): Promise<void> {
    const { topics, log } = app;
    while (!signal.aborted) {
      const thread = new Thread<Unpacker>(unpackerSource);
      const watch = new ModelWatch((published) => this.#adopt(thread, published).then(onFirst));
      this.#watch = watch;
      try {
        await retryUntilStopped(`follow ${topics.model}`, log, signal, () =>
          Connection.with(app, signal, (connection) => watch.run(connection, topics.model, signal)),
        );
      } catch (error) {
        if (!this.#model) throw error;
        log({ level: 'error', message: 'Cannot follow the model; the last one goes on', cause: messageOf(error) });
        await pause(AFTER_A_FAULT_MS, signal);
      } finally {
        await thread.close();
      }
    }
  }

  async #adopt(thread: Thread<Unpacker>, { manifest, updates }: Published): Promise<void> {
    checkFollowable(manifest);
    if (updates.length === 0) return;
    for (const { isPatch, chunks } of updates) {
      // A copy, or the whole fetch that the chunk lies in would be sent.
      for (const [index, chunk] of chunks.entries()) {
        await thread.call('add', new Uint8Array(chunk), index === 0 ? { isPatch } : null);
      }
    }
    const { serving, spare } = this.#arenas;
    this.#arenas = { serving };
    const { model, arena } = await inTurns(openFrozenInSteps(await thread.call('unpack'), spare));
    this.#arenas = { serving: arena, spare: serving };
    if (this.#model) {
      model.inheritRecentInputs(this.#model as FrozenClassifier);
      this.#earlierTotals = this.totals();
    }
    [this.#model, this.#publishedAt] = [model as FrozenClassifier<L>, manifest.snapshot.publishedAt];
  }
}

/** Runs the steps, and lets the event loop have a turn between them. */
async function inTurns<T>(steps: Generator<void, T>): Promise<T> {
  for (;;) {
    await setImmediate();
    for (const started = performance.now(); performance.now() - started < LONGEST_TURN_MS; ) {
      const step = steps.next();
      if (step.done) return step.value;
    }
  }
}

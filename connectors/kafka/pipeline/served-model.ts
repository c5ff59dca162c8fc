import { EventEmitter, once } from 'node:events';
import { OnlineClassifier, type Predictor } from '../../../src/index.ts';
import { FrozenClassifier } from '../../../src/learner/frozen-classifier.ts';
import { restoreFrozen } from '../../../src/restore.ts';
import type { Connection } from '../client/connection.ts';
import type { PipelineStats } from '../stats.ts';
import { applyUpdates, type Published } from '../stored/model-log.ts';
import type { OffsetRange } from './lead-limit.ts';
import { checkFollowable, ModelWatch } from './model-watch.ts';

/** The model that this worker's scorers predict with: a given one, or the last on the model topic. */
export class ServedModel {
  predictor: Predictor | undefined;
  /** The inputs that the app's model ignores. */
  ignored: readonly string[] = [];
  info: PipelineStats['served'] = null;
  seen: Record<number, OffsetRange | undefined> = {};
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #watch = new ModelWatch((published) => this.#adopt(published));
  #snapshot: Uint8Array | undefined;
  #isGiven = false;
  readonly #followsAnother: boolean;

  constructor(followsAnother: boolean) {
    this.#followsAnother = followsAnother;
  }

  /** There is a model, and later ones are not being missed. */
  get isCurrent(): boolean {
    return this.#isGiven || this.#watch.isCurrent;
  }

  /** From now on the model topic tells only how far the learner has got. */
  serve(predictor: Predictor): void {
    [this.predictor, this.#isGiven] = [predictor, true];
    const isOnline = predictor instanceof OnlineClassifier || predictor instanceof FrozenClassifier;
    this.info = { version: isOnline ? predictor.version : 0, publishedAt: Date.now() };
  }

  watch(connection: Connection, topic: string, signal: AbortSignal): Promise<void> {
    return this.#watch.run(connection, topic, signal);
  }

  /** Resolves when the model has moved on, or after `milliseconds`. */
  async changed(milliseconds: number): Promise<void> {
    await once(this.#events, 'change', { signal: AbortSignal.timeout(milliseconds) }).catch(() => {});
  }

  #adopt({ manifest, updates }: Published): void {
    const { snapshot, seen } = manifest;
    if (this.#followsAnother) checkFollowable(manifest);
    if (updates.length > 0 && !this.#isGiven) {
      this.#snapshot = applyUpdates(updates, this.#snapshot);
      const model = restoreFrozen(this.#snapshot);
      if (this.predictor) model.inheritRecentInputs(this.predictor);
      [this.predictor, this.ignored] = [model, model.options.ignore];
      this.info = { version: snapshot.version, publishedAt: snapshot.publishedAt };
    }
    this.seen = seen;
    this.#events.emit('change');
  }
}

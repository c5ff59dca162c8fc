import { EventEmitter, once } from 'node:events';
import { OnlineClassifier, type Predictor } from '../../../src/index.ts';
import type { Connection } from '../client/connection.ts';
import type { PipelineStats } from '../stats.ts';
import type { Span } from './lead.ts';
import { openModelLog, type Published } from './model-log.ts';

/** The model that this worker's scorers predict with: a given one, or the last on the model topic. */
export class ServedModel {
  predictor: Predictor | undefined;
  info: PipelineStats['served'] = null;
  spans: Record<number, Span | undefined> = {};
  readonly #events = new EventEmitter().setMaxListeners(0);
  #snapshotId = '';

  serve(predictor: Predictor): void {
    this.predictor = predictor;
    this.info = { version: predictor instanceof OnlineClassifier ? predictor.version : 0, publishedAt: Date.now() };
  }

  async follow(connection: Connection, topic: string, signal: AbortSignal): Promise<void> {
    const { assembler, reader } = await openModelLog(connection, topic, 'committed');
    for (let adopted: Published | undefined; !signal.aborted; assembler.add(reader.take())) {
      if (assembler.latest && assembler.latest !== adopted) this.#adopt((adopted = assembler.latest));
      await reader.fill();
    }
  }

  /** Resolves when the model has moved on, or after `milliseconds`. */
  async changed(milliseconds: number): Promise<void> {
    await once(this.#events, 'change', { signal: AbortSignal.timeout(milliseconds) }).catch(() => {});
  }

  #adopt({ manifest: { snapshot, spans }, bytes }: Published): void {
    if (snapshot.id !== this.#snapshotId) this.predictor = OnlineClassifier.restore(bytes);
    this.#snapshotId = snapshot.id;
    this.info = { version: snapshot.version, publishedAt: snapshot.publishedAt };
    this.spans = spans;
    this.#events.emit('change');
  }
}

import type { Connection } from '../client/connection.ts';
import { SetupError } from '../errors.ts';
import { type Manifest, openModelLog, type Published } from '../stored/model-log.ts';

/** A fetch is answered within a quarter of a second, even if it brings nothing. */
const SILENT_AFTER_MS = 5000;

/** Hands on each model that a model topic gains. One that is slow to take them gets several updates at once. */
export class ModelWatch {
  readonly #adopt: (published: Published) => void | Promise<void>;
  #hasModel = false;
  #heardAt = Number.NEGATIVE_INFINITY;

  constructor(adopt: (published: Published) => void | Promise<void>) {
    this.#adopt = adopt;
  }

  /** There is a model, and later ones are not being missed. */
  get isCurrent(): boolean {
    return this.#hasModel && performance.now() - this.#heardAt < SILENT_AFTER_MS;
  }

  async run(connection: Connection, topic: string, signal: AbortSignal): Promise<void> {
    const { published: first, assembler, reader } = await openModelLog(connection, topic, 'committed');
    try {
      for (let published = first; !signal.aborted; published = assembler.take(reader.take())) {
        this.#heardAt = performance.now();
        if (published) await this.#adopt(published);
        this.#hasModel ||= published !== undefined;
        await reader.fill();
      }
    } finally {
      this.#heardAt = Number.NEGATIVE_INFINITY;
    }
  }
}

export function checkFollowable({ isFrozen }: Manifest): void {
  if (isFrozen) throw new SetupError('A frozen app cannot be followed, since its model is a file. Load that instead.');
}

import { decodeSnapshot, type Snapshot } from '../../../src/snapshot/snapshot.ts';
import { applyUpdates, type ModelUpdate } from '../stored/model-log.ts';

/** The part of taking up a model that needs nothing of the follower's thread: patching, checking and parsing. */
export class Unpacker {
  #updates: ModelUpdate[] = [];
  #snapshot: Uint8Array | undefined;

  /** One at a time, since copying them all to this thread would hold the other up. */
  add(chunk: Uint8Array, starts: Pick<ModelUpdate, 'isPatch'> | null): void {
    if (starts) this.#updates.push({ ...starts, chunks: [] });
    this.#updates[this.#updates.length - 1].chunks.push(chunk);
  }

  unpack(): Snapshot {
    this.#snapshot = applyUpdates(this.#updates.splice(0), this.#snapshot);
    const stored = decodeSnapshot(this.#snapshot);
    return stored.kind === 'online' ? { ...stored, trainer: null } : stored;
  }
}

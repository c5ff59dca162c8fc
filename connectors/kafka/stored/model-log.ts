// The model topic holds what predicting needs: a whole snapshot, then patches to it, all in chunks that are keyed by their
// number. Each is written in one transaction with a manifest, which says how far the learner has got.
import { randomUUID } from 'node:crypto';
import type { Connection } from '../client/connection.ts';
import { readTail } from '../client/read-tail.ts';
import type { Reader } from '../client/reader.ts';
import type { Edge } from '../client/topics.ts';
import type { KafkaRecord, OutgoingRecord } from '../client/types.ts';
import { chunksOf } from './chunks.ts';
import { applyPatch, makePatch } from './patch.ts';
import { decodeStored, encodeStored } from './records.ts';
import type { Stored } from './schema.ts';

export type Manifest = Stored<'manifest'>;

/** A whole snapshot, or a patch to the one before. */
export interface ModelUpdate {
  isPatch: boolean;
  chunks: Uint8Array[];
}

/** The last manifest, and what leads to its model from the one that was taken before. */
export interface Published {
  manifest: Manifest;
  updates: ModelUpdate[];
}

const MANIFEST_KEY = 'manifest';
/** These bound what a reader that starts late has to fetch and apply. */
const MOST_PATCHES = 256;
const MOST_PATCH_BYTES_A_BYTE = 3;

/** Turns a model's successive snapshots into updates. */
export class UpdateMaker {
  #last: Uint8Array | undefined;
  #patches = { count: 0, bytes: 0 };

  next(snapshot: Uint8Array): ModelUpdate {
    const { count, bytes } = this.#patches;
    const hasRoom = count < MOST_PATCHES && bytes < MOST_PATCH_BYTES_A_BYTE * snapshot.length;
    const patch = this.#last && hasRoom ? makePatch(this.#last, snapshot) : null;
    this.#last = snapshot;
    this.#patches = patch ? { count: count + 1, bytes: bytes + patch.length } : { count: 0, bytes: 0 };
    return { isPatch: patch !== null, chunks: chunksOf(patch ?? snapshot) };
  }
}

export function applyUpdates(updates: ModelUpdate[], last: Uint8Array = new Uint8Array()): Uint8Array {
  return updates.reduce((bytes, { isPatch, chunks }) => {
    const body = Buffer.concat(chunks);
    return isPatch ? applyPatch(bytes, body) : body;
  }, last);
}

export function packUpdate(
  { isPatch, chunks }: ModelUpdate,
  version: number,
  last: Manifest['snapshot'] | undefined,
): { snapshot: Manifest['snapshot']; records: OutgoingRecord[] } {
  const [id, first] = isPatch && last ? [last.id, last.chunks] : [randomUUID(), 0];
  const records = chunks.map(({ buffer, byteOffset, length }, index) => ({
    key: chunkKey(first + index),
    value: Buffer.from(buffer, byteOffset, length),
    headers: { snapshot: id, startsPatch: isPatch && index === 0 ? '' : undefined },
  }));
  const snapshot = { id, chunks: first + records.length, version, publishedAt: Date.now(), hasTrainer: false };
  return { snapshot, records };
}

export function packManifest(manifest: Manifest): OutgoingRecord {
  return { key: MANIFEST_KEY, value: encodeStored('manifest', manifest) };
}

/** Puts the model topic's records back together. */
export class ModelAssembler {
  readonly #chunks = new Map<string, KafkaRecord>();
  #taken: Manifest['snapshot'] | undefined;

  /** Undefined if the records have no manifest, or if compaction has replaced some of its chunks with a newer one's. */
  take(records: KafkaRecord[]): Published | undefined {
    const last = records.findLast((record) => !isChunk(record));
    let published: Published | undefined;
    for (const record of records) {
      if (isChunk(record)) this.#chunks.set(String(record.key), record);
      else if (record === last) published = this.#assemble(decodeStored('manifest', record.value, record));
    }
    return published;
  }

  #assemble(manifest: Manifest): Published | undefined {
    const { id, chunks } = manifest.snapshot;
    const updates: ModelUpdate[] = [];
    for (let index = this.#taken?.id === id ? this.#taken.chunks : 0; index < chunks; index++) {
      const { headers, value } = this.#chunks.get(chunkKey(index)) ?? {};
      if (String(headers?.snapshot) !== id) return undefined;
      if (index === 0 || headers?.startsPatch !== undefined) updates.push({ isPatch: index > 0, chunks: [] });
      updates[updates.length - 1].chunks.push(value as Buffer);
    }
    this.#chunks.clear();
    this.#taken = manifest.snapshot;
    return { manifest, updates };
  }
}

/** Finds the last model, if it is complete. The reader and the assembler are ready to go on to later ones. */
export async function openModelLog(
  connection: Connection,
  topic: string,
  edge: Edge,
): Promise<{ published: Published | undefined; assembler: ModelAssembler; reader: Reader }> {
  let assembler = new ModelAssembler();
  const { found, reader } = await readTail(connection, { topic, partition: 0 }, edge, (records) =>
    (assembler = new ModelAssembler()).take(records),
  );
  return { published: found, assembler, reader };
}

export async function lastManifest(connection: Connection, topic: string, edge: Edge): Promise<Manifest | undefined> {
  const { found } = await readTail(connection, { topic, partition: 0 }, edge, (records) =>
    records.findLast((record) => !isChunk(record)),
  );
  return found && decodeStored('manifest', found.value, found);
}

function isChunk({ headers }: KafkaRecord): boolean {
  return headers.snapshot !== undefined;
}

function chunkKey(index: number): string {
  return `chunk-${index}`;
}

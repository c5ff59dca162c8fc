// The difference between two snapshots, as runs of new bytes and copies of old ones, deflated. Copies are found as rsync
// finds them, since a table that grows shifts all that follows it. Applying a patch costs about one copy of the
// snapshot, which matters because a reader that starts late applies hundreds.
import { deflateRawSync, inflateRawSync } from 'node:zlib';

const BLOCK = 16;
/** A shorter copy would take more room than its bytes. */
const SHORTEST_COPY = 12;
/** A copy this long shows how far the old bytes have moved, and is no chance likeness. */
const TELLING_COPY = 64;
/** A step is three words: how many new bytes, then how many to copy, and from how far away. */
const STEP_BYTES = 12;

/** Null if more than half of the new bytes would have to be sent anyway. */
export function makePatch(from: Uint8Array, to: Uint8Array): Buffer | null {
  const finder = new CopyFinder(from, to);
  const steps: number[] = [];
  const fresh = Buffer.allocUnsafe(to.length);
  let freshBytes = 0;
  for (let done = 0; done < to.length; ) {
    const { start, end, shift } = finder.next(done);
    fresh.set(to.subarray(done, start), freshBytes);
    freshBytes += start - done;
    steps.push(start - done, end - start, shift);
    if (freshBytes > to.length / 2) return null;
    done = end;
  }
  const words = Int32Array.from([to.length, steps.length / 3].concat(steps));
  return deflateRawSync(Buffer.concat([Buffer.from(words.buffer), fresh.subarray(0, freshBytes)]), { level: 1 });
}

/** It does not check that `from` is the patch's own: a snapshot has a checksum. */
export function applyPatch(from: Uint8Array, deflated: Uint8Array): Buffer {
  const patch = inflateRawSync(deflated);
  const to = Buffer.alloc(patch.readInt32LE(0));
  const stepsEnd = 8 + STEP_BYTES * patch.readInt32LE(4);
  for (let [step, fresh, done] = [8, stepsEnd, 0]; step < stepsEnd; step += STEP_BYTES) {
    const added = patch.copy(to, done, fresh, fresh + patch.readInt32LE(step));
    [fresh, done] = [fresh + added, done + added];
    const [copied, source] = [patch.readInt32LE(step + 4), done + patch.readInt32LE(step + 8)];
    to.set(from.subarray(source, source + copied), done);
    done += copied;
  }
  return to;
}

class CopyFinder {
  readonly #from: DataView;
  readonly #to: DataView;
  /** By the hash of a block of the old bytes, where it starts. */
  readonly #blocks: Int32Array;
  readonly #hashShift: number;
  #usualShift = 0;

  constructor(from: Uint8Array, to: Uint8Array) {
    [this.#from, this.#to] = [from, to].map((bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length));
    this.#hashShift = Math.clz32(Math.ceil(from.length / BLOCK) + 1) - 1;
    this.#blocks = new Int32Array(2 ** (32 - this.#hashShift));
    for (let at = 0; at + BLOCK <= from.length; at += BLOCK) this.#blocks[this.#hash(this.#from, at)] = at;
  }

  /** The first stretch of the new bytes, from `done` on, that the old ones have `shift` further on. Empty at the end. */
  next(done: number): { start: number; end: number; shift: number } {
    const [from, to] = [this.#from, this.#to];
    for (let at = done; at + BLOCK <= to.byteLength; at++) {
      let shift = this.#usualShift;
      let length = this.#matchLength(at, shift);
      if (length < SHORTEST_COPY) {
        shift = this.#blocks[this.#hash(to, at)] - at;
        length = this.#matchLength(at, shift);
        if (length < BLOCK) continue;
      }
      if (length >= TELLING_COPY) this.#usualShift = shift;
      let start = at;
      while (start > done && start + shift > 0 && to.getUint8(start - 1) === from.getUint8(start - 1 + shift)) start--;
      return { start, end: at + length, shift };
    }
    return { start: to.byteLength, end: to.byteLength, shift: 0 };
  }

  #matchLength(start: number, shift: number): number {
    const [from, to] = [this.#from, this.#to];
    const last = Math.min(to.byteLength, from.byteLength - shift) - 4;
    let at = start;
    while (at <= last && to.getInt32(at, true) === from.getInt32(at + shift, true)) at += 4;
    return at - start;
  }

  #hash(bytes: DataView, at: number): number {
    let hash = 0;
    for (let i = 0; i < BLOCK; i += 4)
      hash = Math.imul((hash >>> 15) ^ hash ^ bytes.getInt32(at + i, true), 0x9e3779b1);
    return hash >>> this.#hashShift;
  }
}

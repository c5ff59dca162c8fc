const FIRST_BITS = 6;

/** Finds a slot by its hash, several times as fast as a Map. */
export class SlotIndex {
  size = 0;
  /** Pairs of a hash and its slot plus one, at most half of them in use. A hash is at its home or in the run after it. */
  #pairs = new Int32Array(2 << FIRST_BITS);
  #shift = 32 - FIRST_BITS;
  /** Unknown to senders, who could otherwise make up values with one home. No result depends on it. */
  readonly #salt = (Math.random() * 2 ** 32) | 1;

  /** -1 if it has none. */
  get(hash: number): number {
    return this.#pairs[this.#placeOf(hash) + 1] - 1;
  }

  set(hash: number, slot: number): void {
    if (4 * this.size >= this.#pairs.length) this.#grow();
    const at = this.#placeOf(hash);
    if (this.#pairs[at + 1] === 0) this.size++;
    this.#pairs[at] = hash;
    this.#pairs[at + 1] = slot + 1;
  }

  /** The hash must be there. */
  delete(hash: number): void {
    const pairs = this.#pairs;
    const mask = pairs.length - 1;
    let hole = this.#placeOf(hash);
    for (let at = (hole + 2) & mask; pairs[at + 1] !== 0; at = (at + 2) & mask) {
      // A pair that would be cut off from its home moves into the hole.
      if (((at - this.#homeOf(pairs[at])) & mask) < ((at - hole) & mask)) continue;
      pairs[hole] = pairs[at];
      pairs[hole + 1] = pairs[at + 1];
      hole = at;
    }
    pairs[hole + 1] = 0;
    this.size--;
  }

  #homeOf(hash: number): number {
    return (Math.imul(hash, this.#salt) >>> this.#shift) << 1;
  }

  /** Where the hash is, or else where it would go. */
  #placeOf(hash: number): number {
    const pairs = this.#pairs;
    let at = this.#homeOf(hash);
    while (pairs[at] !== hash && pairs[at + 1] !== 0) at = (at + 2) & (pairs.length - 1);
    return at;
  }

  #grow(): void {
    const old = this.#pairs;
    this.#pairs = new Int32Array(2 * old.length);
    this.#shift--;
    this.size = 0;
    for (let at = 0; at < old.length; at += 2) if (old[at + 1] !== 0) this.set(old[at], old[at + 1] - 1);
  }
}

const [LEAST_CELLS, MOST_LOAD, LOAD_WHEN_RESIZED, LEAST_LOAD] = [256, 0.85, 0.6, 0.15];

/** Never 0. The salt keeps whoever chooses the ids from making them collide. */
export function hashOf(id: string, salt: number): number {
  let hash = salt;
  for (let index = 0; index < id.length; index++) {
    hash = Math.imul(hash ^ id.charCodeAt(index), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 15), 0xc2b2ae35);
    hash ^= hash >>> 16;
  }
  return hash >>> 0 || 1;
}

/**
 * From the hashes of ids to the places of their rows, in about 12 bytes an id and off the heap. Ids may share a hash, so
 * the caller checks each place that it gets. It probes linearly, and closes the gap that a removal leaves.
 */
export class IdIndex {
  /** A hash and a place for each cell. */
  #cells: Uint32Array;
  #count = 0;

  constructor(expected: number) {
    this.#cells = cellsFor(expected);
  }

  /** The place of the row with this hash that comes after `skip` others, or -1. */
  find(hash: number, skip: number): number {
    const cells = this.#cells;
    for (let at = this.#home(hash); cells[at] !== 0; at = this.#after(at)) {
      if (cells[at] === hash && skip-- === 0) return cells[at + 1];
    }
    return -1;
  }

  add(hash: number, place: number): void {
    if (2 * ++this.#count > MOST_LOAD * this.#cells.length) this.#resize();
    this.#insert(hash, place);
  }

  /** The pair must be there. */
  remove(hash: number, place: number): void {
    const cells = this.#cells;
    let gap = this.#home(hash);
    while (cells[gap] !== hash || cells[gap + 1] !== place) gap = this.#after(gap);
    for (let at = this.#after(gap); cells[at] !== 0; at = this.#after(at)) {
      const home = this.#home(cells[at]);
      if (gap < at ? gap < home && home <= at : gap < home || home <= at) continue;
      cells[gap] = cells[at];
      cells[gap + 1] = cells[at + 1];
      gap = at;
    }
    cells[gap] = 0;
    if (2 * --this.#count < LEAST_LOAD * cells.length && cells.length > 2 * LEAST_CELLS) this.#resize();
  }

  #insert(hash: number, place: number): void {
    const cells = this.#cells;
    let at = this.#home(hash);
    while (cells[at] !== 0) at = this.#after(at);
    cells[at] = hash;
    cells[at + 1] = place;
  }

  #resize(): void {
    const old = this.#cells;
    this.#cells = cellsFor(this.#count);
    for (let at = 0; at < old.length; at += 2) if (old[at] !== 0) this.#insert(old[at], old[at + 1]);
  }

  #home(hash: number): number {
    return 2 * Math.floor((hash / 2 ** 33) * this.#cells.length);
  }

  #after(at: number): number {
    return at + 2 === this.#cells.length ? 0 : at + 2;
  }
}

function cellsFor(count: number): Uint32Array {
  return new Uint32Array(2 * Math.max(LEAST_CELLS, Math.ceil(count / LOAD_WHEN_RESIZED)));
}

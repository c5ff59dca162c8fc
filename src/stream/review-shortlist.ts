export interface Listed<Item> {
  score: number;
  /** The row's place in the stream. Of two equal scores the earlier wins. */
  row: number;
  item: Item;
}

/** Keeps the highest-scoring of any number of rows, which come in order, holding at most twice as many meanwhile. */
export class Shortlist<Item> {
  readonly #size: number;
  #entries: Listed<Item>[];
  #bar: number;

  constructor(size: number, entries: readonly Listed<Item>[] = []) {
    this.#size = size;
    this.#entries = [...entries];
    this.#bar = size === 0 ? Infinity : -Infinity;
  }

  /** Ask first, so that no item is made for the many rows that stand no chance. */
  wants(score: number): boolean {
    return score > this.#bar;
  }

  add(score: number, row: number, item: Item): void {
    if (this.#entries.push({ score, row, item }) >= 2 * this.#size) this.#trim();
  }

  /** Highest first. */
  best(): Listed<Item>[] {
    this.#trim();
    return [...this.#entries];
  }

  #trim(): void {
    this.#entries = this.#entries.sort((a, b) => b.score - a.score || a.row - b.row).slice(0, this.#size);
    this.#bar = this.#entries[this.#size - 1]?.score ?? this.#bar;
  }
}

export interface Linked<T> {
  older: T | null;
  newer: T | null;
}

/**
 * First in, first out, with removal from anywhere in constant time. A Map cannot serve: finding its first key walks
 * over every key deleted since V8 last rebuilt the table.
 */
export class Queue<T extends Linked<T>> {
  oldest: T | null = null;
  size = 0;
  #newest: T | null = null;

  push(item: T): void {
    item.older = this.#newest;
    if (this.#newest === null) this.oldest = item;
    else this.#newest.newer = item;
    this.#newest = item;
    this.size++;
  }

  remove(item: T): void {
    if (item.older === null) this.oldest = item.newer;
    else item.older.newer = item.newer;
    if (item.newer === null) this.#newest = item.older;
    else item.newer.older = item.older;
    item.older = null;
    item.newer = null;
    this.size--;
  }
}

import { Heap } from '../../../src/stream/heap.ts';
import { Sampling } from '../../../src/stream/join-sampling.ts';
import type { Group, Slot } from '../../../src/stream/join-store.ts';
import { type HeldEvent, type HeldLabel, MOST_ROWS } from '../stored/join-pages.ts';
import { type OpenPage, oldestRow, type Page, topRow } from './pages.ts';

/** A slot whose entry is in a page, or, with no page, has yet to be put in one. */
export interface PagedSlot extends Slot<HeldEvent, HeldLabel> {
  page: Page | null;
  row: number;
  arrival: number;
}

export interface PageReader {
  read(page: Page, choose: (page: OpenPage) => number): PagedSlot;
  /** Puts every entry in a page. */
  seal(): void;
}

export const PAGE_BYTES: number = 2 ** 15;

/**
 * The entries of one state, by their pages. A page's keys in the heaps are brought up to date only when it comes to the
 * top, which is safe because losing a row can only move it down.
 */
export class PageGroup implements Group<PagedSlot> {
  /** With the entries that are in no page yet, which the store counts. */
  count = 0;
  bytes = 0;
  readonly sampling: Sampling = new Sampling();
  /** The pages that are less than half full. */
  readonly sparse: Set<Page> = new Set();
  readonly #reader: PageReader;
  readonly #byAge = new Heap<'agePlace', Page>('agePlace', ({ filedArrival }) => filedArrival);
  readonly #byRank = new Heap<'rankPlace', Page>('rankPlace', ({ newestArrival }) => -newestArrival);
  /** A page is ranked only once room is short. */
  readonly #unranked = new Heap<'arrivalPlace', Page>('arrivalPlace', ({ number }) => number);
  #unrankedRows = 0;

  constructor(reader: PageReader) {
    this.#reader = reader;
  }

  add(page: Page): void {
    this.count += page.count;
    this.bytes += page.bytes;
    this.sampling.arrivals = Math.max(this.sampling.arrivals, page.newestArrival + 1);
    this.#fileByAge(page);
    this.#unranked.add(page, page.newestArrival);
    this.#unrankedRows += page.count;
    if (isSparse(page)) this.sparse.add(page);
  }

  /** Call when a page has lost a row of this size. */
  struck(page: Page, bytes: number): void {
    this.count--;
    this.bytes -= bytes;
    if (page.rankPlace < 0) this.#unrankedRows--;
    if (page.count > 0) {
      if (isSparse(page)) this.sparse.add(page);
      return;
    }
    this.sparse.delete(page);
    this.#byAge.remove(page);
    if (page.rankPlace < 0) this.#unranked.remove(page);
    else this.#byRank.remove(page);
  }

  /** Entries that are in no page yet are not looked at. */
  overdue(now: number, ttl: number): PagedSlot | undefined {
    for (let page = this.#byAge.least; page !== undefined; page = this.#byAge.least) {
      if (page.filedArrival === page.oldestArrival)
        return now - page.oldest > ttl ? this.#reader.read(page, oldestRow) : undefined;
      this.#byAge.remove(page);
      this.#fileByAge(page);
    }
    return undefined;
  }

  found({ page, arrival }: PagedSlot, room: number): void {
    this.sampling.found(arrival, page !== null && page.rankPlace >= 0, room);
  }

  chooseVictim(): PagedSlot {
    if (this.#byAge.least === undefined) this.#reader.seal();
    const spared = this.sampling.spared(this.count);
    while (this.#unrankedRows > spared || this.#byRank.least === undefined) {
      const page = this.#unranked.least as Page;
      this.#unranked.remove(page);
      this.#unrankedRows -= page.count;
      this.#byRank.add(page, -page.topRank);
    }
    let page = this.#byRank.least;
    for (; this.#byRank.leastKey !== -page.topRank; page = this.#byRank.least) {
      this.#byRank.remove(page);
      this.#byRank.add(page, -page.topRank);
    }
    this.sampling.giveUp(page.topRank, this.count);
    return this.#reader.read(page, topRow);
  }

  #fileByAge(page: Page): void {
    page.filedArrival = page.oldestArrival;
    this.#byAge.add(page, page.oldest);
  }
}

function isSparse({ count, bytes }: Page): boolean {
  return count < MOST_ROWS / 2 && bytes < PAGE_BYTES / 2;
}

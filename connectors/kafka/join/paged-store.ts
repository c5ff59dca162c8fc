import { rankOf } from '../../../src/stream/join-sampling.ts';
import { JoinStore, type State } from '../../../src/stream/join-store.ts';
import type { BaselineGuesses } from '../../../src/stream/scores.ts';
import {
  type Entry,
  entryOf,
  type HeldEvent,
  type HeldLabel,
  MOST_ROWS,
  ROW_BYTES,
  type Row,
  textOfEntry,
} from '../stored/join-pages.ts';
import type { JoinCheckpoint } from './changelog.ts';
import { hashOf, IdIndex } from './id-index.ts';
import { PAGE_BYTES, PageGroup, type PagedSlot, type PageReader } from './page-group.ts';
import { type OpenPage, type Page, type PageLog, Pages } from './pages.ts';

type Saved = JoinCheckpoint['pages'];
type NewRow = Row & { guesses: BaselineGuesses | null };

/** Sparse pages are merged when a group has this many, and at most so many at a time. */
const [MANY_SPARSE, MOST_MERGED] = [16, 256];
/** A guess at the text of a row beside its event's, until it is written. */
const FIELDS_BYTES = 50;

/**
 * A join's entries in the pages of a changelog. Memory holds an index of the ids, a few numbers for each page, and the
 * entries that have changed since the last `seal`. So an entry that changes twice in one commit is written once.
 */
export class PagedStore extends JoinStore<HeldEvent, HeldLabel> implements PageReader {
  readonly groups: Record<State, PageGroup> = {
    waiting: new PageGroup(this),
    early: new PageGroup(this),
    joined: new PageGroup(this),
    expired: new PageGroup(this),
  };
  readonly #pages: Pages;
  readonly #index: IdIndex;
  readonly #salt: number;
  readonly #fresh = new Map<string, PagedSlot>();

  private constructor(log: PageLog, { salt, rows }: Saved, maxCount: number, maxBytes: number) {
    super(maxCount, maxBytes);
    this.#pages = new Pages(log);
    this.#index = new IdIndex(rows);
    this.#salt = salt;
  }

  /** Throws DamagedDisk unless the log holds just what `saved` describes. */
  static async load(log: PageLog, saved: Saved, maxCount: number, maxBytes: number): Promise<PagedStore> {
    const store = new PagedStore(log, saved, maxCount, maxBytes);
    await store.#pages.load(saved.digest, (page, hashes) => store.#file(page, hashes));
    return store;
  }

  get(id: string): PagedSlot | undefined {
    const fresh = this.#fresh.get(id);
    if (fresh !== undefined) return fresh;
    const hash = hashOf(id, this.#salt);
    for (let skip = 0, place = this.#index.find(hash, 0); place >= 0; place = this.#index.find(hash, ++skip)) {
      const slot = this.#slotAt(this.#pages.open(this.#pages.at(Math.floor(place / MOST_ROWS))), place % MOST_ROWS);
      if (slot.id === id) return slot;
    }
    return undefined;
  }

  put(id: string, old: PagedSlot | undefined, entry: Entry, guesses: BaselineGuesses | null): PagedSlot {
    if (old !== undefined) this.#leave(old);
    const { sampling, count } = this.groups[entry.state];
    return this.#enter({ id, entry, guesses, page: null, row: 0, arrival: sampling.arrive(count + 1) });
  }

  amend(slot: PagedSlot, entry: Entry): void {
    this.#leave(slot);
    [slot.entry, slot.page] = [entry, null];
    this.#enter(slot);
  }

  delete(slot: PagedSlot): void {
    this.#leave(slot);
    this.#fresh.delete(slot.id);
  }

  read(page: Page, choose: (page: OpenPage) => number): PagedSlot {
    const open = this.#pages.open(page);
    return this.#slotAt(open, choose(open));
  }

  /** Voids every slot that has been handed out. */
  seal(): void {
    const rows: Record<State, NewRow[]> = { waiting: [], early: [], joined: [], expired: [] };
    for (const slot of this.#fresh.values()) {
      const { id, entry, arrival, guesses } = slot;
      const [rank, hash, text] = [rankOf(id), hashOf(id, this.#salt), textOfEntry(id, entry)];
      rows[entry.state].push({ since: entry.since, arrival, rank, hash, text, guesses });
      this.#leave(slot);
    }
    this.#fresh.clear();
    for (const state of Object.keys(rows) as State[]) {
      const { sparse } = this.groups[state];
      const merged = sparse.size < MANY_SPARSE ? [] : [...sparse].slice(0, MOST_MERGED);
      this.#write(state, [...merged.flatMap((page) => this.#empty(page)), ...rows[state]]);
    }
  }

  /** Gives the changelog all that has changed, and gives what the checkpoint must say of it. */
  save(): Saved {
    if (this.#fresh.size > 0) this.seal();
    this.#pages.save();
    const rows = Object.values(this.groups).reduce((sum, { count }) => sum + count, 0);
    return { salt: this.#salt, rows, digest: this.#pages.digest };
  }

  #slotAt(page: OpenPage, row: number): PagedSlot {
    const { rows, state, guesses } = page;
    const arrival = rows.arrival(row);
    const { id, entry } = entryOf(state, rows.since(row), arrival, rows.text(row));
    return { id, entry, guesses, page, row, arrival };
  }

  #enter(slot: PagedSlot): PagedSlot {
    const group = this.groups[slot.entry.state];
    group.count++;
    group.bytes += guessBytes(slot);
    this.#fresh.set(slot.id, slot);
    return slot;
  }

  #leave(slot: PagedSlot): void {
    if (slot.page !== null) return this.#strike(this.#pages.open(slot.page), slot.row);
    const group = this.groups[slot.entry.state];
    group.count--;
    group.bytes -= guessBytes(slot);
  }

  #strike(page: OpenPage, row: number): void {
    const bytes = page.rows.size(row);
    this.#index.remove(page.hashes[row], page.number * MOST_ROWS + row);
    this.#pages.strike(page, row);
    this.groups[page.state].struck(page, bytes);
  }

  /** Takes all the rows out of a page. */
  #empty(page: Page): NewRow[] {
    const open = this.#pages.open(page);
    const { rows, hashes, guesses } = open;
    return hashes.flatMap((hash, row) => {
      if (hash === 0) return [];
      this.#strike(open, row);
      const [since, arrival, rank, text] = [rows.since(row), rows.arrival(row), rows.rank(row), rows.text(row)];
      return { since, arrival, rank, hash, text, guesses };
    });
  }

  #write(state: State, rows: NewRow[]): void {
    rows.sort((a, b) => a.since - b.since || a.arrival - b.arrival);
    for (let start = 0, end = 0; start < rows.length; start = end) {
      const last = Math.min(rows.length, start + MOST_ROWS);
      let bytes = ROW_BYTES + rows[end++].text.length;
      // A large event may only just fit a record, so it gets a page of its own.
      while (end < last && (bytes += ROW_BYTES + rows[end].text.length) <= PAGE_BYTES) end++;
      const page = this.#pages.create(state, rows.slice(start, end));
      page.guesses = rows[start].guesses;
      this.#file(page, page.hashes);
    }
  }

  #file(page: Page, hashes: number[]): void {
    for (let row = 0; row < hashes.length; row++) {
      if (hashes[row] !== 0) this.#index.add(hashes[row], page.number * MOST_ROWS + row);
    }
    this.groups[page.state].add(page);
  }
}

function guessBytes({ id, entry }: PagedSlot): number {
  return ROW_BYTES + id.length + ('event' in entry ? FIELDS_BYTES + entry.event.text.length : 0);
}

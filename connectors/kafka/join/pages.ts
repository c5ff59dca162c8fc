import { crc32c } from '#codecs';
import type { State } from '../../../src/stream/join-store.ts';
import type { BaselineGuesses } from '../../../src/stream/scores.ts';
import { decodeSummary, encodeSummary, type Row, Rows, type Summary } from '../stored/join-pages.ts';
import type { Changelog } from './changelog.ts';
import { DamagedDisk } from './disk.ts';

export type PageLog = Pick<Changelog, 'get' | 'set' | 'negatives'>;

const CACHE_BYTES = 2 ** 22;
const NOTHING = Buffer.alloc(0);

/** What stays in memory of a page. */
export class Page implements Summary {
  readonly number: number;
  readonly state: State;
  readonly checksum: number;
  readonly newestArrival: number;
  bytes: number;
  oldest: number;
  oldestArrival: number;
  topRank: number;
  /** Of the rows that still count. */
  count = 0;
  /** The checksum of its summary in the changelog. */
  seal = 0;
  /** Set while the page is cached, and the hashes also while it has changes to save. */
  rows: Rows | null = null;
  hashes: number[] | null = null;
  /** The baselines' answers when its first row came. They are not stored. */
  guesses: BaselineGuesses | null = null;
  /** These four are its group's. */
  agePlace = -1;
  rankPlace = -1;
  arrivalPlace = -1;
  filedArrival = 0;

  constructor(number: number, summary: Summary, hashes: number[]) {
    this.number = number;
    this.state = summary.state;
    this.checksum = summary.checksum;
    this.newestArrival = summary.newestArrival;
    this.bytes = summary.bytes;
    this.oldest = summary.oldest;
    this.oldestArrival = summary.oldestArrival;
    this.topRank = summary.topRank;
    for (const hash of hashes) if (hash !== 0) this.count++;
  }
}

export type OpenPage = Page & { rows: Rows; hashes: number[] };

/**
 * Reads and writes pages. The checkpoint has a digest of the summaries, and each summary the checksum of its rows, so
 * nothing is believed of the disk that Kafka does not vouch for. A page's number is used again once the page is gone,
 * so the changelog compacts to the size of the join however many ids pass through.
 */
export class Pages {
  digest = 0;
  readonly #log: PageLog;
  readonly #all: (Page | undefined)[] = [];
  readonly #freeNumbers: number[] = [];
  readonly #changed = new Set<Page>();
  /** Oldest first. */
  readonly #cached = new Set<Page>();
  #cachedBytes = 0;

  constructor(log: PageLog) {
    this.#log = log;
  }

  /** Hands each stored page to `take`. If they turn out not to match `digest`, all that it was given is void. */
  async load(digest: number, take: (page: Page, hashes: number[]) => void): Promise<void> {
    for await (const summaries of this.#log.negatives()) {
      for (const [key, bytes] of summaries) {
        const [number, found] = [-key - 1, decodeSummary(bytes)];
        if (found === undefined || number < this.#all.length || number >= 2 ** 24) throw damage();
        while (this.#all.length < number) this.#freeNumbers.push(this.#all.push(undefined) - 1);
        const page = new Page(number, found.summary, found.hashes);
        this.#all.push(page);
        this.#reseal(page, crc32c(bytes, number));
        take(page, found.hashes);
      }
    }
    if (this.digest !== digest) throw damage();
  }

  at(number: number): Page {
    return this.#all[number] as Page;
  }

  /** The rows must be in the order of their times. */
  create(state: State, list: Row[]): OpenPage {
    const [rows, hashes] = [Rows.of(list), list.map(({ hash }) => hash)];
    const [{ since: oldest, arrival: oldestArrival }] = list;
    const checksum = crc32c(rows.bytes);
    const summary = { state, checksum, bytes: 0, oldest, oldestArrival, topRank: 0, newestArrival: 0 };
    for (const [row, { rank, arrival }] of list.entries()) {
      summary.bytes += rows.size(row);
      summary.topRank = Math.max(summary.topRank, rank);
      summary.newestArrival = Math.max(summary.newestArrival, arrival);
    }
    const page = new Page(this.#freeNumbers.pop() ?? this.#all.length, summary, hashes);
    this.#all[page.number] = page;
    this.#log.set(page.number + 1, rows.bytes);
    this.#changed.add(page);
    return this.#cache(page, rows, hashes);
  }

  /** The result holds until another page is opened or created. */
  open(page: Page): OpenPage {
    if (page.rows !== null) return page as OpenPage;
    const [hashes, bytes] = [page.hashes ?? this.#readHashes(page), this.#log.get(page.number + 1)];
    if (bytes === undefined || crc32c(bytes) !== page.checksum) throw damage();
    return this.#cache(page, new Rows(bytes, hashes.length), hashes);
  }

  /** Takes a row out of the count, and with the last one the page. */
  strike(page: OpenPage, row: number): void {
    const { rows, hashes } = page;
    hashes[row] = 0;
    page.bytes -= rows.size(row);
    if (--page.count === 0) return this.#free(page);
    this.#changed.add(page);
    if (rows.arrival(row) === page.oldestArrival) {
      let next = row + 1;
      while (hashes[next] === 0) next++;
      page.oldest = rows.since(next);
      page.oldestArrival = rows.arrival(next);
    }
    if (rows.rank(row) === page.topRank) page.topRank = rows.rank(topRow(page));
  }

  /** Gives the changelog the summaries that have changed. */
  save(): void {
    for (const page of this.#changed) {
      const bytes = encodeSummary(page, page.hashes as number[]);
      this.#log.set(-page.number - 1, bytes);
      this.#reseal(page, crc32c(bytes, page.number));
      if (page.rows === null) page.hashes = null;
    }
    this.#changed.clear();
  }

  #readHashes({ number, seal }: Page): number[] {
    const bytes = this.#log.get(-number - 1);
    const found = bytes !== undefined && crc32c(bytes, number) === seal && decodeSummary(bytes);
    if (!found) throw damage();
    return found.hashes;
  }

  #free(page: Page): void {
    this.#changed.delete(page);
    this.#uncache(page);
    this.#reseal(page, 0);
    this.#all[page.number] = undefined;
    this.#freeNumbers.push(page.number);
    for (const key of [page.number + 1, -page.number - 1]) this.#log.set(key, NOTHING);
  }

  /** A sum, since checksums that are combined by exclusive or would not notice two pages changing places. */
  #reseal(page: Page, seal: number): void {
    this.digest = (this.digest - page.seal + seal) >>> 0;
    page.seal = seal;
  }

  #cache(page: Page, rows: Rows, hashes: number[]): OpenPage {
    this.#cachedBytes += rows.bytes.length;
    for (const old of this.#cached) {
      if (this.#cachedBytes <= CACHE_BYTES) break;
      this.#uncache(old);
    }
    this.#cached.add(page);
    [page.rows, page.hashes] = [rows, hashes];
    return page as OpenPage;
  }

  #uncache(page: Page): void {
    this.#cached.delete(page);
    this.#cachedBytes -= (page.rows as Rows).bytes.length;
    page.rows = null;
    if (!this.#changed.has(page)) page.hashes = null;
  }
}

export function oldestRow({ hashes }: OpenPage): number {
  let row = 0;
  while (hashes[row] === 0) row++;
  return row;
}

export function topRow({ rows, hashes }: OpenPage): number {
  let top = -1;
  for (let row = 0; row < hashes.length; row++) {
    if (hashes[row] !== 0 && (top < 0 || rows.rank(row) > rows.rank(top))) top = row;
  }
  return top;
}

function damage(): DamagedDisk {
  return new DamagedDisk("The join's file does not agree with Kafka");
}

import { mix } from '../random.ts';
import { type ResolvedReview, type ReviewOptions, resolveReviewOptions } from './review-options.ts';
import { type Listed, Shortlist } from './review-shortlist.ts';

export interface ReviewPick<Item> {
  item: Item;
  /** It was drawn at random, so its checked label is an audit. */
  audit: boolean;
}

/** Plain JSON if the items are. */
export interface ReviewState<Item> {
  /** The rows offered in all rounds, and in this one. */
  rows: number;
  rowsInRound: number;
  worthiest: Listed<Item>[];
  drawn: Listed<Item>[];
}

const NO_PICKS: readonly never[] = Object.freeze([]);

/**
 * Picks the rows for people to check: in each round the worthiest, and a random share for the audit. The draw looks at
 * nothing but a row's number, so it is a fair sample of all rows, the worthiest among them.
 */
export class ReviewPicker<Item> {
  readonly #options: ResolvedReview;
  #rows: number;
  #rowsInRound: number;
  #worthiest: Shortlist<Item>;
  #drawn: Shortlist<Item>;

  /** With the `state` of another picker, it carries on as that one would have. */
  constructor(options: ReviewOptions = {}, state?: ReviewState<Item>) {
    this.#options = resolveReviewOptions(options);
    this.#rows = state?.rows ?? 0;
    this.#rowsInRound = state?.rowsInRound ?? 0;
    [this.#worthiest, this.#drawn] = this.#shortlists(state);
  }

  /** `makeItem` is called at once or never. Gives the round's picks if this row ends it, and otherwise none. */
  offer(worth: number, makeItem: () => Item): readonly ReviewPick<Item>[] {
    const row = this.#rows;
    const lot = this.#draw(row);
    const [isWorthy, isDrawn] = [this.#worthiest.wants(worth), this.#drawn.wants(lot)];
    if (isWorthy || isDrawn) {
      const item = makeItem();
      if (isWorthy) this.#worthiest.add(worth, row, item);
      if (isDrawn) this.#drawn.add(lot, row, item);
    }
    this.#rows++;
    return ++this.#rowsInRound >= (this.#options.outOf ?? Infinity) ? this.endRound() : NO_PICKS;
  }

  /**
   * The round's picks, best first, with the audit's spread evenly among them: whoever stops early has still checked the
   * best rows and a fair sample. A round cut short of `outOf` gets its share of the budget.
   */
  endRound(): ReviewPick<Item>[] {
    const { budget, auditShare, outOf } = this.#options;
    const rows = this.#rowsInRound;
    const count = Math.min(budget, rows, Math.ceil((budget * rows) / (outOf ?? 1)));
    // Rounded by lot, or a small budget would never have an audit.
    const audits = this.#drawn.best().slice(0, Math.floor(count * auditShare + this.#draw(-this.#rows)));
    const audited = new Set(audits.map(({ row }) => row));
    const others = this.#worthiest.best().filter(({ row }) => !audited.has(row));
    this.#rowsInRound = 0;
    [this.#worthiest, this.#drawn] = this.#shortlists();

    const picks: ReviewPick<Item>[] = [];
    for (let [audit, other] = [0, 0]; picks.length < Math.min(count, audits.length + others.length); ) {
      const isAudit = other === others.length || audit * count < (picks.length + 1) * audits.length;
      picks.push({ item: (isAudit ? audits[audit++] : others[other++]).item, audit: isAudit });
    }
    return picks;
  }

  state(): ReviewState<Item> {
    const [worthiest, drawn] = [this.#worthiest.best(), this.#drawn.best()];
    return { rows: this.#rows, rowsInRound: this.#rowsInRound, worthiest, drawn };
  }

  #shortlists(state?: ReviewState<Item>): [Shortlist<Item>, Shortlist<Item>] {
    const { budget, auditShare } = this.#options;
    return [new Shortlist(budget, state?.worthiest), new Shortlist(Math.ceil(budget * auditShare), state?.drawn)];
  }

  /** From [0, 1). A function of its number, so there is no generator to save. */
  #draw(number: number): number {
    return (mix(mix(number) ^ mix(this.#options.seed + 0x9e3779b9)) >>> 0) / 2 ** 32;
  }
}

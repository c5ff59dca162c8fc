import { composed } from './cells.ts';
import { quote } from './errors.ts';
import type { ReadOptions } from './types.ts';

/** A spelling is a slip when another is this many times as common. Codes such as Aa and AA are closer than that. */
const SLIP_RATIO = 5;
const FEWEST_FOR_CATEGORY = 3;

/** Mends the letter case of a column's categories, going by how its sample spells them. */
export class Spellings {
  readonly #column: string;
  readonly #counts = new Map<string, number>();
  readonly #commonest = new Map<string, string>();
  #onNote: ReadOptions['onNote'];

  constructor(column: string, sample: readonly string[], onNote: ReadOptions['onNote']) {
    this.#column = column;
    this.#onNote = onNote;
    for (const text of sample.filter((cell) => /^\D./.test(cell)).map(composed)) {
      this.#counts.set(text, this.#count(text) + 1);
      const rival = this.#commonest.get(text.toLowerCase());
      if (rival === undefined || this.#count(text) > this.#count(rival)) this.#commonest.set(text.toLowerCase(), text);
    }
  }

  usual(category: string, line: number): string {
    const usual = this.#commonest.get(category.toLowerCase()) ?? category;
    // A value that hardly repeats is free text, where case varies as a matter of course.
    if (usual === category || this.#count(usual) < FEWEST_FOR_CATEGORY) return category;
    const isSlip = this.#count(usual) >= SLIP_RATIO * Math.max(1, this.#count(category));
    const outcome = isSlip
      ? `is read as ${quote(usual)} (--exact-spelling keeps them apart)`
      : `differs from ${quote(usual)} only in letter case, and is a category of its own`;
    this.#onNote?.(`line ${line}: ${quote(category)} in column ${quote(this.#column)} ${outcome}`);
    this.#onNote = undefined;
    return isSlip ? usual : category;
  }

  #count(text: string): number {
    return this.#counts.get(text) ?? 0;
  }
}

import { InputError } from '../../src/errors.ts';
import { exactly } from '../../src/features/values/integers.ts';
import type { Label } from '../../src/types.ts';
import { type CellReader, clean, detach, composed } from './cells.ts';
import type { Role } from './columns.ts';
import { quote } from './errors.ts';
import type { Annotations, ReadOptions } from './types.ts';

const MOST_REMEMBERED = 10_000;
const LONGEST_SOURCE = 200;
const YES = /^(?:true|t|yes|y|x|1|1\.0)$/i;
const NO = /^(?:false|f|no|n|0|0\.0)$/i;

export function noAnnotations(): Annotations {
  return { labels: [], truths: [], weights: [], trusted: [], sources: [], auditOf: [], ids: [] };
}

/** Reads the cells that are about a row and not part of it: its labels, weight, trust, source and id. */
export class AnnotationReader {
  readonly #cells: CellReader;
  readonly #options: ReadOptions;
  readonly #labelOfCell = new Map<string, Label | null>();
  readonly #labelOfKey = new Map<string, Label>();

  constructor(cells: CellReader, options: ReadOptions) {
    this.#cells = cells;
    this.#options = options;
    for (const label of options.classes ?? []) {
      this.#labelOfCell.set(String(label), label);
      this.#labelOfKey.set(this.#key(String(label)), label);
    }
  }

  /** Adds one row, or throws and adds nothing. `at` says where in the row each role's value is. */
  add(into: Annotations, row: readonly unknown[], at: Partial<Record<Role, number>>): void {
    const label = at.label === undefined ? undefined : this.#label(row[at.label]);
    const truth = at.truth === undefined ? undefined : this.#label(row[at.truth]);
    const weight = at.weight === undefined ? undefined : this.#weight(toText(row[at.weight]));
    const trusted = at.trusted === undefined ? undefined : this.#trusted(toText(row[at.trusted]));
    const source = at.source === undefined ? undefined : this.#source(row[at.source]);
    const auditOf = at.auditOf === undefined ? undefined : this.#label(row[at.auditOf]);
    if (label !== undefined) into.labels.push(label);
    if (truth !== undefined) into.truths.push(truth);
    if (weight !== undefined) into.weights.push(weight);
    if (trusted !== undefined) into.trusted.push(trusted);
    if (source !== undefined) into.sources.push(source);
    if (auditOf !== undefined) into.auditOf.push(auditOf);
    if (at.id === undefined) return;
    const id = row[at.id];
    into.ids.push(typeof id === 'number' ? id : toText(id));
  }

  #label(value: unknown): Label | null {
    if (value == null) return null;
    if (typeof value === 'object') throw new InputError(`the label ${quote(toText(value))} is not a single value`);
    const cell = typeof value === 'string' ? value : toText(value);
    let label = this.#labelOfCell.get(cell);
    if (label === undefined) {
      label = this.#firstSpelling(
        typeof value === 'number' || typeof value === 'boolean' ? value : detach(composed(clean(cell))),
      );
      if (this.#labelOfCell.size < MOST_REMEMBERED) this.#labelOfCell.set(detach(cell), label);
    }
    return label;
  }

  #firstSpelling(label: Label): Label | null {
    const text = String(label);
    if (this.#cells.isGap(text)) {
      if (text) this.#note(`${quote(text)} is read as no label (--missing sets what counts as a gap)`);
      return null;
    }
    const key = this.#key(text);
    const first = this.#labelOfKey.get(key) ?? label;
    if (this.#labelOfKey.size < MOST_REMEMBERED) this.#labelOfKey.set(key, first);
    if (String(first) !== text) {
      this.#note(`the label ${quote(text)} is read as ${quote(String(first))} (--exact-spelling keeps them apart)`);
    }
    return first;
  }

  /** What two spellings of one class have in common. */
  #key(text: string): string {
    if (this.#options.exactSpelling) return text;
    const plain = text.normalize('NFKC').replace(/^(-?\d+)[.,]0+$|^(.*\p{L})\.$/u, '$1$2');
    // In character recognition, "a" and "A" are two classes.
    return plain.length === 1 ? plain : plain.toLowerCase();
  }

  #note(note: string): void {
    if (this.#labelOfCell.size < MOST_REMEMBERED) this.#options.onNote?.(note);
  }

  #weight(text: string): number {
    const weight = this.#cells.value(text) ?? 1;
    if (typeof weight === 'number' && weight >= 0 && weight < Infinity) return weight;
    throw new InputError(`the weight ${quote(text)} is not a number of 0 or more`);
  }

  #source(value: unknown): string | null {
    const text = toText(value);
    if (this.#cells.isGap(text)) return null;
    if (typeof value !== 'object' && text.length <= LONGEST_SOURCE) return detach(composed(text));
    // An event's `source` is read unasked, and may be something else, such as Debezium's record of its database.
    if (this.#options.source === undefined) return null;
    throw new InputError(`the source ${quote(text)} is not a name of up to ${LONGEST_SOURCE} characters`);
  }

  #trusted(text: string): boolean {
    if (YES.test(text)) return true;
    if (NO.test(text) || this.#cells.isGap(text)) return false;
    throw new InputError(
      `${quote(text)} does not say whether the label is trusted: use true or false, yes or no, 1 or 0`,
    );
  }
}

export function toText(value: unknown): string {
  if (value == null) return '';
  if (typeof value === 'string') return clean(value);
  if (value instanceof Date) return value.toJSON() ?? '';
  if (typeof value !== 'object') return String(value as number);
  return JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? exactly(part) : part));
}

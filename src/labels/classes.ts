import { InputError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { check } from '../snapshot/checks.ts';
import type { Label } from '../types.ts';

export function checkLabel(label: unknown): asserts label is Label {
  if (typeof label === 'string') {
    if (label.length <= LIMITS.labelLength) return;
    throw new InputError(`the label "${label.slice(0, 40)}…" is over ${LIMITS.labelLength} characters long`);
  }
  if (typeof label === 'boolean' || Number.isFinite(label)) return;
  const given = typeof label === 'number' || label == null ? String(label) : `of type ${typeof label}`;
  throw new InputError(`a label must be a string, a finite number or a boolean, not ${given}`);
}

/** Two classes share one score, whose target is +1 for the first. */
export function outputsFor(classes: number): number {
  return classes === 2 ? 1 : classes;
}

/** The classes in order of first appearance. Labels with the same text are one class. */
export class Classes {
  /** Replaced, never changed, when a class is added. */
  labels: readonly Label[] = Object.freeze([]);
  /** Each label's text, or the integer that it spells, which V8 stores under without parsing it again. */
  readonly #keys: (string | number)[] = [];
  /** Holds each label both as first given and as text, so that the usual look-up converts nothing. */
  readonly #indices = new Map<Label, number>();
  #blank: Record<string, number> = {};

  get size(): number {
    return this.#keys.length;
  }

  get hasRoom(): boolean {
    return this.size < LIMITS.classes;
  }

  /** The class's index, or -1 for a label that is valid but new. */
  indexOf(label: unknown): number {
    const index = this.#indices.get(label as Label);
    if (index !== undefined) return index;
    checkLabel(label);
    return this.#indices.get(String(label)) ?? -1;
  }

  checkRoom(newClasses: number, label: Label): void {
    if (this.size + newClasses <= LIMITS.classes) return;
    throw new InputError(`the label "${label}" would take the model past its limit of ${LIMITS.classes} classes`);
  }

  add(label: Label): number {
    const index = this.#keys.push(String(Number(label) | 0) === String(label) ? Number(label) | 0 : String(label)) - 1;
    this.#indices.set(label, index).set(String(label), index);
    this.labels = Object.freeze([...this.labels, label === 0 ? 0 : label]);
    // A computed key in a literal is an own property, even when it is `__proto__`.
    this.#blank = { ...this.#blank, [String(label)]: 0.5 };
    return index;
  }

  remove(index: number): void {
    const labels = this.labels.toSpliced(index, 1);
    this.labels = Object.freeze([]);
    this.#keys.length = 0;
    this.#indices.clear();
    this.#blank = {};
    for (const label of labels) this.add(label);
  }

  /** A plain object with one value for each class, keyed by the label's text. */
  keyed(values: ArrayLike<number>): Record<string, number> {
    const record = { ...this.#blank };
    for (let i = 0; i < this.#keys.length; i++) record[this.#keys[i]] = values[i];
    return record;
  }

  save(): Label[] {
    return this.labels.slice();
  }

  load(labels: readonly Label[]): void {
    for (const label of labels) {
      check(this.indexOf(label) < 0, `the class "${label}" comes twice`);
      this.checkRoom(1, label);
      this.add(label);
    }
  }
}

import { InputError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { hashText } from '../random.ts';

/** Inputs by name; a nested one is named by its path, as in `user.country`, and a role covers all that is inside. */
export interface ColumnRoles {
  /** Read as words. A string with a space in it is read so without being named here. */
  text?: readonly string[];
  /** Read as categories, even where the values are numbers or hold spaces. */
  categorical?: readonly string[];
  ignore?: readonly string[];
}

type Role = keyof ColumnRoles | 'auto';

/** Letter case is left out, so that a header in capitals gives the same model. */
export function hashName(name: string): number {
  return hashText(name.toLowerCase(), 0);
}

const MAX_CACHED = 40_000;
const MOST_STRINGS = { aField: 512, inAll: 16_384 };
/** In a key, comes before the name of another reading of an input, as in `zip.\0code`. */
const ALTERNATIVE = '\0';

/** The input that a key belongs to. */
export function nameOfKey(key: string): string {
  const at = key.indexOf(`.${ALTERNATIVE}`);
  return at < 0 ? key : key.slice(0, at);
}

/** With a star for each position in a nested list, as in `items.*.sku`. */
export function starred(key: string): string {
  return key.replace(/\.\d+(?=\.|$)/g, '.*');
}

function parentsOf(name: string): string[] {
  return Array.from(name.matchAll(/\./g), ({ index }) => name.slice(0, index));
}

/** A place in a record. Fields only cache look-ups: dropping them changes no result. */
export class Field {
  /** Its column in the schema goes by this. It is the name, except for another reading of an input. */
  readonly key: string;
  readonly name: string;
  readonly isAlternative: boolean;
  readonly folded: string;
  /** Seeds its tokens and weights. The schema gives another to a name that differs from an earlier one only in case. */
  hash: number;
  readonly role: Role;
  /** The schema's column and numeric input for this name, once the reader has found them. */
  column = -1;
  input = -1;
  /** Its place in the last observation that had it. */
  entry = 0;
  /** Whether a model of format 1 learned its strings as they were spelled, and whether it learned inputs inside it. */
  isLiteral = false;
  hasParts = false;
  /** For a field of a record in a nested list, the one that gathers it over the list: `items.*.sku` for `items.0.sku`. */
  pooled: Field | undefined;
  /** For an item of a nested list, that list. */
  list: Field | undefined;
  code: Field | undefined;
  /** Its first strings that are no bare words and are read just as they are, and whether each is text. */
  plainStrings: Map<string, boolean> | undefined;
  children: Map<string | number, Field> | undefined;
  /** The children in the order that the last record had them, which the next one usually repeats. */
  readonly lastKeys: (string | number)[] = [];
  readonly lastChildren: Field[] = [];

  constructor(key: string, role: Role) {
    this.key = key;
    this.name = nameOfKey(key);
    this.isAlternative = this.name !== key;
    this.folded = key.toLowerCase();
    this.hash = hashName(this.folded);
    this.role = role;
  }
}

export class FieldTree {
  #root = new Field('', 'auto');
  #size = 0;
  #strings = 0;
  readonly #roles = new Map<string, Role>();
  #literal: ReadonlySet<string> = new Set();
  #withParts: ReadonlySet<string> = new Set();

  constructor(roles: ColumnRoles) {
    for (const role of ['text', 'categorical', 'ignore'] as const) {
      for (const name of roles[role] ?? []) this.#roles.set(name, role).set(name.normalize(), role);
    }
  }

  root(): Field {
    if (this.#size > MAX_CACHED) this.forget();
    return this.#root;
  }

  forget(): void {
    this.#root = new Field('', 'auto');
    this.#root.hasParts = this.#withParts.has('');
    this.#size = this.#strings = 0;
  }

  /** Takes the names that a model of format 1 had, and those of them that held strings. */
  keepReadings(names: readonly string[], literal: readonly string[]): void {
    this.#literal = new Set(literal);
    this.#withParts = new Set(names.flatMap((name) => ['', ...parentsOf(name)]));
    this.forget();
  }

  isIgnored(name: string): boolean {
    const paths = [name, ...parentsOf(name).reverse()].flatMap((path) => [path, starred(path)]);
    return paths.map((path) => this.#roles.get(path)).find(Boolean) === 'ignore';
  }

  /** Adds to a field's `plainStrings` while there is room. */
  remember(field: Field, text: string, isText: (text: string) => boolean): void {
    if (this.#strings >= MOST_STRINGS.inAll || (field.plainStrings ??= new Map()).size >= MOST_STRINGS.aField) return;
    // A slice would hold the whole of its source in memory.
    field.plainStrings.set(text.split('').join(''), isText(text));
    this.#strings++;
  }

  /** The field for another reading of a field's values. */
  alternative(field: Field, reading: string): Field {
    return this.#find(field, ALTERNATIVE + reading, Infinity);
  }

  /** The field for a number as a code. In a list, codes are tags, whose order means nothing. */
  codeOf(field: Field): Field {
    return (field.code ??= this.alternative(field.pooled ?? field.list ?? field, 'code'));
  }

  child(parent: Field, key: string | number, position: number): Field {
    return parent.lastKeys[position] === key ? parent.lastChildren[position] : this.#find(parent, key, position);
  }

  #pooledFor({ list, pooled }: Field, key: string | number): Field | undefined {
    const item = list && typeof key === 'string' ? this.#find(list.pooled ?? list, '*', Infinity) : pooled;
    return item && this.#find(item, key, Infinity);
  }

  #find(parent: Field, key: string | number, position: number): Field {
    parent.children ??= new Map();
    let child = parent.children.get(key);
    if (!child) {
      const spelled = parent === this.#root ? String(key) : `${parent.key}.${key}`;
      const name = this.#withParts.size > 0 ? spelled : spelled.normalize();
      if (nameOfKey(name).length > LIMITS.labelLength) {
        throw new InputError(`the input name "${name.slice(0, 40)}…" is over ${LIMITS.labelLength} characters long`);
      }
      const pooled = this.#pooledFor(parent, key);
      // The weekday of a Unix time is `at.weekday` to a user, as that of a date is.
      const role = this.#roles.get(parent.isAlternative ? `${parent.name}.${key}` : name);
      child = new Field(name, role ?? (pooled && pooled.role !== 'auto' ? pooled : parent).role);
      child.pooled = pooled;
      child.isLiteral = this.#literal.has(name);
      child.hasParts = this.#withParts.has(name);
      if (typeof key === 'number' && parent !== this.#root) child.list = parent;
      parent.children.set(key, child);
      this.#size++;
    }
    if (position <= parent.lastKeys.length) {
      parent.lastKeys[position] = key;
      parent.lastChildren[position] = child;
    }
    return child;
  }
}

import { InputError } from '../../src/errors.ts';
import { quote, quoteAll } from './errors.ts';
import type { ReadOptions } from './types.ts';

export const ROLES = ['label', 'truth', 'weight', 'trusted', 'source', 'auditOf', 'id'] as const;
export type Role = (typeof ROLES)[number];

/** Names that only ever number the rows, as `fold` gives them. */
const ROW_NUMBER = /^(?:|#|id|uuid|guid|rowid|rownumber|unnamed:0|indexlevel0)$/;
/** Names such as order_id, which name the rows in a table of orders. They are inputs all the same, since their values may recur. */
const MAYBE_ID = /(?:^|[^a-z])(?:id|uuid|guid|idx|no|key)$|^(?:index|row)$/i;
/** Of those, the names of positions, which start again in each of several joined files and are no inputs. */
const POSITION = /(?:^|[^a-z])idx$|^(?:index|row)$/i;
const CAMEL_CASE_ID = /[a-z]I[dD]$/;
const FEWEST_FOR_ID = 10;
const MOST_REMEMBERED = 100_000;
const LONGEST_REMEMBERED = 200;

/** Sparse JSON records bring a new list of old names on every line. */
const foldedNames = new Map<string, string>();

/** What two spellings of one name have in common. */
export function fold(name: string): string {
  let folded = foldedNames.get(name);
  if (folded === undefined) {
    folded = name
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\s_-]+/g, '');
    if (foldedNames.size >= MOST_REMEMBERED) foldedNames.clear();
    if (name.length <= LONGEST_REMEMBERED) foldedNames.set(name, folded);
  }
  return folded;
}

/** Where a name is in a list: as spelled if it is there so, otherwise in any spelling. */
export function findName(names: readonly string[], name: string): number {
  const exact = names.indexOf(name);
  return exact >= 0 ? exact : names.map(fold).indexOf(fold(name));
}

/** The names that a file is expected to have, by which its header can be told from a title. */
export function expectedNames(options: ReadOptions): string[] {
  const roles = ROLES.flatMap((role) => options[role] ?? []);
  return [...roles, ...(options.required ?? []), ...(options.known ?? [])];
}

export function missingColumn(name: string, names: readonly string[], role?: Role): InputError {
  const remedy = role ? ` Name the right one with --${role === 'auditOf' ? 'audit-of' : role}.` : '';
  return new InputError(`there is no column ${quote(name)}.${remedy} The columns are ${quoteAll(names)}`);
}

export interface Assignment {
  /** The position of the column that has each role. */
  roleAt: Partial<Record<Role, number>>;
  /** For each column, the name under which the model sees it, or null if it is no input. */
  inputs: (string | null)[];
}

/** Decides what each of a file's columns is for. */
export class Columns {
  readonly #options: ReadOptions;
  readonly #known: ReadonlySet<string>;
  readonly #spellings = new Map<string, string>();
  readonly #rowNumbers: string[];
  /** The column that names the rows, where the options do not say. */
  readonly #id: string | undefined;

  /** `sample` gives a column's first values. */
  constructor(names: readonly string[], sample: (name: string) => unknown[], options: ReadOptions) {
    this.#options = options;
    const { known = [], keep = [], strings = [] } = options;
    this.#known = new Set([...known.flatMap(withParents), ...keep, ...strings]);
    for (const name of this.#known) this.#remember(name);

    const taken = [...ROLES.flatMap((role) => options[role] ?? []), ...(options.ignore ?? [])].map(fold);
    const ids = names.filter((name) => {
      if (taken.includes(fold(name))) return false;
      return ROW_NUMBER.test(fold(name)) ? name !== '' || sample(name).some(Boolean) : looksLikeId(name, sample);
    });
    this.#rowNumbers = ids.filter(
      (name) => (ROW_NUMBER.test(fold(name)) || POSITION.test(name)) && !this.#spellings.has(fold(name)),
    );
    this.#id = ids.find(Boolean) ?? ids[0];
    if (this.#rowNumbers.length > 0 && !options.onlyKnown) {
      options.onNote?.(`left out as row ids: ${quoteAll(this.#rowNumbers)} (--keep makes one an input)`);
    }
  }

  /** A table has one list of names; JSON records can each have their own. */
  assign(names: readonly string[]): Assignment {
    const { ignore = [], truth, id = this.#id, onlyKnown } = this.#options;
    const named = Object.values(findRoles(names, this.#options));
    const roleAt = findRoles(names, { ...this.#options, id });
    const leftOut = new Set([...named, ...[...ignore, ...this.#rowNumbers].map((name) => findName(names, name))]);
    const used = new Set(names);
    const inputs = names.map((name, at) => {
      if (leftOut.has(at) || name === '' || (truth !== undefined && fold(name) === fold(truth))) return null;
      if (this.#known.has(name)) return name;
      const spelling = this.#spellings.get(fold(name));
      // "x" beside "X" is a column of its own.
      if (spelling === undefined || (spelling !== name && used.has(spelling))) return onlyKnown ? null : name;
      used.add(spelling);
      return spelling;
    });
    for (const name of inputs) if (name !== null) this.#remember(name);
    return { roleAt, inputs };
  }

  /** Refuses a file that has nothing for the model, and remarks on inputs that it lacks or adds. */
  checkInputs(names: readonly string[]): void {
    const { known = [], onNote } = this.#options;
    const present = new Set(this.assign(names).inputs);
    const absent = known.filter((name) => !withParents(name).some((column) => present.has(column)));
    const added = [...present].filter((name) => name !== null).filter((name) => !this.#known.has(name));
    if (known.length > 0 && added.length > 0) onNote?.(`the columns ${quoteAll(added)} are new inputs to the model`);
    if (absent.length === 0) return;
    const unknown = this.#options.onlyKnown ? names.filter((name) => name && !this.#spellings.has(fold(name))) : [];
    const others = unknown.length > 0 ? `, and it does not know ${quoteAll(unknown)}` : '';
    if (absent.length < known.length)
      return onNote?.(`the model's inputs ${quoteAll(absent)} are absent here${others}`);
    throw new InputError(`none of the model's inputs (${quoteAll(known)}) is among the columns ${quoteAll(names)}`);
  }

  #remember(name: string): void {
    if (this.#spellings.size >= MOST_REMEMBERED || name.length > LONGEST_REMEMBERED) return;
    if (!this.#spellings.has(fold(name))) this.#spellings.set(fold(name), name);
  }
}

export function findRoles(names: readonly string[], wanted: Partial<Record<Role, string>>): Assignment['roleAt'] {
  const found = ROLES.map((role) => [role, wanted[role] === undefined ? -1 : findName(names, wanted[role])] as const);
  return Object.fromEntries(found.filter(([, at]) => at >= 0));
}

/** A model names the parts of a nested record or a date by their paths, such as `user.country`. */
function withParents(path: string): string[] {
  return path.split('.').map((_, at, parts) => parts.slice(0, at + 1).join('.'));
}

/** A name like an id's, over values that are all different and not measurements. */
function looksLikeId(name: string, sample: (name: string) => unknown[]): boolean {
  if (!MAYBE_ID.test(name) && !CAMEL_CASE_ID.test(name)) return false;
  const values = sample(name).map(String);
  const distinct = values.length >= FEWEST_FOR_ID && new Set(values).size === values.length;
  return distinct && !values.some((value) => /^-?\d*[.,]\d*[1-9]\d*$/.test(value));
}

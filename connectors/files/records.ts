import { plainValue } from '../../src/features/values/plain.ts';
import type { Features } from '../../src/types.ts';
import { AnnotationReader } from './annotations.ts';
import { CellReader, clean, holdsText } from './cells.ts';
import { type Assignment, Columns, findName, findRoles, missingColumn, ROLES, type Role } from './columns.ts';
import { type FlatLayout, flatLayout, hasSingleValues, isEvent } from './flat-layout.ts';
import { type FileRecord, hoisted } from './paths.ts';
import type { Annotations, ReadOptions } from './types.ts';

/** The rows from which a file's layout is settled. A fixed number, so that a file and a pipe are read alike. */
export const SAMPLE_ROWS = 200;

/** What an event calls the things beside its features. */
const EVENT_KEYS: Partial<Record<Role, string>> = {
  id: 'id',
  weight: 'weight',
  trusted: 'trusted',
  source: 'source',
  auditOf: 'auditOf',
};

/** Parts records into inputs and annotations. Each is flat, or an event whose inputs are under `features`. */
export class RecordReader {
  /** Undefined unless each key of the sample holds single values, which mean the same whatever other keys come. */
  readonly flatLayout: FlatLayout | undefined;
  readonly #options: ReadOptions;
  readonly #cells: CellReader;
  readonly #annotations: AnnotationReader;
  readonly #flat: (keys: string[]) => Assignment;
  readonly #event: (keys: string[]) => Assignment['roleAt'];
  /** Where the roles are among the values that `read` picks. */
  readonly #picked: Assignment['roleAt'] = {};

  /** The roles that are named by a path into nested records. */
  readonly #paths: string[];
  /** Strings go to the model as they are, unless the options say how this file spells its numbers, dates or gaps. */
  readonly #readsStrings: boolean;
  readonly #textInputs: ReadonlySet<string | null>;

  constructor(first: readonly FileRecord[], options: ReadOptions) {
    this.#paths = ROLES.flatMap((role) => options[role] ?? []).filter((name) => name.includes('.'));
    const sample = first.map((record) => hoisted(record, this.#paths));
    this.#readsStrings = (options.decimal ?? options.dates ?? options.missing) !== undefined;
    const inputs = sample.map((record) => (isEvent(record) ? record.features : record));
    const names = keysOf(inputs.filter((record) => !Array.isArray(record)));
    const eventKeys = keysOf(sample.filter(isEvent));
    const column = (name: string): unknown[] =>
      inputs.flatMap((record) => (Object.hasOwn(record, name) ? (plainValue(record[name]) ?? []) : []));
    if (sample.length > 0) checkNames(names, eventKeys, options);

    const eventRoles = Object.fromEntries(ROLES.map((role) => [role, options[role] ?? EVENT_KEYS[role]]));
    const outer = findRoles(eventKeys, eventRoles);
    // When events have a label or a source beside their features, one among the features is an input that shares the name.
    const innerOptions = { ...options };
    for (const role of ['label', 'source'] as const) if (outer[role] !== undefined) innerOptions[role] = undefined;
    const columns = new Columns(names, column, innerOptions);
    if (names.length > 0) columns.checkInputs(names);
    const inner = columns.assign(names);

    const strings = (this.#readsStrings ? names : []).map((name) =>
      column(name).filter((value) => typeof value === 'string'),
    );
    const isText = strings.map((cells) => holdsText(cells, options));
    this.#textInputs = new Set(inner.inputs.filter((_, at) => isText[at]));
    this.#options = options;
    this.#cells = new CellReader(options, strings.filter((_, at) => !isText[at]).flat(), ',');
    this.#annotations = new AnnotationReader(this.#cells, options);
    this.#flat = rememberingLast((keys) => columns.assign(keys));
    this.#event = rememberingLast((keys) => findRoles(keys, eventRoles));
    for (const [at, role] of ROLES.entries()) {
      // Trusted labels are rare, so an event may be the first to say so long after the sample.
      const mayCome = eventKeys.length > 0 && role !== 'id' && role in EVENT_KEYS;
      if (mayCome || (options[role] ?? outer[role] ?? inner.roleAt[role]) !== undefined) this.#picked[role] = at;
    }
    const isFlat = !this.#readsStrings && first.every((record) => hasSingleValues(record, eventKeys.length > 0));
    this.flatLayout = isFlat ? flatLayout(eventKeys, outer, names, inner) : undefined;
  }

  /** `picked` has a value for each of ROLES. */
  annotate(into: Annotations, picked: readonly unknown[]): void {
    this.#annotations.add(into, picked, this.#picked);
  }

  /** The record is used up. */
  read(given: FileRecord, annotations: Annotations): Features {
    const record = hoisted(given, this.#paths);
    const inputs = isEvent(record) ? record.features : record;
    const keys = Array.isArray(inputs) ? [] : Object.keys(inputs);
    const { roleAt, inputs: names } = this.#flat(keys);

    const picked: unknown[] = ROLES.map((role) => (roleAt[role] === undefined ? null : inputs[keys[roleAt[role]]]));
    if (inputs !== record) {
      const outerKeys = Object.keys(record);
      const outer = this.#event(outerKeys);
      for (const [at, role] of ROLES.entries())
        if (outer[role] !== undefined) picked[at] = record[outerKeys[outer[role]]];
    }
    this.annotate(annotations, picked.map(plainValue));
    return Array.isArray(inputs) ? inputs : this.#select(inputs, keys, names);
  }

  /** Changes the record in place, since a copy costs nearly as much as parsing it. What is no input becomes a gap. */
  #select(record: FileRecord, keys: readonly string[], names: Assignment['inputs']): FileRecord {
    const { strings } = this.#options;
    for (let at = 0; at < keys.length; at++) {
      const name = names[at];
      if (name === keys[at] && !this.#readsStrings) continue;
      const value = record[keys[at]];
      record[keys[at]] = null;
      if (name === null) continue;
      const parse = this.#readsStrings && typeof value === 'string' && !strings?.includes(name);
      record[name] = parse ? this.#cells.value(clean(value), this.#textInputs.has(name)) : value;
    }
    return record;
  }
}

function keysOf(records: readonly FileRecord[]): string[] {
  return [...new Set(records.flatMap(Object.keys))];
}

function checkNames(inputs: readonly string[], eventKeys: readonly string[], options: ReadOptions): void {
  const all = [...eventKeys, ...inputs];
  // Labels, and trusted ones above all, may start later in a stream, so their absence here proves nothing.
  for (const role of ['truth', 'weight', 'id'] as const) {
    const name = options[role];
    if (name !== undefined && findName(all, name) < 0) throw missingColumn(name, all, role);
  }
  for (const name of options.required ?? []) {
    if (findName(inputs, name) < 0 && findName(inputs, name.split('.')[0]) < 0) throw missingColumn(name, inputs);
  }
}

/** Records nearly always have the keys of the one before. */
function rememberingLast<Result>(compute: (keys: string[]) => Result): (keys: string[]) => Result {
  let lastKeys: string[] = [];
  let last = compute(lastKeys);
  return (keys) => {
    if (keys.length !== lastKeys.length || keys.some((key, at) => key !== lastKeys[at])) {
      lastKeys = keys;
      last = compute(keys);
    }
    return last;
  };
}

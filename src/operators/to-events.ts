import { map, type OperatorFunction } from 'rxjs';
import { valueAt, without } from '../features/paths.ts';
import { aName } from '../options/checks.ts';
import { type OptionTable, resolveTable } from '../options/table.ts';
import type { Label } from '../types.ts';
import type { LabelEvent, Rejected, StreamEvent } from './events.ts';
import { reject } from './reject.ts';

/** Where each field is in a record, as a path such as `payload.after.outcome`. */
export type FieldPaths = Partial<Record<'id' | 'label' | 'weight' | 'trusted' | 'source' | 'auditOf', string>>;

export interface EventPaths extends FieldPaths {
  /** Default: the whole record. */
  features?: string;
}

type Made<Fields, R> = (Fields & { record: R }) | Rejected<{ record: R }>;

const path = { check: aName };
const FIELDS: OptionTable<FieldPaths> = {
  id: path,
  label: path,
  weight: path,
  trusted: path,
  source: path,
  auditOf: path,
};

/**
 * Makes events of records of any shape, and keeps each as `record`. A value that a path names is never an input. A
 * record that cannot be read comes out with `prediction: null` and an `error`.
 */
export function toEvents<R, L extends Label = Label>(paths: EventPaths): OperatorFunction<R, Made<StreamEvent<L>, R>> {
  const { features, ...fields } = resolveTable<EventPaths>({ ...FIELDS, features: path }, paths);
  return reading((record) => {
    const rest = Object.values(fields).reduce((whole, taken) => without(whole, taken), record);
    return { ...fieldsAt(record, fields), features: features === undefined ? rest : valueAt(rest, features) };
  });
}

/** The same for the labels of `joinLabels`. */
export function toLabels<R, L extends Label = Label>(
  paths: FieldPaths & { id: string; label: string },
): OperatorFunction<R, Made<LabelEvent<L>, R>> {
  const required = { ...path, required: true } as const;
  const fields = resolveTable<FieldPaths>({ ...FIELDS, id: required, label: required }, paths);
  return reading((record) => fieldsAt(record, fields));
}

function reading<R, Result>(read: (record: object) => object): OperatorFunction<R, Result> {
  return map((record) => {
    try {
      return { ...read(record as object), record } as Result;
    } catch (error) {
      return reject({ record }, error) as Result;
    }
  });
}

/** The operators that follow check the values. */
function fieldsAt(record: object, paths: FieldPaths): object {
  return Object.fromEntries(Object.entries(paths).map(([field, path]) => [field, valueAt(record, path)]));
}

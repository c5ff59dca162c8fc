import type { Value } from './cells.ts';
import { type Assignment, fold, ROLES } from './columns.ts';
import type { FileRecord } from './paths.ts';

/** The keys of records whose values are all single ones, and what each is for. */
export interface FlatLayout extends Assignment {
  /** Empty for flat records. `roleAt` counts these first, and `inputs` has only the other keys. */
  eventKeys: readonly string[];
  keys: readonly string[];
}

export function isEvent(record: FileRecord): record is FileRecord & { features: FileRecord } {
  return typeof record.features === 'object' && record.features !== null;
}

export function hasSingleValues(record: FileRecord, asEvent: boolean): boolean {
  if (asEvent && (!isEvent(record) || Array.isArray(record.features))) return false;
  return Object.entries(record).every(([key, value]) => {
    if (asEvent && key === 'features') return hasSingleValues(value as FileRecord, false);
    return isSingle(value);
  });
}

export function isSingle(value: unknown): value is Value {
  return typeof value !== 'object' || value === null || value instanceof Date;
}

/** Undefined where a key's meaning depends on which others a record has. */
export function flatLayout(
  eventKeys: string[],
  outer: Assignment['roleAt'],
  keys: string[],
  { inputs, roleAt }: Assignment,
): FlatLayout | undefined {
  const areDistinct = [eventKeys, keys].every((names) => new Set(names.map(fold)).size === names.length);
  const hasRival = ROLES.some((role) => outer[role] !== undefined && roleAt[role] !== undefined);
  if (!areDistinct || hasRival || !inputs.some(Boolean)) return undefined;
  const inner = Object.fromEntries(Object.entries(roleAt).map(([role, at]) => [role, eventKeys.length + at]));
  return { eventKeys, keys, inputs, roleAt: { ...inner, ...outer } };
}

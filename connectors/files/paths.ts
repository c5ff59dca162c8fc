import { type KeyFinder, valueAt, without } from '../../src/features/paths.ts';
import { openRecord } from '../../src/features/values/plain.ts';
import { findName } from './columns.ts';

export type FileRecord = Record<string, unknown>;

const inAnySpelling: KeyFinder = (record, name) => {
  const keys = Object.keys(record);
  return keys[findName(keys, name)];
};

/** The record with the value at each path, such as `payload.after.label`, moved to its top, under the path as its name. */
export function hoisted(given: FileRecord, paths: readonly string[]): FileRecord {
  let record = openRecord(given) as FileRecord;
  for (const path of paths) {
    const value = Object.hasOwn(record, path) ? undefined : valueAt(record, path, inAnySpelling);
    if (value !== undefined) record = { ...without(record, path, inAnySpelling), [path]: value };
  }
  return record;
}

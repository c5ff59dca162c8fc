// Paths such as `payload.after.id`, which name the parts of a record as a model names its inputs.
import { Unreadable } from './values/instances.ts';
import { isList, openRecord, plainValue, refusal } from './values/plain.ts';
import type { PlainRecord } from './values/wrappers.ts';

/** The key under which a record has a name, if it does. */
export type KeyFinder = (record: PlainRecord, name: string) => string | undefined;

const ownKey: KeyFinder = (record, name) => (Object.hasOwn(record, name) ? name : undefined);

function hasParts(value: unknown): value is PlainRecord {
  return typeof value === 'object' && value !== null && !(value instanceof Date || value instanceof Unreadable);
}

/** The key that a path starts with, and what is left of the path. A key may itself hold dots. */
function firstStep(record: PlainRecord, path: string, findKey: KeyFinder): [key: string, rest?: string] | undefined {
  const whole = findKey(record, path);
  if (whole !== undefined) return [whole];
  for (let dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
    const key = findKey(record, path.slice(0, dot));
    if (key !== undefined) return [key, path.slice(dot + 1)];
  }
  return undefined;
}

/** The value at a path, out of any wrapper; undefined if there is none. */
export function valueAt(record: object, path: string, findKey: KeyFinder = ownKey): unknown {
  let value: unknown = openRecord(record);
  for (let rest: string | undefined = path; rest !== undefined; ) {
    if (!hasParts(value)) return undefined;
    const step = firstStep(value, rest, findKey);
    if (!step) return undefined;
    value = plainValue(value[step[0]]);
    if (value instanceof Unreadable) throw refusal(path, value);
    rest = step[1];
  }
  return value;
}

/** A copy that lacks the value at a path, or the record itself if it has none. A list keeps its positions. */
export function without(record: object, path: string, findKey: KeyFinder = ownKey): object {
  const cut = (whole: unknown, rest: string): object | undefined => {
    const step = hasParts(whole) && firstStep(whole, rest, findKey);
    if (!step) return undefined;
    const [key, deeper] = step;
    const inner = deeper === undefined ? null : cut(plainValue(whole[key]), deeper);
    if (inner === undefined) return undefined;
    if (isList(whole)) return Object.assign(Array.from(whole), { [key]: inner });
    if (inner !== null) return { ...whole, [key]: inner };
    const { [key]: _gone, ...others } = whole;
    return others;
  };
  return cut(openRecord(record), path) ?? record;
}

// Objects that a class or a decoder made.
import { longOf, type PlainRecord } from './wrappers.ts';

/** Stands for a value that cannot be read, which is a fault only if somebody wants it. */
export class Unreadable {
  /** Follows the name of the input. */
  readonly reason: string;

  constructor(reason: string) {
    this.reason = reason;
  }
}

interface Instance {
  constructor?: { name?: string; decode?: unknown; encode?: unknown };
  /** A message's type, in protobufjs. */
  $type?: { fullName?: string; fields?: Record<string, { partOf?: unknown } | undefined> };
  toJSON?: unknown;
  unwrap?: unknown;
  unwrapped?: unknown;
}

const PROTOBUF_WRAPPER = /^\.google\.protobuf\.(?:Double|Float|U?Int32|U?Int64|Bool|String|Bytes)Value$/;

const gettersByPrototype = new WeakMap<object, readonly string[]>();

/** Whether it was written as a literal or parsed, in this realm or another. */
export function isPlain(value: object): boolean {
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null) return true;
  return Object.getPrototypeOf(prototype) === null && Object.hasOwn(prototype, 'isPrototypeOf');
}

export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const kind = typeof value === 'object' ? Object.prototype.toString.call(value).slice(8, -1) : typeof value;
  return `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
}

function gettersOf(prototype: object | null): readonly string[] {
  if (prototype === null || Object.hasOwn(prototype, 'isPrototypeOf')) return [];
  let getters = gettersByPrototype.get(prototype);
  if (!getters) {
    const own = Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(([, slot]) => 'get' in slot);
    getters = [...own.map(([key]) => key), ...gettersOf(Object.getPrototypeOf(prototype))];
    gettersByPrototype.set(prototype, getters);
  }
  return getters;
}

function attempt(read: () => unknown): unknown {
  try {
    return read();
  } catch (error) {
    return new Unreadable(`threw when it was read: ${error instanceof Error ? error.message : String(error)}`);
  }
}

function isMessage({ constructor }: Instance): boolean {
  return typeof constructor?.decode === 'function' && typeof constructor.encode === 'function';
}

/** Its own and inherited fields, which for a Protobuf message include the defaults, and its getters. */
export function fieldsOf(instance: object): PlainRecord | Unreadable {
  // Maps, sets, promises and the like keep their contents out of sight, and would be read as empty.
  if (Symbol.toStringTag in instance) return new Unreadable(`is ${kindOf(instance)}, which cannot be learned from`);
  const { $type, constructor } = instance as Instance;
  const keys = isMessage(instance) ? [] : [...gettersOf(Object.getPrototypeOf(instance))];
  for (const key in instance) keys.push(key);
  if (keys.length === 0 || instance instanceof RegExp) {
    return new Unreadable(`is an instance of ${constructor?.name} with no public fields or getters`);
  }
  const entries: [string, unknown][] = [];
  for (const key of keys) {
    const isOwn = Object.hasOwn(instance, key);
    // Of the alternatives in a oneof, those that are not set are gaps and not zeros.
    if (!isOwn && (key === '$type' || $type?.fields?.[key]?.partOf)) continue;
    const value = attempt(() => (instance as PlainRecord)[key]);
    if (isOwn || typeof value !== 'function') entries.push([key, value]);
  }
  return Object.fromEntries(entries);
}

/** What an instance says that it is, as it would to `JSON.stringify`, or else its fields. */
export function contentOf(instance: object): unknown {
  const { toJSON, unwrap, unwrapped, $type } = instance as Instance;
  if (PROTOBUF_WRAPPER.test($type?.fullName ?? '')) return (instance as PlainRecord).value;
  // A message's JSON leaves out its zeros.
  if (typeof toJSON === 'function' && !isMessage(instance)) {
    const json = attempt(() => toJSON.call(instance));
    const isFinal = typeof json !== 'object' || json === null || json instanceof Unreadable || Array.isArray(json);
    return isFinal || isPlain(json) ? json : fieldsOf(json);
  }
  // The branch of a union, in avsc.
  if (typeof unwrap === 'function' && unwrap === unwrapped) return unwrap.call(instance);
  if (instance instanceof Number || instance instanceof String || instance instanceof Boolean)
    return instance.valueOf();
  return longOf(instance as PlainRecord) ?? fieldsOf(instance);
}

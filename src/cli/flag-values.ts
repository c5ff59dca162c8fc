import { InvalidArgumentError } from 'commander';

/** A number for which `accepts` holds; `expected` completes "It must be ...". */
export function parseNumberThat(expected: string, accepts: (value: number) => boolean): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (!Number.isFinite(value) || !accepts(value)) throw new InvalidArgumentError(`It must be ${expected}.`);
    return value;
  };
}

export const anyNumber: (text: string) => number = parseNumberThat('a number', () => true);
export const count: (text: string) => number = parseNumberThat(
  'a whole number above 0',
  (n) => Number.isInteger(n) && n > 0,
);
export const positive: (text: string) => number = parseNumberThat('a number above 0', (n) => n > 0);

/** Names separated by commas. Repeating the flag adds to them. */
export function names(text: string, previous: string[] = []): string[] {
  return [...previous, ...text.split(',').map((name) => name.trim())].filter(Boolean);
}

/** The value of each use of a flag, commas and all. */
export function repeated(text: string, previous: string[] = []): string[] {
  return [...previous, text];
}

/** `KEY=NUMBER`, split at the last "=", since labels such as <=50K have one. */
export function pair(text: string, form: string): [string, number] {
  const at = text.lastIndexOf('=');
  if (at < 1) throw new InvalidArgumentError(`It must be ${form}.`);
  return [text.slice(0, at), anyNumber(text.slice(at + 1))];
}

/** One of the table's keys, giving its value. */
export function parseChoice<Value>(table: Record<string, Value>): (text: string) => Value {
  return (text) => {
    if (Object.hasOwn(table, text)) return table[text];
    throw new InvalidArgumentError(`It must be one of ${Object.keys(table).join(', ')}.`);
  };
}

const MILLISECONDS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** A time with a unit, in milliseconds. */
export function duration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(text.trim()) ?? [];
  if (unit === undefined) throw new InvalidArgumentError('It must have a unit, like 50ms, 10s, 5m, 2h or 7d.');
  return Math.round(Number(amount) * MILLISECONDS[unit]);
}

export function formatDuration(milliseconds: number): string {
  const [unit, size] = Object.entries(MILLISECONDS).findLast(([, size]) => milliseconds % size === 0) ?? ['ms', 1];
  return `${milliseconds / size}${unit}`;
}

const BYTES: Record<string, number> = { KB: 1e3, MB: 1e6, GB: 1e9, KIB: 2 ** 10, MIB: 2 ** 20, GIB: 2 ** 30 };

/** A size in bytes, with or without a unit. */
export function byteSize(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([KMG]I?B)?$/.exec(text.trim().toUpperCase()) ?? [];
  if (amount === undefined) throw new InvalidArgumentError('It must be a size, like 500MB or 2GB.');
  return Math.round(Number(amount) * (BYTES[unit] ?? 1));
}

/** `0` and `false` are the number and the boolean that a JSON record would have. */
export function jsonLabel(text: string): string | number | boolean {
  if (text === 'true' || text === 'false') return text === 'true';
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

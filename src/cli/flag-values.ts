import { InvalidArgumentError } from 'commander';

/** A number for which `accepts` holds; `expected` completes "It must be ...". */
export function numberThat(expected: string, accepts: (value: number) => boolean): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (!Number.isFinite(value) || !accepts(value)) throw new InvalidArgumentError(`It must be ${expected}.`);
    return value;
  };
}

export const anyNumber: (text: string) => number = numberThat('a number', () => true);
export const count: (text: string) => number = numberThat(
  'a whole number above 0',
  (n) => Number.isInteger(n) && n > 0,
);
export const positive: (text: string) => number = numberThat('a number above 0', (n) => n > 0);

/** Names separated by commas. Repeating the flag adds to them. */
export function names(text: string, previous: string[] = []): string[] {
  return [...previous, ...text.split(',').map((name) => name.trim())].filter(Boolean);
}

/** `KEY=NUMBER`, split at the last "=", since labels such as <=50K have one. */
export function pair(text: string, form: string): [string, number] {
  const at = text.lastIndexOf('=');
  if (at < 1) throw new InvalidArgumentError(`It must be ${form}.`);
  return [text.slice(0, at), anyNumber(text.slice(at + 1))];
}

/** One of the table's keys, giving its value. */
export function oneOf<Value>(table: Record<string, Value>): (text: string) => Value {
  return (text) => {
    if (Object.hasOwn(table, text)) return table[text];
    throw new InvalidArgumentError(`It must be one of ${Object.keys(table).join(', ')}.`);
  };
}

import type { Example } from '../cases.ts';

type Row = Example['features'];

/** Scales each number by its input's mean and deviation so far, with no look ahead. Categories are left alone. */
export function standardised(rows: readonly Row[]): Row[] {
  const moments = new Map<string, { count: number; mean: number; squares: number }>();
  const scale = (name: string, value: number) => {
    const seen = moments.get(name) ?? { count: 0, mean: 0, squares: 0 };
    moments.set(name, seen);
    const step = value - seen.mean;
    seen.mean += step / ++seen.count;
    seen.squares += step * (value - seen.mean);
    return seen.squares > 0 ? (value - seen.mean) / Math.sqrt(seen.squares / seen.count) : 0;
  };
  return rows.map((row) =>
    Object.fromEntries(
      Object.entries(row).map(([name, value]) => [name, typeof value === 'number' ? scale(name, value) : value]),
    ),
  );
}

/** Rows as `[column, value]` pairs, with one column for each numeric input and for each category. */
export function oneHot(rows: readonly Row[]): [number, number][][] {
  const columns = new Map<string, number>();
  const columnOf = (key: string) => {
    if (!columns.has(key)) columns.set(key, columns.size);
    return columns.get(key) as number;
  };
  return rows.map((row) =>
    Object.entries(row).map(([name, value]) =>
      typeof value === 'number' ? [columnOf(name), value] : [columnOf(`${name}=${value}`), 1],
    ),
  );
}

/** Unlabelled lines of Vowpal Wabbit's text format, in the namespace `x`. */
export function vowpalWabbitLines(rows: readonly Row[]): string[] {
  return oneHot(rows).map((row) => `|x ${row.map(([column, value]) => `x${column}:${+value.toFixed(4)}`).join(' ')}`);
}

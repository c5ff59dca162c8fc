/** A Markdown table. The first `textColumns` columns are aligned left, the rest right. */
export function table(
  header: readonly string[],
  rows: readonly (readonly (string | number)[])[],
  textColumns = 1,
): string {
  const rule = header.map((_, column) => (column < textColumns ? '---' : '---:'));
  const line = (cells: readonly (string | number)[]) =>
    `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, rule, ...rows].map(line).join('\n');
}

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** The value below which `share` of the values lie, interpolated between neighbours. */
export function quantile(values: ArrayLike<number>, share: number): number {
  const sorted = Float64Array.from(values).sort();
  const position = share * (sorted.length - 1);
  const below = sorted[Math.floor(position)];
  return below + (sorted[Math.ceil(position)] - below) * (position % 1);
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

/** The median and the range: `283,000 (279,000–290,000)`. */
export function medianAndRange(values: ArrayLike<number>, format: (value: number) => string = rounded): string {
  if (values.length === 1) return format(values[0]);
  return `${format(median(values))} (${format(quantile(values, 0))}–${format(quantile(values, 1))})`;
}

/** The mean and the sample standard deviation: `88.7 ± 0.1`. */
export function meanAndDeviation(values: readonly number[], format: (value: number) => string = percent): string {
  if (values.length === 1) return format(values[0]);
  const centre = mean(values);
  const variance = values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / (values.length - 1);
  return `${format(centre)} ± ${format(Math.sqrt(variance))}`;
}

/** Three significant digits: `283,000`, `2.41`. */
export function rounded(value: number): string {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
}

/** A fraction in percentage points, without the sign: `88.7`. */
export function percent(fraction: number): string {
  return (100 * fraction).toFixed(1);
}

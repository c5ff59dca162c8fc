import type { Interval } from '../types.ts';

export function percent(share: number | null | undefined): string {
  return share == null ? '-' : `${(100 * share).toFixed(1)}%`;
}

export function percentBounds({ low, high }: Interval): string {
  return `${percent(low)} to ${percent(high)}`;
}

export function percentRange(interval: Interval): string {
  return `${percent(interval.estimate)} (${percentBounds(interval)})`;
}

/** Four decimals tell apart the small log losses of a rare class. */
export function decimal(value: number | null): string {
  return value === null ? '-' : value.toFixed(4);
}

/** With thousands commas. `toLocaleString` would load locale data, which takes longer than a small file does. */
export function whole(value: number): string {
  return String(Math.round(value)).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

export function plural(amount: number, noun: string): string {
  return `${whole(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

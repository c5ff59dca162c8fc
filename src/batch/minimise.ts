export interface Ladder {
  start: number;
  low: number;
  high: number;
  /** The ratio of one rung to the next. */
  ratio: number;
}

/** The positive value at which a smooth cost is least: walks downhill by rungs, then fits a parabola to the last three. */
export function minimise(cost: (value: number) => number, { start, low, high, ratio }: Ladder): number {
  const origin = Math.min(high, Math.max(low, start));
  const valueAt = (rung: number): number => origin * ratio ** rung;
  const known = new Map<number, number>();
  const costAt = (rung: number): number => {
    const value = valueAt(rung);
    if (!known.has(rung)) known.set(rung, value < low || value > high ? Infinity : cost(value));
    return known.get(rung) as number;
  };
  let rung = 0;
  while (costAt(rung) > costAt(rung + 1)) rung++;
  while (costAt(rung) > costAt(rung - 1)) rung--;
  const [below, here, above] = [costAt(rung - 1), costAt(rung), costAt(rung + 1)];
  const shift = (below - above) / (2 * (below - 2 * here + above));
  return valueAt(rung + (Number.isFinite(shift) ? shift : 0));
}

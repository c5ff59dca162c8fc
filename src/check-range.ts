/** Throws unless the option is a number from `least` to `most`. */
export function checkRange(name: string, value: number, least: number, most: number = Number.POSITIVE_INFINITY): void {
  if (typeof value !== 'number') throw new TypeError(`${name} must be a number, not ${typeof value}`);
  if (value >= least && value <= most) return;
  const range = Number.isFinite(most) ? `from ${least} to ${most}` : `at least ${least}`;
  throw new RangeError(`${name} must be ${range}, not ${value}`);
}

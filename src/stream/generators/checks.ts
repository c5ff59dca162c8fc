export function checkRange(name: string, value: number, least: number, most: number = Infinity): void {
  if (typeof value !== 'number') throw new TypeError(`${name} must be a number, not ${typeof value}`);
  if (value >= least && value <= most) return;
  const range = most === Infinity ? `at least ${least}` : `from ${least} to ${most}`;
  throw new RangeError(`${name} must be ${range}, not ${value}`);
}

export function checkCount(name: string, value: number, least: number): void {
  checkRange(name, value, least);
  if (!Number.isInteger(value)) throw new RangeError(`${name} must be a whole number, not ${value}`);
}

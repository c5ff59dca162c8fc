import { checkRange } from '../../check-range.ts';

export function checkCount(name: string, value: number, least: number): void {
  checkRange(name, value, least);
  if (!Number.isInteger(value)) throw new RangeError(`${name} must be a whole number, not ${value}`);
}

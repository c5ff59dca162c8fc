import type { Label } from '../../../src/types.ts';

const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

/** For the rows that are written for every event, where JSON.stringify takes twice as long. A number must be finite. */
export function scalarJson(value: Label | null): string {
  if (typeof value !== 'string') return `${value}`;
  return NEEDS_NO_ESCAPE.test(value) ? `"${value}"` : JSON.stringify(value);
}

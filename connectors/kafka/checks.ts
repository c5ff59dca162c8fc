import { checkRange } from '../../src/check-range.ts';

export function checkSessionTimeout(milliseconds: number): void {
  checkRange('sessionTimeout', milliseconds, 2000, 1_800_000);
}

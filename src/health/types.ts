import type { InputHealth, InputStatus } from '../types.ts';

export type { InputHealth, InputStatus };

export const INPUT_STATUSES: readonly InputStatus[] = ['ok', 'missing', 'new', 'changed-type', 'shifted', 'one-off'];

import { heapLimit } from '#host';
import { aFunction, aLabel, numberIn, numberThat, wholeNumberIn } from '../options/checks.ts';
import { Derived, type OptionTable, resolveTable } from '../options/table.ts';
import { checkGivenLabel } from './join-checks.ts';
import type { JoinLimits, JoinOptions } from './join-types.ts';

const WEEK = 7 * 24 * 3600 * 1000;
/** The join's four groups share one Map, which V8 cannot keep turning over with more than 2^23 keys. */
const MOST_PENDING = 2_000_000;

export const JOIN_LIMITS: OptionTable<JoinLimits> = {
  ttl: {
    check: numberThat('above 0 milliseconds', (ttl) => ttl > 0),
    default: WEEK,
    flag: '--label-ttl <time>',
    help: 'how long an event and its label wait for each other',
  },
  defaultLabel: {
    check: aLabel,
    flag: '--default-label <label>',
    help: 'learn an event that gets no label within --label-ttl as this class',
  },
  maxBytes: {
    check: numberIn(1000),
    // Whoever names a number of events has sized the heap for them.
    default: new Derived("a quarter of Node's heap, or half with --max-pending", ({ maxPending }: JoinLimits) =>
      Math.floor(heapLimit() / (maxPending === undefined ? 4 : 2)),
    ),
    flag: '--max-pending-bytes <size>',
    help: 'the memory for waiting events, like 500MB; past it an even sample waits',
  },
  maxPending: {
    check: wholeNumberIn(1, MOST_PENDING),
    default: MOST_PENDING,
    flag: '--max-pending <events>',
    help: 'the same for their number',
  },
};

const JOIN_OPTIONS: OptionTable<JoinOptions<unknown, unknown>> = {
  ...JOIN_LIMITS,
  predicted: { check: aFunction() },
  copy: { check: aFunction() },
  sizeOf: { check: aFunction() },
  onChange: { check: aFunction() },
  onDrop: { check: aFunction() },
};

export type ResolvedLimits = JoinLimits & Required<Omit<JoinLimits, 'defaultLabel'>>;

export function resolveJoinOptions<E, L>(options: JoinOptions<E, L>): JoinOptions<E, L> & ResolvedLimits {
  const resolved = resolveTable<ResolvedLimits>(JOIN_OPTIONS, options);
  checkDefaultLabel(resolved);
  return resolved;
}

export function checkDefaultLabel({ defaultLabel, ttl }: JoinLimits): void {
  if (defaultLabel === undefined) return;
  checkGivenLabel({ label: defaultLabel });
  if (!Number.isFinite(ttl)) throw new RangeError('A default label needs a finite ttl, or no event would ever get it');
}

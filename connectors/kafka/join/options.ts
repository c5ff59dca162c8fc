import { wholeNumberIn } from '../../../src/options/checks.ts';
import type { OptionTable } from '../../../src/options/table.ts';
import { JOIN_LIMITS } from '../../../src/stream/join-options.ts';
import type { JoinLimits } from '../../../src/stream/join-types.ts';

/** The join is on disk, so its limits are far above those in memory. They are the whole app's, whatever its workers. */
export const DISK_JOIN_LIMITS: OptionTable<JoinLimits> = {
  ...JOIN_LIMITS,
  maxBytes: {
    ...JOIN_LIMITS.maxBytes,
    default: 20e9,
    help: "the bytes of all the app's waiting events, like 500MB; past it an even sample waits",
  },
  maxPending: { ...JOIN_LIMITS.maxPending, check: wholeNumberIn(1, 1e9), default: 25_000_000 },
};

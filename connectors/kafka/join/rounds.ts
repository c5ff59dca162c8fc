// The router and the join tasks work in rounds: each notes where its inputs end, then takes all before that in the order
// of time. So on a backlog no input runs ahead of another, and at a round's end nothing older is left unread.
import type { Task } from '../pipeline/task.ts';
import { pause } from '../waiting.ts';

interface RoundWork {
  /** Gives whether there was anything to read. */
  round(): Promise<boolean>;
  upkeep(): Promise<void>;
}

/** Each record or change counts as this much, beside its text. */
export const RECORD_BYTES = 200;
const MOST_BYTES_A_COMMIT = 2 ** 22;
const IDLE_MS = 200;
const UPKEEP_EVERY_MS = 10_000;

export async function runRounds({ claim, worker, status }: Task, work: RoundWork): Promise<void> {
  for (let keptUpAt = performance.now(); !claim.signal.aborted; ) {
    const started = performance.now();
    if (started - keptUpAt > UPKEEP_EVERY_MS) {
      await work.upkeep();
      keptUpAt = started;
    }
    const hadWork = await work.round();
    status.progressed();
    await pause(started + (hadWork ? worker.settings.commitInterval : IDLE_MS) - performance.now(), claim.signal);
  }
}

export function isCommitFull({ worker }: Task, bytes: number): boolean {
  return bytes >= worker.throttling.limit(MOST_BYTES_A_COMMIT);
}

// Which checkpoints an app keeps, and what can be rebuilt from them.
import type { History } from '../stored/history-log.ts';
import type { Checkpoint, Outcome } from '../stored/model-schemas.ts';

const MOST_CHECKPOINTS = 48;
const MOST_CHANGES = 100;
const LONGEST_TEXT = 1000;
const MINUTE = 60_000;
const KEPT_FOR_MS = 30 * 24 * 60 * MINUTE;
/** The model before the last change and the one after it are kept whatever their size. */
const ALWAYS_KEPT = 2;
/** The checkpoints on either side of a change cannot be rebuilt from others. */
const WORTH_OF_A_CHANGE = 16;

/** The checkpoint from which the model of that time is rebuilt, or else why there is none. */
export function checkpointFor({ checkpoints }: History, time: number): Checkpoint | string {
  const base = checkpoints.findLast(({ at }) => at <= time);
  if (base && time < (base.until?.at ?? Number.POSITIVE_INFINITY)) return base;
  const nearest = [base, checkpoints.find(({ at }) => at > time)].flatMap((one) => (one ? isoTime(one.at) : []));
  return `The history does not hold the model of ${isoTime(time)}. The nearest is of ${nearest.join(' or ')}`;
}

/** Later than all in the history, even if this clock is behind a predecessor's. */
export function nextTime({ checkpoints }: History): number {
  return Math.max(Date.now(), (checkpoints.at(-1)?.at ?? 0) + 1);
}

export function withOutcome(history: History, { description, refusal, ...outcome }: Outcome): History {
  const texts = { description: description.slice(0, LONGEST_TEXT), refusal: refusal?.slice(0, LONGEST_TEXT) ?? null };
  return { ...history, changes: [...history.changes, { ...outcome, ...texts }].slice(-MOST_CHANGES) };
}

/** Adds a checkpoint, and thins out the others so that they lie further apart the older they are. */
export function withCheckpoint(history: History, added: Checkpoint, followsChange: boolean, maxBytes: number): History {
  const kept = [...history.checkpoints, added].map((checkpoint) => ({ ...checkpoint }));
  const before = kept.at(-2);
  if (followsChange && before) before.until = { at: added.at, position: before.position };
  const isOverfull = (): boolean =>
    kept.length > MOST_CHECKPOINTS || kept.reduce((sum, { bytes }) => sum + bytes, 0) > maxBytes;
  while (kept.length > ALWAYS_KEPT && added.at - kept[0].at > KEPT_FOR_MS) kept.shift();
  while (kept.length > ALWAYS_KEPT && isOverfull()) {
    const index = leastMissed(kept, added.at);
    if (index > 0) kept[index - 1].until ??= kept[index].until;
    kept.splice(index, 1);
  }
  for (const one of kept) one.omissions = one.omissions.filter(({ next }) => next > kept[0].position);
  return { ...history, checkpoints: kept };
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

/** The one that leaves the smallest gap for its age. The oldest goes only when no other can. */
function leastMissed(kept: Checkpoint[], now: number): number {
  let least = { index: 0, loss: Number.POSITIVE_INFINITY };
  for (let index = 1; index < kept.length - ALWAYS_KEPT; index++) {
    const [previous, own, next] = kept.slice(index - 1);
    const worth = previous.until || own.until ? WORTH_OF_A_CHANGE : 1;
    const loss = (worth * (next.at - previous.at + MINUTE)) / (now - own.at + MINUTE);
    if (loss < least.loss) least = { index, loss };
  }
  return least.index;
}

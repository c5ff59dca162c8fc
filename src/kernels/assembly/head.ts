import { Lesson } from './lesson';
import { Table } from './table';

/** Which labels a head learns from when they are no fair sample. Each is a bit's position. */
export const enum Role {
  Other,
  /** Its loss is bounded, and its young head must see a drift. */
  Bank,
  /** It follows the labels in the order in which they come. */
  Fast,
}

/**
 * What the row cycle knows of a head. A head's own struct extends this one, and its file exports a function that sets
 * `score` and `learn` to the `index` of functions with these signatures:
 *
 *     score(head, scores: Table): void
 *     learn(head, scores: Table, lesson: Lesson): bool
 *
 * `scores` has a row for each output and a column for each lane. Scoring fills the head's lanes and changes nothing
 * that was learned. Learning takes the row last scored, and returns whether the host has work to do for the head.
 */
@unmanaged
export class Head {
  next: Head | null;
  score: i32;
  learn: i32;
  role: i32;
  /** The first of its lanes. It moves when other heads wake or sleep. */
  lane: i32;
  /** A sleeping head has no lanes and is not scored, but still sees every lesson. */
  asleep: bool;
  hasEvent: bool;

  /** The address of its first lane's score for an output. */
  @inline scoresAt(scores: Table, output: i32): usize {
    return scores.row(output) + ((<usize>this.lane) << 2);
  }
}

// @inline
export function scoreHeads(first: Head, scores: Table): void {
  for (let head: Head | null = first; head; head = head.next) {
    if (!head.asleep) call_indirect<void>(head.score, head, scores);
  }
}

/** Teaches the heads that have one of the bits of `roles`. Returns whether any has an event for the host. */
// @inline
export function teachHeads(first: Head, scores: Table, lesson: Lesson, roles: i32): bool {
  let any = false;
  for (let head: Head | null = first; head; head = head.next) {
    if ((roles >> head.role) & 1 && call_indirect<bool>(head.learn, head, scores, lesson)) head.hasEvent = any = true;
  }
  return any;
}

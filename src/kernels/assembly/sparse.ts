import { Lesson } from './lesson';
import { addScaled } from './linear';
import { splat } from './simd';
import { Table } from './table';

/**
 * A linear correction to a slow head, over inputs too many to precondition. Each slot's row holds the precision that
 * its weights have gained, then a weight for each output. A step is a Kalman update with a diagonal covariance.
 */
@unmanaged
export class Sparse {
  weights: Table;
  /** With `readsTokens`, the source's columns are slots, each of value 1. Otherwise slot i is its column `from` + i. */
  readsTokens: bool;
  source: Table;
  from: i32;
  lane: i32;
  baseLane: i32;
  ridge: f32;
  work: Table;

  @inline count(tokens: i32): i32 {
    return this.readsTokens ? tokens : this.weights.rows;
  }

  @inline slot(i: i32): usize {
    return this.weights.row(this.readsTokens ? this.source.getInt(0, i) : i);
  }

  @inline value(i: i32): f32 {
    return this.readsTokens ? 1 : this.source.get(0, this.from + i);
  }
}

/** Precision stops here, so that a weight can always follow a change. */
const MAX_PRECISION: f32 = 1000;

export function scoreSparse(head: Sparse, scores: Table, tokens: i32): void {
  const work = head.work;
  for (let at: usize = 0; at < work.stride; at += 16) v128.store(work.data + at, splat(0));
  for (let i = 0, count = head.count(tokens); i < count; i++) {
    const value = head.value(i);
    if (value !== 0) addScaled(work.data, head.slot(i), value, work.stride);
  }
  for (let output = 0; output < scores.rows; output++) {
    scores.set(output, head.lane, scores.get(output, head.baseLane) + work.get(0, output + 1));
  }
}

export function learnSparse(head: Sparse, scores: Table, lesson: Lesson, tokens: i32): void {
  const count = head.count(tokens),
    work = head.work,
    ridge = head.ridge;
  let moved = false;
  work.set(0, 0, 0);
  for (let output = 0; output < scores.rows; output++) {
    const pull = f32x4.extract_lane(lesson.slopes(splat(scores.get(output, head.lane)), output, splat(1)), 0);
    work.set(0, output + 1, abs(pull) > 1e-9 ? -pull : 0);
    moved = moved || pull !== 0;
  }
  if (!moved) return;
  let variance: f32 = 1 / lesson.weight;
  for (let i = 0; i < count; i++) variance += (head.value(i) * head.value(i)) / (ridge + load<f32>(head.slot(i)));
  const share: f32 = 1 / variance;
  for (let i = 0; i < count; i++) {
    const value = head.value(i),
      slot = head.slot(i);
    if (value === 0) continue;
    const precision = load<f32>(slot);
    addScaled(slot, work.data, (share * value) / (ridge + precision), work.stride);
    store<f32>(slot, min<f32>(MAX_PRECISION, precision + share * value * value));
  }
}

import { Head } from './head';
import { Lesson } from './lesson';
import { addScaled } from './linear';
import { addProduct, splat } from './simd';
import { IntList } from './list';
import { Table } from './table';

/**
 * A linear correction to a slow head, over inputs too many to precondition. Each slot's row holds the precision that
 * its weights have gained, then a weight for each output. A step is a Kalman update with a diagonal covariance.
 */
@unmanaged
export class Sparse extends Head {
  weights: Table;
  /** The slots that are on, and their values: 1 each, if there is no table of them. */
  list: IntList;
  values: Table | null;
  /** The head that it corrects, and which of that head's lanes. */
  base: Head;
  baseLane: i32;
  ridge: f32;
  mostPrecision: f32;
  work: Table;

  @inline value(i: i32): f32 {
    const values = this.values;
    return values ? values.get(0, i) : 1;
  }
}

export function scoreSparse(head: Sparse, scores: Table): void {
  const work = head.work;
  const weights = head.weights.data,
    stride = work.stride,
    slots = head.list.values.data,
    count = head.list.count;
  for (let at: usize = 0; at < stride; at += 16) {
    let sum = splat(0);
    for (let i = 0; i < count; i++) {
      sum = addProduct(sum, splat(head.value(i)), v128.load(weights + load<usize>(slots + 4 * i) * stride + at));
    }
    v128.store(work.data + at, sum);
  }
  for (let output = 0; output < scores.rows; output++) {
    scores.set(output, head.lane, scores.get(output, head.base.lane + head.baseLane) + work.get(0, output + 1));
  }
}

export function learnSparse(head: Sparse, scores: Table, lesson: Lesson): bool {
  const count = head.list.count,
    slots = head.list.values.data,
    weights = head.weights.data,
    stride = head.work.stride,
    mostPrecision = head.mostPrecision,
    work = head.work,
    ridge = head.ridge;
  let moved = false;
  work.set(0, 0, 0);
  for (let output = 0; output < scores.rows; output++) {
    const pull = f32x4.extract_lane(lesson.slopes(splat(scores.get(output, head.lane)), output, splat(1)), 0);
    work.set(0, output + 1, abs(pull) > 1e-9 ? -pull : 0);
    moved = moved || pull !== 0;
  }
  if (!moved) return false;
  let variance: f32 = 1 / lesson.weight;
  for (let i = 0; i < count; i++) {
    const value = head.value(i);
    variance += (value * value) / (ridge + load<f32>(weights + load<usize>(slots + 4 * i) * stride));
  }
  const share: f32 = 1 / variance;
  for (let i = 0; i < count; i++) {
    const value = head.value(i),
      slot = weights + load<usize>(slots + 4 * i) * stride,
      precision = load<f32>(slot),
      after = precision + share * value * value;
    addScaled(slot, work.data, (share * value) / (ridge + precision), stride);
    store<f32>(slot, after < mostPrecision ? after : mostPrecision);
  }
  return false;
}

export function bindSparse(head: Sparse): void {
  head.score = scoreSparse.index;
  head.learn = learnSparse.index;
}

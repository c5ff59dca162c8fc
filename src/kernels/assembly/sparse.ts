// A linear correction to a slow head over inputs too many to precondition. Each slot's row holds the precision gained
// by its weights, then a weight for each output. A step is a Kalman update with a diagonal covariance.
import { targetOf } from './heads';
import { Loss, slopeAt } from './loss';
import { addScaled } from './linear';
import { Table } from './table';

/** Token slots have the value 1. Without tokens, the slots are the inputs from column `from` on. */
@inline
function slotOf(tokens: bool, source: Table, i: i32): i32 {
  return tokens ? load<i32>(source.data + (<usize>i << 2)) : i;
}

@inline
function valueOf(tokens: bool, source: Table, from: i32, i: i32): f32 {
  return tokens ? 1 : source.get(0, from + i);
}

export function scoreSparse(
  scores: Table, lane: i32, baseLane: i32, weights: Table, tokens: bool, source: Table, from: i32, count: i32,
  work: Table,
): void {
  for (let at: usize = 0; at < work.stride; at += 16) v128.store(work.data + at, f32x4.splat(0));
  for (let i = 0; i < count; i++) {
    const value = valueOf(tokens, source, from, i);
    if (value != 0) addScaled(work.data, weights.row(slotOf(tokens, source, i)), value, work.stride);
  }
  for (let output = 0; output + 1 < weights.columns; output++) {
    scores.set(output, lane, scores.get(output, baseLane) + work.get(0, output + 1));
  }
}

export function learnSparse(
  weights: Table, scores: Table, lane: i32, tokens: bool, source: Table, from: i32, count: i32,
  work: Table, label: i32, weight: f32, ridge: f32, window: f32, loss: Loss, a: f32, epsilon: f32, oneSided: bool,
): void {
  let variance: f32 = 1 / weight;
  for (let i = 0; i < count; i++) {
    const value = valueOf(tokens, source, from, i);
    variance += (value * value) / (ridge + weights.get(slotOf(tokens, source, i), 0));
  }
  let moved = false;
  work.set(0, 0, 0);
  for (let output = 0; output + 1 < weights.columns; output++) {
    const pull = slopeAt(loss, scores.get(output, lane), targetOf(output, label), a, epsilon, oneSided);
    work.set(0, output + 1, -pull / variance);
    moved = moved || pull != 0;
  }
  if (!moved) return;
  for (let i = 0; i < count; i++) {
    const value = valueOf(tokens, source, from, i), slot = slotOf(tokens, source, i);
    if (value == 0) continue;
    const precision = weights.get(slot, 0);
    addScaled(weights.row(slot), work.data, value / (ridge + precision), work.stride);
    weights.set(slot, 0, min<f32>(window, precision + (value * value) / variance));
  }
}

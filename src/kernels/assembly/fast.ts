// The short-memory heads take four lanes: a correction to a slow head, a head of its own, and two label averages.
import { targetOf } from './heads';
import { addScaled, dot, dotFour, scale } from './linear';
import { Loss, slope } from './loss';
import { addProduct, flush, splat } from './simd';
import { Table } from './table';

/** Returns the row's squared length, which the step needs. */
export function scoreFast(scores: Table, lane: i32, baseLane: i32, row: Table, weights: Table, recent: Table): f32 {
  const outputs = recent.rows;
  let length: f32 = 0;
  for (let output = 0; output < outputs; output += 2) {
    const first = weights.row(output * 2), paired = output + 1 < outputs;
    // An odd output out leaves two of the four products free for the length.
    const third = paired ? first + weights.stride * 2 : row.data, fourth = paired ? third + weights.stride : third;
    const products = dotFour(row.data, first, first + weights.stride, third, fourth, weights.stride);
    storeScores(scores, output, lane, baseLane, products, recent);
    if (paired) storeScores(scores, output + 1, lane, baseLane, f32x4.shuffle(products, products, 2, 3, 2, 3), recent);
    else length = f32x4.extract_lane(products, 2);
  }
  return outputs & 1 ? length : dot(row.data, row.data, weights.stride);
}

@inline
function storeScores(scores: Table, output: i32, lane: i32, baseLane: i32, products: v128, recent: Table): void {
  const own = f32x4.shuffle(products, v128.load(recent.row(output)), 0, 1, 6, 7);
  const base = f32x4.replace_lane(splat(0), 0, scores.get(output, baseLane));
  v128.store(scores.row(output) + (<usize>lane << 2), f32x4.add(own, base));
}

/** One normalised step for each weighted head, and one step of each average. `settings` holds shapes, then rates. */
export function learnFast(
  weights: Table, recent: Table, scores: Table, lane: i32, row: Table, length: f32, label: i32, weight: f32,
  loss: Loss, settings: Table, doubt: f32, epsilon: f32, oneSided: bool,
): void {
  const a = f32x4.mul(v128.load(settings.data), splat(doubt));
  const rates = f32x4.pmin(f32x4.mul(v128.load(settings.row(1)), splat(weight)), splat(1));
  const steps = f32x4.div(rates, splat(-length));
  for (let output = 0; output < recent.rows; output++) {
    const score = v128.load(scores.row(output) + (<usize>lane << 2)), target = targetOf(output, label);
    const move = f32x4.mul(steps, slope(loss, score, target, a, epsilon, oneSided));
    const first = f32x4.extract_lane(move, 0), second = f32x4.extract_lane(move, 1);
    if (first != 0) addScaled(weights.row(output * 2), row.data, first, weights.stride);
    if (second != 0) addScaled(weights.row(output * 2 + 1), row.data, second, weights.stride);
    v128.store(recent.row(output), flush(addProduct(score, rates, f32x4.sub(splat(target), score))));
  }
}

export function leakFast(weights: Table, keepCorrection: f32, keepOwn: f32): void {
  for (let i = 0; i < weights.rows; i++) scale(weights.row(i), i & 1 ? keepOwn : keepCorrection, weights.stride);
}

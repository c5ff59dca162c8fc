// A softmax over a few weighted columns of scores, fitted online by an extended Kalman filter. One of its parameters
// may be the share of labels that are drawn at random.
import { addProduct, exp, splat, sumLanes } from './simd';
import { Table } from './table';

// The rows of the two tables, as in src/learner/softmax-filter.ts.
const enum Parameter { Value, Low, High, PriorVariance, Size, Weight, Gradient, Gain }
const enum PerClass { Bias, Logit, Probability, Likelihood, Share }

/** Fills in logits and probabilities, the latter also in float64. Returns the likeliest class. */
export function softmax(out: Table, classes: Table, scores: Table, parameters: Table): i32 {
  const count = classes.columns, weights = parameters.row(Parameter.Weight), probabilities = classes.row(PerClass.Probability);
  let best = 0, top = f32.NEGATIVE_INFINITY, own: f32 = 0;
  for (let c = 0; c < count; c++) {
    if (count == 2 && c == 1) {
      own = -own; // Two classes share one score.
    } else {
      let sum = splat(0);
      const row = scores.row(c);
      for (let at: usize = 0; at < scores.stride; at += 16) sum = addProduct(sum, v128.load(row + at), v128.load(weights + at));
      own = sumLanes(sum);
    }
    const logit = own + classes.get(PerClass.Bias, c);
    classes.set(PerClass.Logit, c, logit);
    best = select(c, best, logit > top);
    top = select(logit, top, logit > top);
  }
  for (let at: usize = 0; at < classes.stride; at += 16) {
    v128.store(probabilities + at, exp(f32x4.sub(v128.load(classes.row(PerClass.Logit) + at), splat(top))));
  }
  let total: f64 = 0;
  for (let c = 0; c < count; c++) total += classes.get(PerClass.Probability, c);
  const inverse = 1 / total;
  for (let c = 0; c < count; c++) {
    const probability = classes.get(PerClass.Probability, c) * inverse;
    classes.set(PerClass.Probability, c, <f32>probability);
    store<f64>(out.data + (<usize>c << 3), probability);
  }
  return best;
}

/**
 * One filter step on the last softmax. The label's likelihood under each true class is the Likelihood row if `given`,
 * certain if `noiseLane` is negative, and otherwise follows the noise parameter in that lane.
 */
export function learnSoftmax(
  parameters: Table, covariance: Table, classes: Table, scores: Table,
  label: i32, weight: f32, given: bool, noiseLane: i32, biasRate: f32, rate: f32,
): void {
  const count = classes.columns, bytes = scores.stride, gradient = parameters.row(Parameter.Gradient);
  const random: f32 = noiseLane < 0 ? <f32>1e-4 : parameters.get(Parameter.Value, noiseLane);
  const even = random / <f32>count;
  let evidence: f32 = (1 - random) * classes.get(PerClass.Probability, label) + even;
  if (given) {
    evidence = 0;
    for (let c = 0; c < count; c++) evidence += classes.get(PerClass.Probability, c) * classes.get(PerClass.Likelihood, c);
  }
  const inverse: f32 = 1 / evidence;
  for (let c = 0; c < count; c++) {
    const likelihood = given ? classes.get(PerClass.Likelihood, c) : even + select<f32>(1 - random, 0, c == label);
    const probability = classes.get(PerClass.Probability, c), surprise = probability * (likelihood * inverse - 1);
    const share = classes.get(PerClass.Share, c);
    classes.set(PerClass.Likelihood, c, surprise);
    classes.set(PerClass.Share, c, share + rate * (probability - share));
    if (biasRate > 0) classes.set(PerClass.Bias, c, classes.get(PerClass.Bias, c) + biasRate * surprise / (share + 0.02));
  }
  for (let at: usize = 0; at < bytes; at += 16) {
    let sum = splat(0), high = splat(-1e30), mean = splat(0);
    if (count == 2) {
      const score = v128.load(scores.data + at);
      sum = f32x4.mul(score, splat(2 * classes.get(PerClass.Likelihood, 0)));
      high = f32x4.abs(score);
    } else {
      for (let c = 0; c < count; c++) {
        const score = v128.load(scores.row(c) + at);
        sum = addProduct(sum, score, splat(classes.get(PerClass.Likelihood, c)));
        high = f32x4.pmax(high, score);
        mean = f32x4.add(mean, score);
      }
      mean = f32x4.div(mean, splat(<f32>count));
    }
    // Weights apply to scores over their usual size, so that one prior suits every noise level.
    const sizes = parameters.row(Parameter.Size) + at, size = v128.load(sizes);
    v128.store(gradient + at, f32x4.div(sum, size));
    const seen = f32x4.add(f32x4.sub(high, mean), splat(0.01));
    v128.store(sizes, addProduct(size, splat(rate), f32x4.sub(seen, size)));
  }
  if (noiseLane >= 0 && !given) {
    parameters.set(Parameter.Gradient, noiseLane, (1 / <f32>count - classes.get(PerClass.Probability, label)) * inverse);
  }
  kalmanStep(parameters, covariance, weight);
}

@inline
function kalmanStep(parameters: Table, covariance: Table, weight: f32): void {
  const bytes = covariance.stride, gradient = parameters.row(Parameter.Gradient), gain = parameters.row(Parameter.Gain);
  let spread = splat(0);
  for (let at: usize = 0; at < bytes; at += 16) {
    let even = splat(0), odd = even;
    for (let i: usize = 0, row = covariance.data + at; i < bytes; i += 8, row += bytes * 2) {
      even = addProduct(even, v128.load32_splat(gradient + i), v128.load(row));
      odd = addProduct(odd, v128.load32_splat(gradient + i, 4), v128.load(row + bytes));
    }
    const sum = f32x4.add(even, odd);
    v128.store(gain + at, sum);
    spread = addProduct(spread, sum, v128.load(gradient + at));
  }
  const share = splat(weight / (1 + weight * abs<f32>(sumLanes(spread))));
  for (let at: usize = 0; at < bytes; at += 16) {
    const step = f32x4.mul(share, v128.load(gain + at));
    for (let i: usize = 0, row = covariance.data + at; i < bytes; i += 8, row += bytes * 2) {
      v128.store(row, f32x4.sub(v128.load(row), f32x4.mul(step, v128.load32_splat(gain + i))));
      v128.store(row + bytes, f32x4.sub(v128.load(row + bytes), f32x4.mul(step, v128.load32_splat(gain + i, 4))));
    }
    const free = f32x4.add(v128.load(parameters.data + at), step);
    const low = v128.load(parameters.row(Parameter.Low) + at), high = v128.load(parameters.row(Parameter.High) + at);
    const value = f32x4.pmin(f32x4.pmax(free, low), high);
    v128.store(parameters.data + at, value);
    v128.store(parameters.row(Parameter.Weight) + at, f32x4.div(value, v128.load(parameters.row(Parameter.Size) + at)));
  }
}

/** Moves the covariance back towards the prior by `share`, so that the filter keeps following the stream. */
export function loosen(covariance: Table, parameters: Table, share: f32): void {
  for (let i = 0; i < covariance.rows; i++) {
    for (let j = 0; j < i; j++) {
      const value = (covariance.get(i, j) + covariance.get(j, i)) * (0.5 - share / 2);
      covariance.set(i, j, abs(value) > 1e-12 ? value : 0);
      covariance.set(j, i, covariance.get(i, j));
    }
    covariance.set(i, i, abs(covariance.get(i, i)) * (1 - share) + share * parameters.get(Parameter.PriorVariance, i));
  }
}

/** A bit for each of the four heads from `lane` whose top score is not the label's. */
export function mistakes(scores: Table, lane: i32, classes: i32, label: i32): i32 {
  const first = scores.data + (<usize>lane << 2);
  if (classes == 2) return i32x4.bitmask(v128.load(first)) ^ (label * 15);
  const own = v128.load(first + scores.stride * label);
  let beaten = i32x4.splat(0);
  for (let c = 0; c < classes; c++) beaten = v128.or(beaten, f32x4.gt(v128.load(first + scores.stride * c), own));
  return i32x4.bitmask(beaten);
}

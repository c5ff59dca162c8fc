import { kalmanStep, loosen, Parameter } from './kalman';
import { dot } from './linear';
import { addProduct, exp, splat, sumLanes } from './simd';
import { Table } from './table';

/** The rows of the per-class table. Those from Logit on are scratch. */
export const enum PerClass {
  Bias,
  Share,
  Logit,
  Likelihood,
}

@unmanaged
export class FilterTuning {
  forgetting: f32;
  youngForgetting: f32;
  recentRate: f64;
  sizeFloor: f32;
  shareFloor: f32;
}

/**
 * A softmax over a few weighted columns of scores, fitted online by an extended Kalman filter. One of its parameters
 * may be the share of labels that are drawn at random.
 */
@unmanaged
export class Filter {
  tuning: FilterTuning;
  /** A row for each class, or one row for two classes. Its columns are the lanes. */
  scores: Table;
  /** Both have a column for each lane, filled out to whole vectors. */
  parameters: Table;
  covariance: Table;
  classes: Table;
  /** Float64. */
  probabilities: Table;
  likeliest: i32;
  labels: f64;
  /** The share of labels that are drawn at random. Its parameter is its log-odds, since a rare class needs it to be tiny. */
  noise: f32;
  /** The lane of that parameter, which holds no score. */
  noiseLane: i32;
}

/** How likely a label is under each true class. */
export const enum Likelihood {
  Certain,
  /** It is right, or drawn at random. */
  Even,
  /** It is as likely as the Likelihood row says, or drawn at random. */
  Given,
}
const LOOSEN_EVERY = 64;

// @inline
function weighted(filter: Filter, row: i32): f32 {
  const scores = filter.scores.row(row),
    weights = filter.parameters.row(Parameter.Weight);
  let sum = splat(0);
  for (let at: usize = 0, end = filter.parameters.stride; at < end; at += 16) {
    sum = addProduct(sum, v128.load(scores + at), v128.load(weights + at));
  }
  return sumLanes(sum);
}

/** Fills in the logits, the probabilities and the likeliest class. */
export function softmax(filter: Filter): void {
  const classes = filter.classes,
    count = classes.columns,
    out = filter.probabilities;
  if (count === 2) {
    const own = weighted(filter, 0);
    const first = classes.get(PerClass.Bias, 0) + own,
      second = classes.get(PerClass.Bias, 1) - own;
    const odds = <f64>f32x4.extract_lane(exp(splat(second - first)), 0),
      probability: f64 = 1 / (1 + odds);
    classes.set(PerClass.Logit, 0, first);
    classes.set(PerClass.Logit, 1, second);
    out.set64(0, 0, probability);
    out.set64(0, 1, odds * probability);
    filter.likeliest = <i32>(odds > 1);
    return;
  }
  let best = 0,
    top = f32.NEGATIVE_INFINITY;
  for (let c = 0; c < count; c++) {
    const logit = weighted(filter, c) + classes.get(PerClass.Bias, c);
    classes.set(PerClass.Logit, c, logit);
    best = select(c, best, logit > top);
    top = select(logit, top, logit > top);
  }
  for (let at: usize = 0; at < classes.stride; at += 16) {
    const odds = exp(f32x4.sub(v128.load(classes.row(PerClass.Logit) + at), splat(top)));
    v128.store(classes.row(PerClass.Likelihood) + at, odds);
  }
  let total: f64 = 0;
  for (let c = 0; c < count; c++) total += classes.get(PerClass.Likelihood, c);
  const inverse: f64 = 1 / total;
  for (let c = 0; c < count; c++) out.set64(0, c, classes.get(PerClass.Likelihood, c) * inverse);
  filter.likeliest = best;
}

/** From 0 where one class is everything, to 1 where none is most: about how much a label tells. */
// @inline
export function mixture(filter: Filter): f32 {
  const shares = filter.classes.row(PerClass.Share);
  return min<f32>(1, 2 * abs<f32>(1 - dot(shares, shares, filter.classes.stride)));
}

/** Sets the gradient of the label's log-likelihood by the weights. The Likelihood row holds that by the logits. */
// @inline
function weightGradient(filter: Filter, rate: f32): void {
  const scores = filter.scores,
    classes = filter.classes,
    count = classes.columns,
    parameters = filter.parameters;
  for (let at: usize = 0, end = filter.parameters.stride; at < end; at += 16) {
    let sum = splat(0),
      high = splat(-1e30),
      mean = splat(0);
    if (count === 2) {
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
    const sizes = parameters.row(Parameter.Size) + at,
      size = v128.load(sizes);
    v128.store(parameters.row(Parameter.Gradient) + at, f32x4.div(sum, size));
    const seen = f32x4.add(f32x4.sub(high, mean), splat(filter.tuning.sizeFloor));
    const rates = f32x4.mul(splat(rate), v128.load(parameters.row(Parameter.Sizing) + at));
    v128.store(sizes, addProduct(size, rates, f32x4.sub(seen, size)));
  }
}

/** One filter step on the last softmax. */
export function learnSoftmax(filter: Filter, label: i32, weight: f32, kind: Likelihood, biasRate: f32): void {
  const classes = filter.classes,
    count = classes.columns,
    probabilities = filter.probabilities;
  const given = kind === Likelihood.Given,
    fitsNoise = kind !== Likelihood.Certain,
    noise = filter.noiseLane;
  const random: f32 = fitsNoise ? filter.noise : 1e-4;
  const chance: f32 = 1 / <f32>count,
    even = random * chance;
  let own: f32 = given ? 0 : <f32>probabilities.get64(0, label);
  for (let c = 0; given && c < count; c++) own += <f32>probabilities.get64(0, c) * classes.get(PerClass.Likelihood, c);
  const inverse: f32 = 1 / ((1 - random) * own + even);
  const rate = <f32>max<f64>(2 / (++filter.labels + 2), filter.tuning.recentRate);
  for (let c = 0; c < count; c++) {
    const likelihood = even + (1 - random) * (given ? classes.get(PerClass.Likelihood, c) : <f32>(<i32>(c === label)));
    const probability = <f32>probabilities.get64(0, c),
      share = classes.get(PerClass.Share, c);
    const surprise = probability * (likelihood * inverse - 1);
    classes.set(PerClass.Likelihood, c, surprise);
    classes.set(PerClass.Share, c, share + rate * (probability - share));
    if (biasRate > 0)
      classes.set(
        PerClass.Bias,
        c,
        classes.get(PerClass.Bias, c) + (biasRate * surprise) / (share + filter.tuning.shareFloor),
      );
  }
  weightGradient(filter, rate);
  if (fitsNoise) filter.parameters.set(Parameter.Gradient, noise, (chance - own) * inverse * random * (1 - random));
  kalmanStep(filter.parameters, filter.covariance, filter.parameters.columns, weight);
  if (fitsNoise)
    filter.noise = 1 / (1 + f32x4.extract_lane(exp(splat(-filter.parameters.get(Parameter.Value, noise))), 0));
  if (<u64>filter.labels % LOOSEN_EVERY === 0) {
    const tuning = filter.tuning,
      telling = mixture(filter);
    // Labels of a rare class tell little, so a filter that forgot as fast would let that class's level wander.
    const young = (tuning.youngForgetting * max<f32>(0.1, telling)) / <f32>(filter.labels + 200),
      forgetting = tuning.forgetting * telling + young;
    loosen(filter.covariance, filter.parameters, filter.parameters.columns, <f32>LOOSEN_EVERY * forgetting);
  }
}

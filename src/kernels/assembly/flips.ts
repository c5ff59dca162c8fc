// Uneven noise: how likely a label is under each true class, by the rates that were stated or are estimated.
import { Model } from './model';
import { NoiseRow } from './noise';
import { Filter, PerClass } from './softmax';

/**
 * The chance that a member of `truth` is given another class's `label`, even noise apart. Such noise would show on the
 * anchors too, so a stated rate is held to what they allow, and an estimate is what they prove. Mistakes that depend on
 * the inputs do not show there, and undoing those as if they were flips would only make the model too sure.
 */
function unevenRate(model: Model, truth: i32, label: i32): f64 {
  const meter = model.meter,
    tuning = model.tuning,
    seen = meter.counts.get64(truth, label),
    anchors = meter.classes.get64(NoiseRow.Mass, truth) + 1;
  const deviation = sqrt((seen + 1) * max<f64>(0, 1 - seen / anchors));
  if (model.statedRates.rows > 0)
    return min<f64>(model.statedRates.get(truth, label), (seen + tuning.statedDeviations * deviation) / anchors);
  const even: f64 = model.blend.noise / <f32>meter.counts.columns;
  return max<f64>(0, (seen - tuning.estimateDeviations * deviation) / anchors - even);
}

/** Fills the blend's Likelihood row for the lesson's label, and says whether any other class may have been given it. */
export function fillLikelihoods(model: Model, blend: Filter): bool {
  const classes = blend.classes,
    label = model.lesson.label;
  let taken: f64 = 0,
    lost: f64 = 0;
  for (let other = 0; other < classes.columns; other++) {
    if (other === label) continue;
    const rate = unevenRate(model, other, label);
    classes.set(PerClass.Likelihood, other, <f32>rate);
    taken += rate;
    lost += unevenRate(model, label, other);
  }
  classes.set(PerClass.Likelihood, label, <f32>max(model.tuning.leastLikelihood, 1 - lost));
  return taken > 0;
}

/**
 * After `fillLikelihoods`. Where the anchors show less than was stated, the mistakes depend on the inputs and the heads
 * have learned them. Undoing flips then makes some wrong answers surer, so as much doubt is put back.
 */
export function noteHiddenNoise(model: Model): void {
  const label = model.lesson.label,
    meter = model.meter;
  const kept: f64 = model.blend.classes.get(PerClass.Likelihood, label),
    hidden = max<f64>(0, min<f64>(1 - kept, kept - model.statedRates.get(label, label)));
  meter.hiddenNoise += meter.tuning.confirmRate * (hidden + 1e-12 - meter.hiddenNoise);
}

/** After `fillLikelihoods`: sets the lesson's `truths`, and returns the doubt that the flips call for. */
export function softenLesson(model: Model): f64 {
  const classes = model.blend.classes,
    probabilities = model.answer.probabilities,
    lesson = model.lesson;
  let total: f64 = 1e-300,
    others: f64 = 0,
    share: f64 = 1e-9;
  for (let c = 0; c < classes.columns; c++) {
    total += probabilities.get64(0, c) * classes.get(PerClass.Likelihood, c);
    if (c === lesson.label) continue;
    others += classes.get(PerClass.Share, c) * classes.get(PerClass.Likelihood, c);
    share += classes.get(PerClass.Share, c);
  }
  for (let c = 0; c < classes.columns; c++) {
    lesson.truths.set(0, c, <f32>((probabilities.get64(0, c) * classes.get(PerClass.Likelihood, c)) / total));
  }
  return others / share / classes.get(PerClass.Likelihood, lesson.label);
}

// How far a label can be believed, and what it teaches about the heads and the noise.
import { confirmNoise, observeSkill } from './confirmation';
import { fillLikelihoods, noteHiddenNoise, softenLesson } from './flips';
import { Parameter } from './kalman';
import { Model } from './model';
import { flipRate, observeNoise } from './noise';
import { isSampled } from './sampling';
import { Filter, learnSoftmax, Likelihood, mixture, PerClass } from './softmax';

/** A model that has seen little of a class cannot tell its members from mistakes. */
// @inline
function familiarity(model: Model): f64 {
  const seen = model.classExamples.get64(0, model.lesson.label),
    few = model.tuning.fewExamples;
  return (seen * seen) / (seen * seen + few * few);
}

/** The chance that the lesson's label is wrong, by the best rates at hand: audited, stated, or those of the anchors. */
export function suspicionOf(model: Model): f64 {
  const probabilities = model.answer.probabilities,
    label = model.lesson.label,
    known = model.auditedRates.rows > 0 ? model.auditedRates : model.statedRates;
  const random = model.blend.noise,
    least = model.tuning.leastLikelihood / probabilities.columns;
  let total: f64 = 0,
    right: f64 = 0;
  for (let truth = 0; truth < probabilities.columns; truth++) {
    const rate = known.rows > 0 ? known.get(truth, label) : flipRate(model.meter, truth, label, random);
    const joint = probabilities.get64(0, truth) * (least + rate);
    total += joint;
    right = select(joint, right, truth === label);
  }
  // So far as its source is not trusted, a label is right only as often as the model expects it.
  const trust: f64 = model.lesson.trust;
  return familiarity(model) * (1 - (trust * right) / total - (1 - trust) * probabilities.get64(0, label));
}

/**
 * Sets how the heads are to doubt the label. Heads that allowed for all the fitted noise would confirm it by their own
 * scores, and a rare class could then pass for noise for good. So they allow only for what is confirmed.
 */
export function doubtLesson(model: Model): void {
  const lesson = model.lesson,
    tuning = model.tuning;
  lesson.isSoft = false;
  lesson.doubt = 0;
  if (lesson.trusted) return;
  const noise = min<f64>(model.blend.noise, model.meter.confirmedNoise);
  let doubt = noise / (noise + (1 - noise) * model.classExamples.columns);
  if (model.correctsFlips && fillLikelihoods(model, model.blend) && model.blend.labels > tuning.softAfterLabels) {
    lesson.isSoft = true;
    if (model.statedRates.rows > 0) noteHiddenNoise(model);
    doubt = min(tuning.mostDoubt, doubt + softenLesson(model));
  }
  lesson.doubt = <f32>(familiarity(model) * doubt);
}

// @inline
function learnNoise(model: Model): void {
  const classes = model.blend.classes,
    likeliest = model.blend.likeliest;
  let runnerUp = f32.NEGATIVE_INFINITY;
  for (let c = 0; c < classes.columns; c++) {
    const logit = classes.get(PerClass.Logit, c);
    runnerUp = select(logit, runnerUp, (<i32>(c !== likeliest) & <i32>(logit > runnerUp)) !== 0);
  }
  const margin = classes.get(PerClass.Logit, likeliest) - runnerUp;
  const jumped = observeNoise(
    model.meter,
    likeliest,
    margin,
    classes.get(PerClass.Share, likeliest),
    model.lesson.label,
  );
  // The accuracy is corrected by the noise, so both must cover the same rows.
  if (jumped) model.scored = min(model.scored, model.tuning.scoredAfterJump);
}

/** One step of a blend on its last softmax. */
export function learnBlend(model: Model, blend: Filter): void {
  const lesson = model.lesson,
    tuning = model.tuning;
  const weight = lesson.weight < tuning.heaviestWeight ? lesson.weight : tuning.heaviestWeight;
  // The heads already carry the classes' frequencies, so the blend learns a bias only when it must undo them.
  const biasRate: f32 = model.correctsFlips || model.decision.balances ? tuning.biasRate * lesson.trust : 0;
  const kind = lesson.trusted ? Likelihood.Certain : model.correctsFlips ? Likelihood.Given : Likelihood.Even;
  if (kind === Likelihood.Given) fillLikelihoods(model, blend);
  learnSoftmax(blend, lesson.label, weight, kind, biasRate);
}

/** Updates the noise meter and the blend. */
export function learnReliability(model: Model): void {
  const blend = model.blend,
    lesson = model.lesson,
    tuning = model.tuning;
  if (!lesson.trusted && lesson.isBelieved) learnNoise(model);
  // A settled blend of slow heads changes too little to need every label, unless a class is rare.
  const isSettled = blend.labels > tuning.settledLabels && !model.horizons;
  if (isSettled && !isSampled(model.lessons, 1 + <i32>(<f32>tuning.settledStride * mixture(blend) * 0.99))) return;
  const calibrator = model.calibrator,
    rate = max<f64>(2 / (blend.labels + 2), blend.tuning.recentRate);
  calibrator.usualConfidence += rate * (blend.probabilities.get64(0, blend.likeliest) - calibrator.usualConfidence);
  observeSkill(model.meter, blend, lesson.label);
  learnBlend(model, blend);
  if (lesson.trusted) return;
  const lane = blend.noiseLane;
  confirmNoise(model.meter, blend.parameters.get(Parameter.Value, lane), blend.covariance.get(lane, lane));
}

import { Filter, learnSoftmax, Likelihood, PerClass, softmax } from './softmax';
import { Table } from './table';

/** Fewer trusted labels than this say less than the blend already knows. */
const LEAST_LABELS: f64 = 30;
/** The blend's own bias counts for this many trusted labels. */
const PRIOR_LABELS: f64 = 80;
const MEMORY: f64 = 1000;

/**
 * Recalibrates the blend on trusted labels alone, by one temperature and a bias for each class. It stands aside when
 * those labels are no fair sample, as when only confirmed frauds are trusted.
 */
@unmanaged
export class Calibrator {
  filter: Filter;
  /** For confidence, then for each class: the decaying sum of the trusted rows' excess over the stream, and its variance. */
  tilt: Table;
  labels: f64;
  usualConfidence: f64;
  inUse: bool;
}

export function calibrate(calibrator: Calibrator, blend: Filter): void {
  const scores = calibrator.filter.scores,
    logits = blend.classes;
  if (scores.rows === 1) scores.set(0, 0, (logits.get(PerClass.Logit, 0) - logits.get(PerClass.Logit, 1)) / 2);
  else for (let c = 0; c < scores.rows; c++) scores.set(c, 0, logits.get(PerClass.Logit, c));
  softmax(calibrator.filter);
}

export function learnTrusted(calibrator: Calibrator, blend: Filter, label: i32): void {
  const filter = calibrator.filter,
    tilt = calibrator.tilt,
    count = blend.classes.columns;
  // Until it is in use, the blend corrects for no flips, and a bias fitted to that would have to be unlearned.
  if (calibrator.inUse) {
    const biasRate: f64 = 1.5 / (min(filter.labels, MEMORY) + PRIOR_LABELS);
    learnSoftmax(filter, label, 1, Likelihood.Certain, <f32>biasRate);
  }
  let fair = true;
  for (let c = 0; c <= count; c++) {
    const excess =
      c < count
        ? blend.probabilities.get64(0, c) - blend.classes.get(PerClass.Share, c)
        : blend.probabilities.get64(0, blend.likeliest) - calibrator.usualConfidence;
    const column = c < count ? c + 1 : 0;
    const sum = tilt.get64(0, column) * (1 - 5 / MEMORY) + excess;
    const variance = tilt.get64(1, column) * (1 - 10 / MEMORY) + excess * excess + 0.002;
    tilt.set64(0, column, abs(sum) > 1e-30 ? sum : 0);
    tilt.set64(1, column, variance);
    // A rare class's excess is mostly a small negative, which must not pass for a tilt.
    fair = fair && (sum * sum < 16 * variance || (c < count && sum < 0));
  }
  calibrator.inUse = ++calibrator.labels >= LEAST_LABELS && fair;
}

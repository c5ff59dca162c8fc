import { Turn } from './batches';
import { Head, scoreHeads, teachHeads } from './head';
import { Lesson } from './lesson';
import { roughLog } from './simd';
import { Filter, learnSoftmax, Likelihood, PerClass, softmax } from './softmax';
import { Table } from './table';

/** The rows of `selection`. */
export const enum Selection {
  Excess,
  Variance,
}

@unmanaged
export class CalibratorTuning {
  leastLabels: f64;
  priorLabels: f64;
  mostLabels: f64;
  biasGain: f64;
  selectionRate: f64;
  varianceFloor: f64;
  unfairAbove: f64;
  oneClassEvidence: f64;
  unsureBelow: f64;
  missRate: f64;
  mostMisses: f64;
}

/**
 * Corrects the blend on trusted labels alone: by a temperature, a bias for each class and, once there are audits, heads
 * of its own. It weighs those only on a fair sample, which audits are, and confirmed frauds or corrections are not.
 */
@unmanaged
export class Calibrator {
  tuning: CalibratorTuning;
  filter: Filter;
  heads: Head | null;
  /** The lane of the blend's logits. */
  lane: i32;
  /**
   * How the trusted rows differ from the stream, in confidence and then in each class's probability: the decaying sum of
   * their excess, and its variance by chance.
   */
  selection: Table;
  labels: f64;
  usualConfidence: f64;
  /** The class of the last trusted label, and the evidence that only that class is ever trusted. */
  lastLabel: i32;
  sameClass: f64;
  audits: f64;
  /** The share of its mistakes among the latest trusted rows that were no audits. */
  misses: f64;
  inUse: bool;
}

export function calibrate(calibrator: Calibrator, blend: Filter): void {
  const scores = calibrator.filter.scores,
    logits = blend.classes,
    lane = calibrator.lane;
  if (calibrator.heads) scoreHeads(calibrator.heads as Head, scores);
  if (scores.rows === 1) scores.set(0, lane, (logits.get(PerClass.Logit, 0) - logits.get(PerClass.Logit, 1)) / 2);
  else for (let c = 0; c < scores.rows; c++) scores.set(c, lane, logits.get(PerClass.Logit, c));
  softmax(calibrator.filter);
}

/** Takes in one more trusted row, and says whether the recent ones look like the stream. */
function isFairSample(calibrator: Calibrator, blend: Filter, label: i32): bool {
  const selection = calibrator.selection,
    tuning = calibrator.tuning,
    count = blend.classes.columns;
  const surprise: f64 = -roughLog(blend.classes.get(PerClass.Share, label) + <f32>1e-6);
  const evidence = calibrator.sameClass + (label === calibrator.lastLabel ? surprise : -tuning.oneClassEvidence / 2);
  calibrator.sameClass = max<f64>(0, min<f64>(2 * tuning.oneClassEvidence, evidence));
  if (calibrator.sameClass === 0) calibrator.lastLabel = label;
  let fair = calibrator.sameClass < tuning.oneClassEvidence;
  for (let c = 0; c <= count; c++) {
    const excess =
      c < count
        ? blend.probabilities.get64(0, c) - blend.classes.get(PerClass.Share, c)
        : blend.probabilities.get64(0, blend.likeliest) - calibrator.usualConfidence;
    const column = c < count ? c + 1 : 0;
    const sum = selection.get64(Selection.Excess, column) * (1 - tuning.selectionRate) + excess;
    const variance =
      selection.get64(Selection.Variance, column) * (1 - 2 * tuning.selectionRate) +
      excess * excess +
      tuning.varianceFloor;
    selection.set64(Selection.Excess, column, abs(sum) > 1e-30 ? sum : 0);
    selection.set64(Selection.Variance, column, variance);
    // A rare class's excess is mostly a small negative, which must not pass for a biased sample.
    fair = fair && (sum * sum < tuning.unfairAbove * tuning.unfairAbove * variance || (c < count && sum < 0));
  }
  return fair;
}

/** Takes in one more trusted row, and says whether the recent ones were picked for being mistakes. */
function areMistakes(calibrator: Calibrator, label: i32): bool {
  const tuning = calibrator.tuning,
    wereMistakes = calibrator.misses > tuning.mostMisses;
  calibrator.misses +=
    tuning.missRate * (<f64>(<i32>(label !== calibrator.filter.likeliest)) + 1e-9 - calibrator.misses);
  return wereMistakes;
}

/** Returns whether a head has an event for the host. */
export function learnTrusted(calibrator: Calibrator, blend: Filter, lesson: Lesson, turn: Turn): bool {
  const filter = calibrator.filter,
    tuning = calibrator.tuning,
    heads = calibrator.heads;
  if (!calibrator.inUse) calibrate(calibrator, blend);
  // Until it is in use, the blend corrects for no flips, and a bias fitted to that would have to be unlearned.
  let learns = lesson.audited;
  if (lesson.audited) calibrator.audits++;
  else if (calibrator.audits > 0) {
    // A row that was picked because the model was unsure of it is as good as a random one.
    const isUnsure = filter.probabilities.get64(0, filter.likeliest) < tuning.unsureBelow;
    learns = !areMistakes(calibrator, lesson.label) && turn !== Turn.Sorted && isUnsure;
  } else if (turn === Turn.Fair) {
    learns = calibrator.inUse;
    const isFair = isFairSample(calibrator, blend, lesson.label);
    calibrator.inUse = ++calibrator.labels >= tuning.leastLabels && isFair;
  }
  if (learns) {
    const biasRate: f64 = tuning.biasGain / (min(filter.labels, tuning.mostLabels) + tuning.priorLabels);
    learnSoftmax(filter, lesson.label, 1, Likelihood.Certain, <f32>biasRate);
  }
  if (calibrator.audits > 0 && filter.labels >= tuning.leastLabels) calibrator.inUse = true;
  return heads ? teachHeads(heads, filter.scores, lesson, -1) : false;
}

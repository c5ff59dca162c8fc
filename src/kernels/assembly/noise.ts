import { Table } from './table';

/** The rows of the float64 per-class table: the sureness that an anchor needs, two counts, and the recent anchors. */
export const enum NoiseRow {
  Cutoff,
  Predicted,
  Anchors,
  Mass,
}

@unmanaged
export class NoiseTuning {
  anchorShare: f64;
  mostAnchorShare: f64;
  cutoffRate: f64;
  priorAnchors: f64;
  window: f64;
  leastWindow: f64;
  quickWindow: f64;
  expectedNoise: f64;
  jump: f64;
  varianceFloor: f64;
  anchorsAfterJump: f64;
  caution: f64;
  trace: f64;
  skillRate: f64;
  skillFrom: f64;
  skillTo: f64;
  purityAnchors: f64;
  pureFrom: f64;
  pureTo: f64;
  heavyNoise: f64;
  confirmRate: f64;
  fewAnchors: f64;
  mostConfirmed: f64;
}

/**
 * Estimates how often each class is given each label, from anchors: the rows of which the model is surest, whose true
 * class is taken to be the predicted one. Where classes overlap even there, the overlap counts as noise.
 */
@unmanaged
export class NoiseMeter {
  tuning: NoiseTuning;
  classes: Table;
  /** For each class, its recent anchors by label. */
  counts: Table;
  rows: f64;
  /** How far the latest anchors' mislabelling runs above the estimate, and its variance by chance. */
  excess: f64;
  variance: f64;
  /** The share of labels that are shown, beyond fair doubt, to be drawn at random. */
  confirmedNoise: f64;
  /** The share of each answer that is spread evenly, because stated flips do not show on the anchors. */
  hiddenNoise: f64;
  /** The decaying sum of each answer's agreement with its label, and that sum's variance by chance. */
  agreement: f64;
  agreementVariance: f64;
  /** From 0 to 1: how far the answers are good enough to show noise. */
  skill: f64;
}

/** The estimated chance that a member of `truth` gets `label`. `random` is the share of labels drawn at random. */
export function flipRate(meter: NoiseMeter, truth: i32, label: i32, random: f64): f64 {
  const prior = random / meter.counts.columns + <f64>(<i32>(truth === label)) * (1 - random),
    strength = meter.tuning.priorAnchors;
  return (meter.counts.get64(truth, label) + strength * prior) / (meter.classes.get64(NoiseRow.Mass, truth) + strength);
}

function shrink(meter: NoiseMeter, truth: i32, keep: f64): void {
  const counts = meter.counts;
  for (let label = 0; label < counts.columns; label++) {
    const count = counts.get64(truth, label);
    counts.set64(truth, label, count > 1e-9 ? count * keep : 0);
  }
  meter.classes.set64(NoiseRow.Mass, truth, meter.classes.get64(NoiseRow.Mass, truth) * keep);
}

function countAnchor(meter: NoiseMeter, truth: i32, share: f64, label: i32): bool {
  const classes = meter.classes,
    tuning = meter.tuning,
    expected: f64 = 1 - flipRate(meter, truth, truth, tuning.expectedNoise);
  meter.excess += (<f64>(<i32>(label !== truth)) - expected - meter.excess) / tuning.quickWindow;
  meter.variance += (expected * (1 - expected) - meter.variance) / tuning.quickWindow;
  const jumped =
    meter.excess * meter.excess * 2 * tuning.quickWindow > tuning.jump * (meter.variance + tuning.varianceFloor);
  if (jumped) {
    // The noise has changed, so the older anchors no longer tell.
    for (let c = 0; c < classes.columns; c++) {
      shrink(meter, c, min<f64>(1, tuning.anchorsAfterJump / (classes.get64(NoiseRow.Mass, c) + 1)));
      classes.set64(NoiseRow.Anchors, c, 2 * classes.get64(NoiseRow.Mass, c));
    }
    meter.excess = 0;
  }
  classes.add64(NoiseRow.Anchors, truth, 1);
  // The later anchors count most, since a young model's are often wrong.
  const window = min(
    classes.get64(NoiseRow.Anchors, truth) / 2 + 1,
    max<f64>(tuning.leastWindow, tuning.window * share),
  );
  shrink(meter, truth, 1 - 1 / window);
  meter.counts.add64(truth, label, 1);
  classes.add64(NoiseRow.Mass, truth, 1);
  return jumped;
}

/**
 * `sureness` ranks the prediction among others of its class, which makes up about `share` of the stream. Returns
 * whether the noise has just jumped.
 */
export function observeNoise(meter: NoiseMeter, predicted: i32, sureness: f64, share: f64, label: i32): bool {
  const classes = meter.classes,
    tuning = meter.tuning,
    seen = classes.get64(NoiseRow.Predicted, predicted) + 1,
    inverse: f64 = 1 / seen;
  classes.set64(NoiseRow.Predicted, predicted, seen);
  // A class that is seldom predicted, as under one-way noise, still needs its anchors.
  const quota = tuning.anchorShare * share * ++meter.rows * inverse,
    wanted = quota < tuning.mostAnchorShare ? quota : tuning.mostAnchorShare;
  const cutoff = seen === 1 ? sureness : classes.get64(NoiseRow.Cutoff, predicted),
    isAnchor = sureness >= cutoff;
  const rate = seen < 4 ? 0.5 : 2 * inverse > tuning.cutoffRate ? 2 * inverse : tuning.cutoffRate;
  classes.set64(NoiseRow.Cutoff, predicted, cutoff + (abs(cutoff) + 0.5) * rate * (<f64>(<i32>isAnchor) - wanted));
  return isAnchor && countAnchor(meter, predicted, share, label);
}

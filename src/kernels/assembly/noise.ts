import { Table } from './table';

// The rows of the float64 per-class table, as in src/learner/noise-meter.ts.
const enum Row {
  Bar,
  Predicted,
  Anchors,
  Mass,
}

/** Before a class has this many anchors, its rates lean on the even noise that the blend has fitted. */
const PRIOR_ANCHORS: f64 = 10;
const ANCHOR_SHARE: f64 = 0.2;
/** How fast the sureness that an anchor needs follows the stream. */
const BAR_RATE: f64 = 0.03;
/** In anchors: the estimate's window, and that of the watch for a jump of √JUMP standard errors. */
const WINDOW: f64 = 1000;
const QUICK_WINDOW: f64 = 60;
const JUMP: f64 = 20;

/**
 * Estimates how often each class is given each label, from anchors: the rows of which the model is surest, whose true
 * class is taken to be the predicted one. Where classes overlap even there, the overlap counts as noise.
 */
@unmanaged
export class NoiseMeter {
  classes: Table;
  /** For each class, its recent anchors by label. */
  counts: Table;
  rows: f64;
  /** How far the latest anchors' mislabelling runs above the estimate, and its variance by chance. */
  excess: f64;
  variance: f64;
  /** The share of labels that the anchors show, beyond chance, to be drawn at random. */
  proven: f64;
}

/** The estimated chance that a member of `truth` gets `label`. `random` is the share of labels drawn at random. */
export function flipRate(meter: NoiseMeter, truth: i32, label: i32, random: f64): f64 {
  const prior = random / meter.counts.columns + <f64>(<i32>(truth === label)) * (1 - random);
  return (
    (meter.counts.get64(truth, label) + PRIOR_ANCHORS * prior) / (meter.classes.get64(Row.Mass, truth) + PRIOR_ANCHORS)
  );
}

function shrink(meter: NoiseMeter, truth: i32, keep: f64): void {
  const counts = meter.counts;
  for (let label = 0; label < counts.columns; label++) {
    const count = counts.get64(truth, label);
    counts.set64(truth, label, count > 1e-9 ? count * keep : 0);
  }
  meter.classes.set64(Row.Mass, truth, meter.classes.get64(Row.Mass, truth) * keep);
}

/** Even noise wrongs every class alike, so it is at most the cleanest class's rate, and less than the pooled one. */
function provenNoise(meter: NoiseMeter): f64 {
  const count = meter.counts.columns;
  let wrong: f64 = 0;
  let total: f64 = 1;
  let cleanest: f64 = 1;
  for (let c = 0; c < count; c++) {
    const mass = meter.classes.get64(Row.Mass, c);
    const own = abs(mass - meter.counts.get64(c, c));
    const most = (own + sqrt(own) + 1) / (mass + 1);
    cleanest = most < cleanest ? most : cleanest;
    wrong += own;
    total += mass;
  }
  const rate = max<f64>(0, min(cleanest, (wrong - 2 * sqrt(wrong)) / total));
  // Labels that are nearly all random cannot be told from inputs that say nothing.
  return min<f64>(0.7, (rate * count) / (count - 1));
}

function countAnchor(meter: NoiseMeter, truth: i32, share: f64, label: i32): bool {
  const classes = meter.classes,
    expected: f64 = 1 - flipRate(meter, truth, truth, 0.1);
  meter.excess += (<f64>(<i32>(label !== truth)) - expected - meter.excess) / QUICK_WINDOW;
  meter.variance += (expected * (1 - expected) - meter.variance) / QUICK_WINDOW;
  const jumped = meter.excess * meter.excess * 2 * QUICK_WINDOW > JUMP * (meter.variance + 0.03);
  if (jumped) {
    // The noise has changed, so the older anchors no longer tell.
    for (let c = 0; c < classes.columns; c++) {
      shrink(meter, c, min<f64>(1, 5 / (classes.get64(Row.Mass, c) + 1)));
      classes.set64(Row.Anchors, c, 2 * classes.get64(Row.Mass, c));
    }
    meter.excess = 0;
  }
  classes.add64(Row.Anchors, truth, 1);
  // The later anchors count most, since a young model's are often wrong.
  const window = min(classes.get64(Row.Anchors, truth) / 2 + 1, max<f64>(100, WINDOW * share));
  shrink(meter, truth, 1 - 1 / window);
  meter.counts.add64(truth, label, 1);
  classes.add64(Row.Mass, truth, 1);
  meter.proven = provenNoise(meter);
  return jumped;
}

/**
 * `sureness` ranks the prediction among others of its class, which makes up about `share` of the stream. Returns
 * whether the noise has just jumped.
 */
export function observeNoise(meter: NoiseMeter, predicted: i32, sureness: f64, share: f64, label: i32): bool {
  const classes = meter.classes,
    seen = classes.get64(Row.Predicted, predicted) + 1,
    inverse: f64 = 1 / seen;
  classes.set64(Row.Predicted, predicted, seen);
  // A class that is seldom predicted, as under one-way noise, still needs its anchors.
  const quota = ANCHOR_SHARE * share * ++meter.rows * inverse,
    wanted = quota < 0.5 ? quota : 0.5;
  const bar = seen === 1 ? sureness : classes.get64(Row.Bar, predicted),
    isAnchor = sureness >= bar;
  const rate = seen < 4 ? 0.5 : 2 * inverse > BAR_RATE ? 2 * inverse : BAR_RATE;
  classes.set64(Row.Bar, predicted, bar + (abs(bar) + 0.5) * rate * (<f64>(<i32>isAnchor) - wanted));
  return isAnchor && countAnchor(meter, predicted, share, label);
}

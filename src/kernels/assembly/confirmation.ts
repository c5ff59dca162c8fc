// How much of the blend's fitted noise is real noise, and not classes that overlap.
import { NoiseMeter, NoiseRow } from './noise';
import { exp, splat } from './simd';
import { Filter, PerClass } from './softmax';

/**
 * Sets how much of the blend's fitted noise is taken as real, given its log-odds and their variance. Overlap, or a rare
 * class that the inputs do not foretell, fits as noise too. So noise must be well pinned down, more than a trace, and
 * seen beside sure and right answers for a second class.
 */
export function confirmNoise(meter: NoiseMeter, logOdds: f32, variance: f32): void {
  const tuning = meter.tuning;
  let right: f64 = 0,
    most: f64 = 0;
  for (let c = 0; c < meter.counts.columns; c++) {
    right += meter.counts.get64(c, c);
    most = max(most, meter.counts.get64(c, c));
  }
  const odds: f64 = f32x4.extract_lane(exp(splat(logOdds - <f32>tuning.caution * variance * variance)), 0);
  const noise = odds / (1 + odds),
    size = (noise * noise) / (tuning.trace * tuning.trace),
    others = (right - most) * (right - most);
  const belief = ((size * size) / (size * size + 1)) * (others / (others + tuning.fewAnchors * tuning.fewAnchors));
  meter.confirmedNoise += tuning.confirmRate * (min(tuning.mostConfirmed, noise * belief) - meter.confirmedNoise);
}

// @inline
function ramp(value: f64, from: f64, to: f64): f64 {
  return max<f64>(0, min<f64>(1, (value - from) / (to - from)));
}

/**
 * Even noise wrongs every class alike. So, setting the main class aside: how far the anchors' labels are right beyond
 * chance, as a share of what `noise` alone would leave. `shares` are those of the true classes.
 */
function purity(meter: NoiseMeter, shares: usize, noise: f64): f64 {
  const count = meter.counts.columns;
  let main = 0;
  for (let c = 1; c < count; c++) if (load<f32>(shares + 4 * c) > load<f32>(shares + 4 * main)) main = c;
  let found: f64 = 0,
    expected = meter.tuning.purityAnchors * (1 - noise);
  for (let c = 0; c < count; c++) {
    if (c === main) continue;
    const share: f64 = load<f32>(shares + 4 * c),
      mass = meter.classes.get64(NoiseRow.Mass, c);
    found += meter.counts.get64(c, c) - mass * ((1 - noise) * share + noise / count);
    expected += mass * (1 - noise) * (1 - share);
  }
  return found / expected;
}

/** How much more the answer leans to its label than to the usual labels, beyond what the usual answer does. */
function agreementOf(blend: Filter, label: i32): f64 {
  const classes = blend.classes,
    even: f64 = blend.noise / <f32>classes.columns;
  let agreement: f64 = 0;
  for (let c = 0; c < classes.columns; c++) {
    const share: f64 = classes.get(PerClass.Share, c),
      surprise = <f64>(<i32>(c === label)) - share * (1 - blend.noise) - even;
    agreement += surprise * (blend.probabilities.get64(0, c) - share);
  }
  return agreement;
}

/** Where the inputs say little or nothing, one class and noise fit the labels as well as the classes' real shares. */
export function observeSkill(meter: NoiseMeter, blend: Filter, label: i32): void {
  const tuning = meter.tuning,
    agreement = agreementOf(blend, label),
    shares = blend.classes.row(PerClass.Share),
    noise: f64 = blend.noise;
  meter.agreement = (1 - tuning.skillRate) * meter.agreement + agreement;
  meter.agreementVariance = (1 - 2 * tuning.skillRate) * meter.agreementVariance + agreement * agreement + 1e-9;
  const errors = meter.agreement / sqrt(meter.agreementVariance);
  // The more noise is claimed, the more proof it takes.
  const claim = min<f64>(1, (noise * noise) / (tuning.heavyNoise * tuning.heavyNoise));
  const pure = ramp(purity(meter, shares, noise) / claim, tuning.pureFrom, tuning.pureTo);
  const skill = pure * ramp(errors, tuning.skillFrom, tuning.skillTo);
  meter.skill += tuning.confirmRate * (skill + 1e-12 - meter.skill);
}

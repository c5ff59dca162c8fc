import { splat } from './simd';
import { Table } from './table';

export const enum Verdict {
  Quiet = 0,
  Alarm = 2,
  Drift = 4,
}

/** The log-likelihood ratios of "the young head wins 60% of their disputes" to "it wins half". */
const WIN: f32 = 0.18232;
const LOSS: f32 = -0.22314;
/** By chance, a lead that starts from zero gets this far about once in e¹⁰ times. */
const CONFIRMING_LEAD: f32 = 10;
const WARM_UP: f64 = 200;
/** Mistakes may run this far above their usual rate; beyond it, they add up to an alarm at ALARM times their variance. */
const SLACK: f64 = 0.1;
const ALARM: f64 = 60;
const GRACE = 600;

/**
 * Tells drift from noise by two of Page's cumulative sums. A jump in the first head's mistakes is only an alarm, on
 * which the fourth, young head starts afresh. Noise hurts young and old alike; it is drift when the young head goes on
 * to beat all three old ones.
 */
@unmanaged
export class DriftDetector {
  /** The young head's lead over each head. */
  leads: Table;
  rows: f64;
  mistakeRate: f64;
  excess: f64;
  /** Rows for which the young head may still make its case, undisturbed by alarms. */
  grace: i32;
}

/** `mistakes` has a bit for each head that missed the label. */
export function detectDrift(detector: DriftDetector, mistakes: i32): Verdict {
  const missed = i32x4.ne(v128.and(i32x4.splat(mistakes), i32x4(1, 2, 4, 8)), i32x4.splat(0));
  const young = i32x4.shuffle(missed, missed, 3, 3, 3, 3);
  const evidence = v128.and(v128.bitselect(splat(LOSS), splat(WIN), young), v128.xor(missed, young));
  const leads = f32x4.pmin(
    f32x4.pmax(f32x4.add(v128.load(detector.leads.data), evidence), splat(0)),
    splat(2 * CONFIRMING_LEAD),
  );
  v128.store(detector.leads.data, leads);
  if (i32x4.bitmask(f32x4.gt(leads, splat(CONFIRMING_LEAD))) === 7) {
    v128.store(detector.leads.data, splat(0));
    detector.rows = detector.excess = 0;
    detector.grace = 0;
    return Verdict.Drift;
  }

  const usual = detector.mistakeRate,
    surprise = <f64>(mistakes & 1) - usual;
  detector.mistakeRate += surprise * (++detector.rows < 2000 ? 2 / (detector.rows + 1) : 0.001) + 1e-12;
  if (detector.grace > 0) detector.grace--;
  if (detector.rows < WARM_UP) return Verdict.Quiet;
  const excess = detector.excess + surprise - SLACK;
  detector.excess = (excess + abs(excess)) / 2;
  if (excess < ALARM * (usual * (1 - usual) + 0.08)) return Verdict.Quiet;
  detector.excess = 0;
  if (detector.grace > 0) return Verdict.Quiet;
  detector.grace = GRACE;
  return Verdict.Alarm;
}

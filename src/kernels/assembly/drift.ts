import { splat } from './simd';
import { Table } from './table';

export const enum Verdict {
  Quiet,
  Alarm,
  Drift,
}

/** The heads of a slow bank, in the order of their lanes. */
export const enum SlowLane {
  Steady,
  Supple,
  Robust,
  Young,
}

@unmanaged
export class DriftTuning {
  winEvidence: f32;
  lossEvidence: f32;
  confirmingLead: f32;
  warmUp: f64;
  mistakeRate: f64;
  slack: f64;
  alarm: f64;
  varianceFloor: f64;
  grace: i32;
}

/** A bit for each head but the young one, which is the last. */
const OLD_HEADS = (1 << SlowLane.Young) - 1;

/**
 * Tells drift from noise by two of Page's cumulative sums. A jump in the steady head's mistakes is only an alarm, on
 * which the young head starts afresh. Noise hurts young and old alike; it is drift when the young head goes on
 * to beat all three old ones.
 */
@unmanaged
export class DriftDetector {
  tuning: DriftTuning;
  /** The young head's lead over each head. */
  leads: Table;
  rows: f64;
  mistakeRate: f64;
  excess: f64;
  /** Rows for which the young head may still make its case, undisturbed by alarms. */
  grace: i32;
  /** Rows for which the old heads are still learning their first rule, unless an alarm comes. */
  youth: i32;
}

/** `mistakes` has a bit for each head that missed the label. */
export function detectDrift(detector: DriftDetector, mistakes: i32): Verdict {
  const tuning = detector.tuning;
  const missed = i32x4.ne(v128.and(i32x4.splat(mistakes), i32x4(1, 2, 4, 8)), i32x4.splat(0));
  const young = i32x4.shuffle(
    missed,
    missed,
    <u8>SlowLane.Young,
    <u8>SlowLane.Young,
    <u8>SlowLane.Young,
    <u8>SlowLane.Young,
  );
  const evidence = v128.and(
    v128.bitselect(splat(tuning.lossEvidence), splat(tuning.winEvidence), young),
    v128.xor(missed, young),
  );
  const leads = f32x4.pmin(
    f32x4.pmax(f32x4.add(v128.load(detector.leads.data), evidence), splat(0)),
    splat(2 * tuning.confirmingLead),
  );
  v128.store(detector.leads.data, leads);
  if (detector.youth > 0) detector.youth--;
  else if (i32x4.bitmask(f32x4.gt(leads, splat(tuning.confirmingLead))) === OLD_HEADS) return Verdict.Drift;

  const usual = detector.mistakeRate,
    surprise = <f64>(mistakes & 1) - usual;
  detector.mistakeRate +=
    surprise * (++detector.rows * tuning.mistakeRate < 2 ? 2 / (detector.rows + 1) : tuning.mistakeRate) + 1e-12;
  if (detector.grace > 0) detector.grace--;
  if (detector.rows < tuning.warmUp) return Verdict.Quiet;
  const excess = detector.excess + surprise - tuning.slack;
  detector.excess = (excess + abs(excess)) / 2;
  if (excess < tuning.alarm * (usual * (1 - usual) + tuning.varianceFloor)) return Verdict.Quiet;
  detector.excess = 0;
  if (detector.grace > 0) return Verdict.Quiet;
  detector.grace = tuning.grace;
  detector.youth = 0;
  return Verdict.Alarm;
}

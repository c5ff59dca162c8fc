// Where labels come in runs, the heads that win on the next row may lose a thousand rows ahead. So there is a blend for
// each use, and a row gets the one or the other as it is like or unlike the row last learned.
import { Fast } from './fast';
import { Parameter } from './kalman';
import { Filter, PerClass, softmax } from './softmax';

@unmanaged
export class HorizonTuning {
  reach: f32;
  farSureness: f32;
}

@unmanaged
export class Horizons {
  tuning: HorizonTuning;
  fast: Fast;
  /** It gives the fast heads no vote, and learns from a fair mix of the classes. */
  ahead: Filter;
  /** Both blends as one, for the row in hand. */
  mixed: Filter;
  /** The last label was not that of the latest event, so every row is far from it. */
  isAdrift: bool;
}

// @inline
function between(far: f32, near: f32, nearness: f32): f32 {
  return far + nearness * (near - far);
}

/** All three filters read the same scores. */
export function mixBlends(horizons: Horizons, next: Filter): void {
  const ahead = horizons.ahead,
    mixed = horizons.mixed,
    sureness = horizons.tuning.farSureness;
  const distance = horizons.fast.gap / (horizons.tuning.reach * horizons.fast.usualGap + 1e-6),
    squared = distance * distance,
    nearness: f32 = horizons.isAdrift ? 0 : 1 / (1 + squared * squared);
  for (let lane = 0; lane < mixed.parameters.columns; lane++) {
    const far = sureness * ahead.parameters.get(Parameter.Weight, lane);
    mixed.parameters.set(Parameter.Weight, lane, between(far, next.parameters.get(Parameter.Weight, lane), nearness));
  }
  for (let c = 0; c < mixed.classes.columns; c++) {
    const far = ahead.classes.get(PerClass.Bias, c);
    mixed.classes.set(PerClass.Bias, c, between(far, next.classes.get(PerClass.Bias, c), nearness));
    mixed.classes.set(PerClass.Share, c, next.classes.get(PerClass.Share, c));
  }
  mixed.noise = between(ahead.noise, next.noise, nearness);
  softmax(mixed);
}

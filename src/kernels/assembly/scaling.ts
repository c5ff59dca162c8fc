import { isSampled } from './sampling';
import { addProduct, clamp, splat } from './simd';
import { Table } from './table';

/** The rows of the float64 statistics table. */
export const enum Stat {
  Centre,
  Gain,
  Offset,
  Spread,
  Count,
  Chances,
  Streak,
  /** The mean of the standardised values, which is about zero unless the input only ever rises or falls. */
  Trend,
  Course,
}

const enum Course {
  Any,
  /** It only ever rises or falls, and has faded out for that. */
  Counter,
  /** It rose or fell for long and then began again, as a time of day does. */
  Cycle,
}

/** Values this many times too large or too small for the scale, time after time, mean that its unit has changed. */
const OFF_SCALE: f64 = 10;
/** Deviations count for at most this many spreads, so that one absurd value moves the scale little. */
const WINSOR: f64 = 4;
/** In sampled records. */
const WINDOW: f64 = 2000;
/** An input fades out as its trend goes from the one to the other. That of a steady rise is 1 or more. */
const TREND_FROM: f64 = 0.6;
const TREND_TO: f64 = 0.85;
const TREND_PRIOR: f64 = 50;
const TREND_WINDOW: f64 = 8000;
/** A standardised value z is held to ±LIMIT, then becomes z / √(1 + KNEE z²). */
const LIMIT: f32 = 8;
const KNEE: f32 = 0.11;
/** Keeps the difference of any two values finite. */
const LARGEST: f64 = 1e300;

// @inline
function scalePair(raw: usize, stats: usize, stride: usize): v128 {
  const x = v128.load(raw);
  const deviation = f64x2.mul(f64x2.sub(x, v128.load(stats)), v128.load(stats + stride * Stat.Gain));
  const value = f64x2.add(deviation, v128.load(stats + stride * Stat.Offset));
  return f32x4.demote_f64x2_zero(v128.and(value, f64x2.eq(value, value)));
}

@unmanaged
export class Scaling {
  /** Float64, with NaN for a gap. */
  raw: Table;
  scaled: Table;
  statistics: Table;
  records: f64;
}

// @inline
export function isCounter(stats: usize, stride: usize): bool {
  return load<f64>(stats + stride * Stat.Course) === Course.Counter;
}

/** Standardises a raw row, gaps becoming zero, and compresses the tails. */
export function scaleInputs(scaling: Scaling): void {
  const raw = scaling.raw.data,
    stats = scaling.statistics.data,
    stride = scaling.statistics.stride;
  const out = scaling.scaled.data,
    bytes = scaling.scaled.stride;
  for (let at: usize = 0; at < bytes; at += 16) {
    const first = v128.load(raw + at * 2),
      second = v128.load(raw + at * 2, 16);
    // Most indicators are off.
    if (!v128.any_true(v128.or(f64x2.eq(first, first), f64x2.eq(second, second)))) {
      v128.store(out + at, splat(0));
      continue;
    }
    const low = scalePair(raw + at * 2, stats + at * 2, stride);
    const high = scalePair(raw + at * 2 + 16, stats + at * 2 + 16, stride);
    const z = clamp(f32x4.shuffle(low, high, 0, 1, 4, 5), splat(LIMIT));
    const soft = f32x4.div(z, f32x4.sqrt(addProduct(splat(1), f32x4.mul(z, z), splat(KNEE))));
    v128.store(out + at, v128.and(soft, f32x4.gt(f32x4.abs(soft), splat(1e-6))));
  }
}

// @inline
function nextStreak(streak: f64, x: f64, centre: f64, spread: f64): f64 {
  if (abs(x - centre) > OFF_SCALE * spread) return max(streak, 0) + 1;
  if (x === 0) return streak > 0 ? streak - 1 : streak;
  if (abs(x) * OFF_SCALE < abs(centre) + spread) return min(streak, 0) - 1;
  return max(streak - 1, 0);
}

/** Folds a raw row into each input's running centre and spread. Indicators keep theirs, and count down from -1. */
export function observeInputs(scaling: Scaling): void {
  // Once the scales have settled, a sample keeps them current.
  if (!isSampled(++scaling.records, <i32>min(16, 1 + scaling.records / 2048))) return;
  const raw = scaling.raw,
    stats = scaling.statistics,
    stride = stats.stride;
  for (let i = 0; i < raw.columns; i++) {
    const at = stats.data + ((<usize>i) << 3);
    let count = load<f64>(at + stride * Stat.Count);
    const chances = load<f64>(at + stride * Stat.Chances) + 1;
    store<f64>(at + stride * Stat.Chances, chances);
    let x = raw.get64(0, i);
    if (count < 0) {
      if (x === x) store<f64>(at + stride * Stat.Count, count - 1);
      continue;
    }
    if (x !== x) continue;
    x = max(-LARGEST, min(LARGEST, x));

    let centre = load<f64>(at),
      spread = load<f64>(at + stride * Stat.Spread);
    let trend = load<f64>(at + stride * Stat.Trend);
    let streak = nextStreak(load<f64>(at + stride * Stat.Streak), x, centre, spread);
    let isCycle = load<f64>(at + stride * Stat.Course) === Course.Cycle;
    const isOffScale = abs(streak) > min(64, 8 + count / 4);
    if (isOffScale && abs(trend) > TREND_FROM && trend * (x - centre) < 0) isCycle = true;
    if (isOffScale && isCycle && streak < 0) streak = 0;
    else if (count === 0 || isOffScale) {
      centre = x;
      spread = streak = count = trend = 0;
      store<f64>(at + stride * Stat.Chances, 1);
    }
    count++;
    const rate = max(2 / (count + 1), 1 / WINDOW);
    if (spread > 0) {
      const z = max(-WINSOR, min(WINSOR, (x - centre) / spread));
      centre += rate * z * spread;
      trend += (z - trend) / min(count + TREND_PRIOR, TREND_WINDOW);
      spread = max(1e-300, spread * sqrt((1 - rate) * (1 + rate * z * z)));
    } else if (x !== centre) {
      spread = max(1e-300, abs(x - centre) * sqrt(rate * (1 - rate)));
      centre += rate * (x - centre);
    }
    // That an input is there at all is news when it is usually absent, or never varies.
    const absent = count === 1 ? 0 : 1 - count / chances;
    // A counter or a clock is always past its old values, and weights fitted to those would run away further on.
    const muted = max<f64>(0, min<f64>(1, (abs(trend) - TREND_FROM) / (TREND_TO - TREND_FROM)));
    store<f64>(at, centre);
    store<f64>(at + stride * Stat.Trend, trend);
    store<f64>(at + stride * Stat.Gain, spread > 0 ? (1 - muted) / spread : 0);
    const presence = spread > 0 ? max(0, 2 * absent - 1) : min(1, 2 * absent);
    // It fades to its usual value, which upsets no weight, and then to zero, since a constant would push units aside.
    const level = muted < 1 ? muted * trend : (1 - rate) * (load<f64>(at + stride * Stat.Offset) - presence);
    store<f64>(at + stride * Stat.Offset, presence + (abs(level) > 1e-9 ? level : 0));
    store<f64>(at + stride * Stat.Course, isCycle ? Course.Cycle : muted < 1 ? Course.Any : Course.Counter);
    store<f64>(at + stride * Stat.Spread, spread);
    store<f64>(at + stride * Stat.Count, count);
    store<f64>(at + stride * Stat.Streak, streak);
  }
}

export function clearRaw(raw: Table): void {
  for (let at = raw.data, end = at + raw.stride; at < end; at += 16) v128.store(at, f64x2.splat(NaN));
}

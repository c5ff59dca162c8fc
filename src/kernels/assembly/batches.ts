// Tells a fair stream of labels from a batch that was sorted by class or picked for being mistakes, and both from drift.
import { Lesson } from './lesson';
import { Likeness, observeNeighbour, observeSpread } from './likeness';
import { isSampled } from './sampling';
import { roughLog } from './simd';
import { Filter } from './softmax';
import { Table } from './table';

/** What the latest labels look like. */
export const enum Turn {
  Fair,
  /** Perhaps the start of a batch. */
  Doubtful,
  /** Nearly all of one class. */
  Sorted,
  /** Corrections: trusted labels in a row, or nearly all mistakes, on inputs of which the model is unusually unsure. */
  Selected,
  /** Nearly all mistakes, on the usual inputs: the labels mean something else now. */
  Changed,
}

@unmanaged
export class BatchTuning {
  warmUp: f64;
  runPurity: f64;
  mistakePurity: f64;
  doubtfulEvidence: f64;
  batchEvidence: f64;
  mostEvidence: f64;
  changedEvidence: f64;
  fewestSwitches: f64;
  classMemory: f64;
  usualRate: f64;
  trustedRun: f64;
}

/** Each evidence is one of Page's cumulative sums: the log of how much likelier a batch makes the latest labels. */
@unmanaged
export class BatchWatch {
  tuning: BatchTuning;
  /** Float64: the labels of each class over a long time, batches included. */
  counts: Table;
  total: f64;
  runClass: i32;
  runEvidence: f64;
  /** The same for the latest unbroken run, which takes over when it is the stronger. */
  lastLabel: i32;
  streakEvidence: f64;
  mistakeEvidence: f64;
  /** Since that left zero: the evidence that the rows were picked for being mistakes, and how often their label changed. */
  pickedEvidence: f64;
  switches: f64;
  /** Over the fair rows: their number, the share of mistakes, and the model's own chance of one. */
  fairRows: f64;
  usualMistakes: f64;
  usualUnsureness: f64;
  /** The long-run share of trusted labels, and how many have just come in a row. */
  trustedShare: f64;
  trustedRun: f64;
  likeness: Likeness;
  /** Whether the latest batches were runs of events. The row in hand decides it. */
  areRuns: bool;
  /** Whether the model is wrong on nearly all of the latest rows, though they are the usual ones. */
  isBaffled: bool;
  turn: i32;
}

// @inline
function logOf(value: f64): f64 {
  return roughLog(<f32>value);
}

// @inline
function bounded(evidence: f64, least: f64, most: f64): f64 {
  return evidence < least ? least : evidence < most ? evidence : most;
}

// @inline
function watchRuns(watch: BatchWatch, label: i32): void {
  const tuning = watch.tuning,
    counts = watch.counts;
  const gain = logOf(1 - tuning.runPurity + (tuning.runPurity * (watch.total + 1)) / (counts.get64(0, label) + 1));
  const run = watch.runEvidence + select<f64>(gain, logOf(1 - tuning.runPurity), label === watch.runClass),
    streak = bounded(gain + select<f64>(watch.streakEvidence, 0, label === watch.lastLabel), 0, tuning.mostEvidence);
  watch.runClass = select(label, watch.runClass, streak > run);
  watch.runEvidence = bounded(run, streak, tuning.mostEvidence);
  watch.streakEvidence = streak;
  counts.add64(0, label, 1);
  if (++watch.total < tuning.classMemory) return;
  for (let c = 0; c < counts.columns; c++) counts.set64(0, c, counts.get64(0, c) * 0.9 + 1e-9);
  watch.total *= 0.9;
}

/** Noise makes at most about half of the labels look wrong, so that is the least that a batch is measured against. */
// @inline
function watchMistakes(watch: BatchWatch, label: i32, isMistake: bool, unsureness: f64): void {
  const tuning = watch.tuning,
    purity = tuning.mistakePurity;
  const gain = logOf(1 - purity + (isMistake ? purity / bounded(watch.usualMistakes, 0.5, 1) : 0));
  watch.mistakeEvidence = bounded(watch.mistakeEvidence + gain, 0, tuning.mostEvidence);
  if (watch.mistakeEvidence === 0) {
    watch.pickedEvidence = watch.switches = 0;
  } else if (isMistake) {
    const picked = watch.pickedEvidence + logOf(0.1 + (0.9 * (unsureness + 1e-6)) / (watch.usualUnsureness + 1e-6));
    watch.pickedEvidence = bounded(picked, -2 * tuning.changedEvidence, 2 * tuning.changedEvidence);
    watch.switches += <i32>(label !== watch.lastLabel);
  }
}

// @inline
function turnOf(watch: BatchWatch, label: i32): Turn {
  const tuning = watch.tuning;
  const isWarm = watch.total >= tuning.warmUp,
    areMistakes = isWarm && watch.mistakeEvidence > tuning.batchEvidence;
  watch.isBaffled = areMistakes && watch.pickedEvidence < -tuning.changedEvidence;
  if (!isWarm) return Turn.Fair;
  if (watch.isBaffled && watch.switches >= tuning.fewestSwitches) return Turn.Changed;
  if (watch.runEvidence > tuning.batchEvidence && label === watch.runClass) return Turn.Sorted;
  if (areMistakes || (watch.trustedRun > tuning.trustedRun && watch.trustedShare < 0.5)) return Turn.Selected;
  return Turn.Fair;
}

/** Takes in the label of the row that the blend has just scored. */
export function watchLabel(watch: BatchWatch, blend: Filter, lesson: Lesson): Turn {
  const tuning = watch.tuning,
    label = lesson.label,
    isMistake = label !== blend.likeliest,
    unsureness = 1 - blend.probabilities.get64(0, blend.likeliest);
  // Judged by earlier labels alone, so that leaving such rows out biases nothing.
  const wasDoubtful = watch.runEvidence > tuning.doubtfulEvidence || watch.mistakeEvidence > tuning.doubtfulEvidence;
  watchRuns(watch, label);
  watchMistakes(watch, label, isMistake, unsureness);
  const repeats = label === watch.lastLabel;
  watch.lastLabel = label;
  watch.trustedRun = lesson.trusted ? watch.trustedRun + 1 : 0;
  watch.trustedShare += (<f64>(<i32>lesson.trusted) + 1e-9 - watch.trustedShare) / watch.total;
  const turn = turnOf(watch, label),
    before = watch.turn;
  watch.turn = turn === Turn.Fair && wasDoubtful && watch.total >= tuning.warmUp ? Turn.Doubtful : turn;
  if (watch.total < tuning.warmUp || isSampled(watch.total, 16)) observeSpread(watch.likeness);
  if (watch.turn !== Turn.Fair)
    observeNeighbour(
      watch.likeness,
      before !== Turn.Fair &&
        (repeats || (turn !== Turn.Sorted && watch.mistakeEvidence > tuning.doubtfulEvidence) || lesson.trusted),
    );
  else {
    const rate = ++watch.fairRows * tuning.usualRate < 4 ? 4 / (watch.fairRows + 3) : tuning.usualRate;
    watch.usualMistakes += rate * (<f64>(<i32>isMistake) + 1e-9 - watch.usualMistakes);
    watch.usualUnsureness += rate * (unsureness + 1e-9 - watch.usualUnsureness);
  }
  watch.areRuns = watch.likeness.isAlike;
  return watch.turn;
}

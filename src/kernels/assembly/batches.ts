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

/** The rows of the float64 per-class table: its labels over a long time, its recent runs, and when the last began. */
export const enum WatchRow {
  Count,
  Runs,
  RunAt,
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
  manyRuns: f64;
  runSpacing: f64;
  pickedSpell: f64;
}

/** Each evidence is one of Page's cumulative sums: the log of how much likelier a batch makes the latest labels. */
@unmanaged
export class BatchWatch {
  tuning: BatchTuning;
  classes: Table;
  /** All labels, and the sum of the classes' counts. */
  rows: f64;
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
  /** Picked rows stop being mistakes once they are learned, so the next so many labels may still be such. */
  pickedSpell: f64;
  /** Over the fair rows: their number, the share of mistakes, and the model's own chance of one. */
  fairRows: f64;
  usualMistakes: f64;
  usualUnsureness: f64;
  /** The long-run share of trusted labels, and how many have just come in a row. */
  trustedShare: f64;
  trustedRun: f64;
  likeness: Likeness;
  /** Of the latest batch: whether neighbouring rows are alike, and whether they are events in their own order. */
  areAlike: bool;
  areEvents: bool;
  /** Whether the model is wrong on nearly all of the latest rows, though they are the usual ones. */
  isBaffled: bool;
  turn: i32;

  @inline get mayBePicked(): bool {
    return this.turn === Turn.Selected || this.pickedSpell > 0;
  }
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
    classes = watch.classes;
  const gain = logOf(
    1 - tuning.runPurity + (tuning.runPurity * (watch.total + 1)) / (classes.get64(WatchRow.Count, label) + 1),
  );
  const run = watch.runEvidence + select<f64>(gain, logOf(1 - tuning.runPurity), label === watch.runClass),
    streak = bounded(gain + select<f64>(watch.streakEvidence, 0, label === watch.lastLabel), 0, tuning.mostEvidence);
  watch.runClass = select(label, watch.runClass, streak > run);
  watch.runEvidence = bounded(run, streak, tuning.mostEvidence);
  watch.streakEvidence = streak;
  classes.add64(WatchRow.Count, label, 1);
  if (++watch.total < tuning.classMemory) return;
  for (let c = 0; c < classes.columns; c++)
    classes.set64(WatchRow.Count, c, classes.get64(WatchRow.Count, c) * 0.9 + 1e-9);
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
  const arePicked = watch.mistakeEvidence > tuning.doubtfulEvidence && watch.pickedEvidence > tuning.changedEvidence;
  if (arePicked) watch.pickedSpell = tuning.pickedSpell;
  else if (watch.pickedSpell > 0) watch.pickedSpell--;
}

// @inline
function turnOf(watch: BatchWatch, label: i32, wasDoubtful: bool): Turn {
  const tuning = watch.tuning;
  const isWarm = watch.total >= tuning.warmUp,
    areMistakes = isWarm && watch.mistakeEvidence > tuning.batchEvidence;
  watch.isBaffled = areMistakes && watch.pickedEvidence < -tuning.changedEvidence;
  if (!isWarm) return Turn.Fair;
  if (watch.isBaffled && watch.switches >= tuning.fewestSwitches) return Turn.Changed;
  if (watch.runEvidence > tuning.batchEvidence && label === watch.runClass) return Turn.Sorted;
  if (areMistakes || (watch.trustedRun > tuning.trustedRun && watch.trustedShare < 0.5)) return Turn.Selected;
  return wasDoubtful ? Turn.Doubtful : Turn.Fair;
}

/** A class whose runs come again and again is of a stream that goes so. Batches come once, or once a day. */
function countRun(watch: BatchWatch, label: i32): void {
  const classes = watch.classes,
    tuning = watch.tuning,
    faded = (watch.rows - classes.get64(WatchRow.RunAt, label)) / tuning.runSpacing;
  classes.set64(WatchRow.Runs, label, bounded(classes.get64(WatchRow.Runs, label) - faded, 0, 2 * tuning.manyRuns) + 1);
  classes.set64(WatchRow.RunAt, label, watch.rows);
}

/** Takes in the label of the row that the blend has just scored. */
export function watchLabel(watch: BatchWatch, blend: Filter, lesson: Lesson): Turn {
  const tuning = watch.tuning,
    label = lesson.label,
    isMistake = label !== blend.likeliest,
    unsureness = 1 - blend.probabilities.get64(0, blend.likeliest);
  // Judged by earlier labels alone, so that leaving such rows out biases nothing.
  const wasDoubtful = watch.runEvidence > tuning.doubtfulEvidence || watch.mistakeEvidence > tuning.doubtfulEvidence,
    wasFair = watch.turn === Turn.Fair,
    wasInRun = watch.runEvidence > tuning.batchEvidence && watch.runClass === label,
    repeats = label === watch.lastLabel;
  watch.rows++;
  watchRuns(watch, label);
  watchMistakes(watch, label, isMistake, unsureness);
  watch.lastLabel = label;
  watch.trustedRun = lesson.trusted ? watch.trustedRun + 1 : 0;
  watch.trustedShare += (<f64>(<i32>lesson.trusted) + 1e-9 - watch.trustedShare) / watch.total;
  const turn = (watch.turn = turnOf(watch, label, wasDoubtful));
  if (watch.total < tuning.warmUp || isSampled(watch.rows, 16)) observeSpread(watch.likeness);
  if (turn === Turn.Fair) {
    const rate = ++watch.fairRows * tuning.usualRate < 4 ? 4 / (watch.fairRows + 3) : tuning.usualRate;
    watch.usualMistakes += rate * (<f64>(<i32>isMistake) + 1e-9 - watch.usualMistakes);
    watch.usualUnsureness += rate * (unsureness + 1e-9 - watch.usualUnsureness);
    return turn;
  }
  // From one run to the next, the inputs jump even in a stream of events.
  observeNeighbour(watch.likeness, !wasFair && (repeats || turn > Turn.Sorted));
  if (turn === Turn.Sorted && !wasInRun) countRun(watch, label);
  watch.areAlike = watch.likeness.isAlike;
  watch.areEvents =
    watch.areAlike || (turn === Turn.Sorted && watch.classes.get64(WatchRow.Runs, label) >= tuning.manyRuns);
  return turn;
}

import { Codes, readCodes } from './codes';
import { addTrees, Forest, reached } from './forest';
import { Head } from './head';
import { Lesson } from './lesson';
import { addScaled, copy } from './linear';
import { Pull, pullOfLabel } from './log-loss';
import { unitDraw } from './sampling';
import { Table } from './table';
import { keepRow, Window } from './window';

@unmanaged
export class TreesTuning {
  leastBiasVariance: f32;
  leastKept: f32;
  pullRate: f32;
}

/** A head on the leaves of grown trees. It learns their logits by the log loss, and keeps the rows to grow more on. */
@unmanaged
export class Trees extends Head {
  tuning: TreesTuning;
  codes: Codes;
  forest: Forest;
  /** As a leaf that every row reaches. */
  bias: Table;
  window: Window;
  /** For each class, the doubt with which its label was last taken. */
  doubts: Table;
  logits: Table;
  pull: Table;
  usualPull: f32;
  /** Of the recent labels' log-likelihood, by a factor on the trees' logits. */
  slope: f64;
  curvature: f64;
  rows: f64;
  /** The row at which the next round of growth starts. It goes on, a piece for each row, until the host moves this. */
  due: f64;
}

function score(head: Trees, scores: Table): void {
  const logits = head.logits;
  readCodes(head.codes);
  copy(logits.data, head.bias.data, logits.stride);
  addTrees(logits, head.forest, head.codes.row.data);
  const share: f32 = scores.rows === 1 ? 0.5 : 1;
  for (let output = 0; output < scores.rows; output++) {
    store<f32>(head.scoresAt(scores, output), share * logits.get(0, output));
  }
}

// @inline
function stepLeaf(leaf: usize, pull: Table, share: f32, curvature: f32): void {
  const at = leaf + ((<usize>pull.columns) << 2),
    variance = load<f32>(at),
    gain = variance * share;
  addScaled(leaf, pull.row(Pull.Slope), gain, pull.stride);
  store<f32>(at, variance * (1 - gain * curvature));
}

/** A full window takes a row with a chance in proportion to its pull, so that it remembers a rare class for longer. */
function offerRow(head: Trees, lesson: Lesson, size: f32): void {
  const tuning = head.tuning,
    window = head.window;
  head.usualPull += max(tuning.pullRate, <f32>(1 / head.rows)) * (size + 1e-9 - head.usualPull);
  const chance: f32 = window.size < window.capacity ? 1 : min<f32>(1, max(tuning.leastKept, size / head.usualPull));
  if (unitDraw(<u32>(<u64>head.rows)) >= chance) return;
  keepRow(window, head.forest, head.codes.row, lesson.trusted ? ~lesson.label : lesson.label, lesson.weight / chance);
}

function learn(head: Trees, _scores: Table, lesson: Lesson): bool {
  if (head.asleep) return false;
  // A round reads the window and the leaves, so both stand still until it ends.
  // A label may bring many repeated rows, and would wait for all their pieces.
  if (head.rows >= head.due) return !lesson.isRepeat;
  const pull = head.pull,
    outputs = pull.columns,
    end = reached + ((<usize>head.forest.trees) << 2);
  if (!lesson.trusted) head.doubts.set(0, lesson.label, lesson.doubt);
  pullOfLabel(pull, 0, head.logits.data, lesson.label, lesson.doubt, lesson.weight);
  let curvature: f32 = 0;
  for (let output = 0; output < outputs; output++) {
    const own = head.logits.get(0, output) - head.bias.get(0, output);
    head.slope += own * pull.get(Pull.Slope, output);
    head.curvature += own * own * pull.get(Pull.Curvature, output);
    curvature = select(pull.get(Pull.Curvature, output), curvature, pull.get(Pull.Curvature, output) > curvature);
  }
  let variance = head.bias.get(0, outputs);
  for (let at = reached; at < end; at += 4) variance += load<f32>(load<usize>(at) + ((<usize>outputs) << 2));
  const share: f32 = 1 / (1 + curvature * variance),
    usual: f32 = outputs > 2 ? (2 * curvature) / <f32>outputs : curvature;
  for (let at = reached; at < end; at += 4) stepLeaf(load<usize>(at), pull, share, curvature);
  stepLeaf(head.bias.data, pull, share, usual);
  head.bias.set(0, outputs, max(head.tuning.leastBiasVariance, head.bias.get(0, outputs)));
  // The window has had its chance to take this row.
  if (lesson.isRepeat) return false;
  head.rows++;
  offerRow(head, lesson, (curvature + abs(pull.get(Pull.Slope, outputs === 1 ? 0 : lesson.label))) / lesson.weight);
  const window = head.window;
  return head.rows >= head.due || (window.size === window.codes.rows && window.size < window.capacity);
}

export function bindTrees(head: Trees): void {
  head.score = score.index;
  head.learn = learn.index;
}

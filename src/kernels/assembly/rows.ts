import { LEAST_WEIGHT, runRow } from './cycle';
import { NO_CLASS } from './decision';
import { Model } from './model';
import { clearRaw, scaleInputs } from './scaling';
import { Table } from './table';

/** What a column may have in place of an input. */
export const enum Unplaced {
  NeedsHost = -1,
  Ignored = -2,
}
export const enum Given {
  Label,
  Weight,
  Trusted,
}
export const enum Result {
  Predicted,
  Confidence,
  Suspicion,
  Probabilities,
}

/** Which rows the host wants a second look at. */
@unmanaged
export class Attention {
  /** How many rows may pass before the next that it watches. */
  unwatched: i32;
  /** How many rows have been learned, and the number of the next that it studies. */
  learned: f64;
  due: f64;
}

/** Numeric rows that run through a model with no call from the host between them. All tables but `inputs` are float64. */
@unmanaged
export class Rows {
  model: Model;
  attention: Attention;
  /** The rows' values, `inputs.columns` to a row and unpadded. */
  values: Table;
  /** For each column, its input or why it is Unplaced. For each row, its class, which may be a new one, or NO_CLASS. */
  inputs: Table;
  given: Table;
  results: Table;
  late: bool;
  /** What the last row left for the host. */
  events: i32;
}

// @inline
function readRow(rows: Rows, row: i32): bool {
  const raw = rows.model.scaling.raw.data,
    width = rows.inputs.columns;
  let value = rows.values.data + ((<usize>(row * width)) << 3),
    placed = true;
  clearRaw(rows.model.scaling.raw);
  for (let column = rows.inputs.data, end = column + ((<usize>width) << 2); column < end; column += 4, value += 8) {
    const input = load<i32>(column),
      x = load<f64>(value);
    if (x - x !== 0) continue;
    if (input >= 0) store<f64>(raw + ((<usize>input) << 3), x);
    else if (input === Unplaced.NeedsHost) placed = false;
  }
  return placed;
}

/** Writes down the answer to the row last run. */
// @inline
export function recordResult(rows: Rows, row: i32): void {
  const decision = rows.model.decision,
    results = rows.results;
  results.set64(row, Result.Predicted, decision.predicted);
  results.set64(row, Result.Confidence, decision.confidence);
  results.set64(row, Result.Suspicion, rows.model.suspicion);
  for (let c = 0; c < decision.probabilities.columns; c++) {
    results.set64(row, Result.Probabilities + c, decision.probabilities.get64(0, c));
  }
}

/** Runs rows from `from` until `to`, a row that needs the host, or one that leaves it events. Returns the next row. */
export function runRows(rows: Rows, from: i32, to: i32): i32 {
  const model = rows.model,
    attention = rows.attention,
    given = rows.given;
  rows.events = 0;
  for (let row = from; row < to; row++) {
    const label = <i32>given.get64(row, Given.Label);
    const weight = <f32>given.get64(row, Given.Weight);
    const teaches = label !== NO_CLASS && weight >= LEAST_WEIGHT;
    if (attention.unwatched <= 0 || (teaches && attention.learned + 1 >= attention.due)) return row;
    if (label >= model.classExamples.columns || !readRow(rows, row)) return row;
    attention.unwatched--;
    attention.learned += <i32>teaches;
    scaleInputs(model.scaling);
    rows.events = runRow(model, label, weight, given.get64(row, Given.Trusted) !== 0, rows.late, false);
    recordResult(rows, row);
    if (rows.events !== 0) return row + 1;
  }
  return to;
}

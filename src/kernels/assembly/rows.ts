import { learnRow, Model, predictRow } from './model';
import { clearRaw, observeInputs, scaleInputs, Scaling } from './scaling';
import { Table } from './table';
import { countPrediction } from './tally';

// As in src/learner/row-runner.ts.
const NEEDS_HOST = -1;
const SKIPPED = -2;
const enum Given {
  Label,
  Weight,
  Trusted,
}
const enum Result {
  Predicted,
  Confidence,
  Suspicion,
  Probabilities,
}

/** Numeric rows that run through a model with no call from the host between them. All tables but `inputs` are float64. */
@unmanaged
export class Rows {
  model: Model;
  scaling: Scaling;
  /** The rows' values, `inputs.columns` to a row and unpadded. */
  values: Table;
  /** For each column, its input, SKIPPED or NEEDS_HOST. For each row, its class, which may be a new one, or SKIPPED. */
  inputs: Table;
  given: Table;
  results: Table;
  late: bool;
  abstainBelow: f64;
  /** What the last row left for the host. */
  events: i32;
}

// @inline
function readRow(rows: Rows, row: i32): bool {
  const raw = rows.scaling.raw.data,
    width = rows.inputs.columns;
  let value = rows.values.data + ((<usize>(row * width)) << 3),
    placed = true;
  clearRaw(rows.scaling.raw);
  for (let column = rows.inputs.data, end = column + ((<usize>width) << 2); column < end; column += 4, value += 8) {
    const input = load<i32>(column),
      x = load<f64>(value);
    if (x - x !== 0) continue;
    if (input >= 0) store<f64>(raw + ((<usize>input) << 3), x);
    else if (input === NEEDS_HOST) placed = false;
  }
  return placed;
}

/** Runs rows from `from` until `to`, a row that needs the host, or one that leaves it events. Returns the next row. */
export function runRows(rows: Rows, from: i32, to: i32): i32 {
  const model = rows.model,
    given = rows.given,
    results = rows.results;
  rows.events = 0;
  for (let row = from; row < to; row++) {
    const label = <i32>given.get64(row, Given.Label);
    if (label >= model.classExamples.columns || !readRow(rows, row)) return row;
    scaleInputs(rows.scaling);
    const likeliest = predictRow(model, 0),
      probabilities = model.reported;
    const confidence = probabilities.get64(0, likeliest),
      predicted = confidence < rows.abstainBelow ? -1 : likeliest;
    results.set64(row, Result.Predicted, predicted);
    results.set64(row, Result.Confidence, confidence);
    results.set64(row, Result.Suspicion, 0);
    for (let c = 0; c < probabilities.columns; c++)
      results.set64(row, Result.Probabilities + c, probabilities.get64(0, c));
    if (label === SKIPPED || !rows.late) countPrediction(model.tally, predicted, confidence);
    if (label === SKIPPED) continue;
    const weight = <f32>given.get64(row, Given.Weight);
    rows.events = learnRow(model, label, weight, given.get64(row, Given.Trusted) !== 0, rows.late, predicted);
    results.set64(row, Result.Suspicion, model.suspicion);
    if (weight >= 1e-12) observeInputs(rows.scaling);
    if (rows.events !== 0) return row + 1;
  }
  return to;
}

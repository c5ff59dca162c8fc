import { activate } from './activation';
import { addRows, copy, dot } from './linear';
import { padded, Table } from './table';

/** sums = bias + inputs · weights */
export function project(sums: Table, bias: Table, inputs: Table, weights: Table): void {
  copy(sums.data, bias.data, sums.stride);
  addRows(sums.data, sums.stride, inputs.data, 4, weights.data, weights.stride, weights.rows);
}

/** sums += weights' rows, combined by the units that start at column `from` of `row`. */
export function projectUnits(sums: Table, row: Table, from: i32, weights: Table): void {
  addRows(sums.data, sums.stride, row.data + (<usize>from << 2), 4, weights.data, weights.stride, weights.rows);
}

/** Writes the activated sums into `row` from column `to`. */
export function activateUnits(row: Table, to: i32, sums: Table, kind: i32): void {
  activate(kind, row.data + (<usize>to << 2), sums.data, sums.stride);
  for (let unit = sums.columns; unit & 3; unit++) row.set(0, to + unit, 0);
}

/** Writes the constant, the inputs' length and, from column `to`, as many direct links as fit. */
export function linkInputs(row: Table, to: i32, inputs: Table, lengthGain: f32, usualLength: f32): f32 {
  copy(row.data + (<usize>to << 2), inputs.data, padded(row.columns - to));
  const length = sqrt<f32>(dot(inputs.data, inputs.data, inputs.stride));
  v128.store(row.data, f32x4(1, lengthGain * max<f32>(-3, min<f32>(3, length - usualLength)), 0, 0));
  return length;
}

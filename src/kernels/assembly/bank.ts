import { Head } from './head';
import { Lesson } from './lesson';
import { copy, dot, dotFour } from './linear';
import { flush, splat } from './simd';
import { Table } from './table';

/**
 * One linear head, or SIMD_WIDTH of them, on one feature row. `weights` has a row for each output and head, output by
 * output.
 */
@unmanaged
export class Bank extends Head {
  row: Table;
  heads: i32;
  weights: Table;
  /** Each head's multiple of the loss's shape. */
  shapes: Table;
  /** The mini-batch: its rows, their slopes (a vector to an output) and their weights. */
  rows: Table;
  slopes: Table;
  rowWeights: Table;
  size: i32;
  mass: f64;
}

function scoreBank(bank: Bank, scores: Table): void {
  const row = bank.row.data,
    bytes = bank.weights.stride;
  let weights = bank.weights.data,
    out = bank.scoresAt(scores, 0);
  for (let output = scores.rows; output > 0; output--, out += scores.stride, weights += bytes * bank.heads) {
    if (bank.heads === 1) store<f32>(out, dot(row, weights, bytes));
    else v128.store(out, dotFour(row, weights, weights + bytes, weights + bytes * 2, weights + bytes * 3, bytes));
  }
}

/** Adds the row just scored to the mini-batch. Returns whether that is full. */
function addToBatch(bank: Bank, scores: Table, lesson: Lesson): bool {
  // The host is stepping many outputs, a few for each row.
  if (bank.size === bank.rows.rows) return true;
  const index = bank.size++,
    shapes = v128.load(bank.shapes.data);
  copy(bank.rows.row(index), bank.row.data, bank.rows.stride);
  for (let output = 0; output < scores.rows; output++) {
    const at = bank.scoresAt(scores, output);
    const slopes = lesson.slopes(bank.heads === 1 ? v128.load32_splat(at) : v128.load(at), output, shapes);
    v128.store(bank.slopes.row(index) + ((<usize>output) << 4), flush(f32x4.mul(slopes, splat(lesson.weight))));
  }
  bank.rowWeights.set(0, index, lesson.weight);
  bank.mass += lesson.weight;
  return bank.size === bank.rows.rows;
}

export function bindBank(bank: Bank): void {
  bank.score = scoreBank.index;
  bank.learn = addToBatch.index;
}

/** A bit for each of the bank's heads whose top score is not the label's. */
export function mistakes(bank: Bank, scores: Table, label: i32): i32 {
  const first = bank.scoresAt(scores, 0);
  if (scores.rows === 1) return i32x4.bitmask(v128.load(first)) ^ (label * 15);
  const own = v128.load(first + scores.stride * label);
  let beaten = i32x4.splat(0);
  for (let c = 0; c < scores.rows; c++) beaten = v128.or(beaten, f32x4.gt(v128.load(first + scores.stride * c), own));
  return i32x4.bitmask(beaten);
}

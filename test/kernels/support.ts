import { Matrix } from 'ml-matrix';
import { expect } from 'vitest';
import { normal, seededRandom } from '../../src/random.ts';

export function randomMatrix(rows, columns, seed) {
  const random = seededRandom(seed);
  return Matrix.random(rows, columns, { random: () => Math.fround(normal(random)) });
}

export function tableOf(arena, matrix) {
  const table = arena.floats(matrix.rows, matrix.columns);
  for (let row = 0; row < matrix.rows; row++) table.row(row).set(matrix.getRow(row));
  return table;
}

export function matrixOf(table) {
  return new Matrix(Array.from({ length: table.rows }, (_, row) => Array.from<number>(table.row(row))));
}

/** Within a tolerance relative to the largest expected value. */
export function expectClose(actual, expected, tolerance) {
  expect([actual.rows, actual.columns]).toEqual([expected.rows, expected.columns]);
  expect(Matrix.sub(actual, expected).abs().max()).toBeLessThan(tolerance * Math.max(1, Matrix.abs(expected).max()));
}

import fc from 'fast-check';
import { Matrix, solve } from 'ml-matrix';
import { describe, expect, it } from 'vitest';
import { Arena, padded } from '../../src/kernels/arena.ts';
import { BankStruct } from '../../src/kernels/binary.ts';
import { indices } from '../../src/kernels/table.ts';
import { Preconditioner } from '../../src/learner/heads/preconditioner.ts';
import { TUNING } from '../../src/learner/tuning.ts';
import { expectClose, matrixOf, randomMatrix, tableOf } from './support.ts';

const size = (max) => fc.integer({ min: 1, max });
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 40 });

function bankOf(arena, { heads, rows, slopes, weights, rowWeights }) {
  const tables = Object.entries({ rows, slopes, weights, rowWeights }).map(([name, matrix]) => [
    name,
    tableOf(arena, matrix),
  ]);
  return arena.struct(BankStruct, { ...Object.fromEntries(tables), heads, size: rows.rows, mass: rowWeights.sum() });
}

describe('kernels against ml-matrix, at ragged sizes', () => {
  it.each([1, 4])('takes the gradient of a batch for %i head(s)', (heads) => {
    check(size(300), size(70), size(3), (count, width, outputs) => {
      const arena = new Arena();
      const rows = randomMatrix(count, width, 1);
      // Zero slopes take a short cut.
      const slopes = new Matrix(
        randomMatrix(count, 4 * outputs, 2)
          .to2DArray()
          .map((row, i) => (i % 3 ? row : row.map(() => 0))),
      );
      const weights = randomMatrix(heads * outputs, width, 3);
      const bank = bankOf(arena, { heads, rows, slopes, weights, rowWeights: Matrix.ones(1, count) });
      const out = arena.floats(heads, width);
      const last = outputs - 1;
      arena.kernels.batchGradients(out.handle, bank.handle, last, 0.5);
      const own = slopes.subMatrix(0, count - 1, 4 * last, 4 * last + heads - 1);
      const decay = weights.subMatrix(heads * last, heads * outputs - 1, 0, width - 1).mul(0.5);
      expectClose(matrixOf(out), own.transpose().mmul(rows).add(decay), 1e-4);
    });
  });

  it("measures a batch's curvature and trace", () => {
    check(size(15), size(70), (count, width) => {
      const arena = new Arena();
      const rows = randomMatrix(count, width, 1);
      const rowWeights = randomMatrix(1, count, 2).abs().add(0.1);
      const directions = randomMatrix(4, width, 3);
      const bank = bankOf(arena, { heads: 4, rows, slopes: rows, weights: directions, rowWeights });
      const out = arena.floats(1, 4);
      arena.kernels.batchCurvatures(out.handle, bank.handle, tableOf(arena, directions).handle, true);
      expectClose(matrixOf(out), rowWeights.mmul(rows.mmul(directions.transpose()).pow(2)), 1e-4);
      expect(arena.kernels.batchTrace(bank.handle)).toBeCloseTo(rowWeights.mmul(rows.clone().pow(2)).sum(), 2);
    });
  });

  it.each([4, 12, 36, 284, 520])('solves with the ridged second moment of width %i', (width) => {
    const arena = new Arena();
    const rows = randomMatrix(30, width, width);
    const preconditioner = new Preconditioner(arena, {
      heads: 1,
      tuning: TUNING.moment,
      featureColumns: () => indices(width),
      fillRidges: (_, ridges) => ridges.fill(3),
    });
    preconditioner.observe(tableOf(arena, rows), tableOf(arena, Matrix.ones(1, 30)), 1);
    preconditioner.refresh([60]);
    while (preconditioner.busy) preconditioner.advance();

    const gradient = randomMatrix(1, width + 3, 5);
    const direction = arena.floats(1, padded(width + 3));
    preconditioner.apply(direction, tableOf(arena, gradient), 0, 0.25);
    const moment = rows
      .transpose()
      .mmul(rows)
      .mul(2)
      .add(Matrix.eye(width, width, 3));
    const expected = solve(moment, gradient.subMatrix(0, 0, 0, width - 1).transpose()).transpose();
    expectClose(matrixOf(direction).subMatrix(0, 0, 0, width - 1), expected, 2e-3);
    expect(direction.get(0, width + 2)).toBeCloseTo(gradient.get(0, width + 2) / 4, 6);
  });

  it("keeps the look-ahead point of the paper's Nesterov steps", () => {
    const arena = new Arena();
    const [ahead, velocities] = [arena.floats(1, 7), arena.floats(1, 7)];
    const [beta, velocity] = [Matrix.zeros(1, 7), Matrix.zeros(1, 7)];
    for (let step = 0; step < 10; step++) {
      const gradient = randomMatrix(1, 7, step);
      arena.kernels.nesterovStep(ahead.handle, velocities.handle, 0, tableOf(arena, gradient).handle, 0.1, 0.6);
      velocity.mul(0.6).sub(gradient.mul(0.1));
      beta.add(velocity);
    }
    expectClose(matrixOf(ahead), beta.add(velocity.mul(0.6)), 1e-5);
  });
});

describe('a table', () => {
  it('keeps the values that its shapes share, through any growth of the memory', () => {
    check(fc.array(fc.tuple(fc.nat(200), fc.nat(200)), { maxLength: 8 }), (shapes) => {
      const arena = new Arena();
      const table = arena.floats(0, 0);
      let [rows, columns] = [0, 0];
      for (const shape of shapes) {
        table.reshape(...shape);
        arena.floats(100, 500);
        const expected = Array.from({ length: table.rows * table.stride }, (_, at) => {
          const [row, column] = [Math.floor(at / table.stride), at % table.stride];
          return row < rows && column < Math.min(columns, table.columns) ? 1 + row * 1000 + column : 0;
        });
        expect(
          Buffer.compare(
            new Uint8Array(table.values.slice(0, expected.length).buffer),
            new Uint8Array(Float32Array.from(expected).buffer),
          ),
        ).toBe(0);
        [rows, columns] = shape;
        for (let row = 0; row < rows; row++)
          table.row(row).set(Array.from({ length: columns }, (_, i) => 1 + row * 1000 + i));
      }
    });
  });
});

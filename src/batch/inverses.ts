import { CholeskyDecomposition, Matrix, pseudoInverse } from 'ml-matrix';
import type { Arena, Kernels } from '../kernels/arena.ts';
import { addProducts, copyTable, type Doubles } from './products.ts';

/** Applies the inverse of a symmetric matrix, given by its lower triangle. */
export interface Inverse {
  /** Takes in `gram + ridge · I`. False if that is not positive definite. */
  factorize(gram: Doubles, ridge: number): boolean;
  /** Replaces each row with the solution for that right-hand side. */
  solve(sides: Doubles): void;
}

const BLOCK = 32;
/** Rows are float32, so singular values under about a millionth of the largest are rounding. This is the square. */
const SINGULAR_SHARE = 1e-13;

function symmetricBlock(table: Doubles, from: number, size: number): Matrix {
  const block = new Matrix(size, size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      const value = table.get(from + i, from + j);
      block.set(i, j, value);
      block.set(j, i, value);
    }
  }
  return block;
}

/** A blocked Cholesky solver: ml-matrix factors each diagonal block, and the kernels do the products between them. */
export class Cholesky implements Inverse {
  logDeterminant = 0;
  readonly #kernels: Kernels;
  readonly #factor: Doubles;

  constructor(arena: Arena) {
    this.#kernels = arena.kernels;
    this.#factor = arena.table(Float64Array, 0, 0);
  }

  factorize(gram: Doubles, ridge: number): boolean {
    const factor = this.#factor;
    copyTable(factor, gram);
    for (let i = 0; i < factor.rows; i++) factor.set(i, i, factor.get(i, i) + ridge);
    this.logDeterminant = 0;
    for (let from = 0; from < factor.rows; from += BLOCK) {
      const size = Math.min(BLOCK, factor.rows - from);
      this.#subtractKnown(factor, from, from, size);
      const block = new CholeskyDecomposition(symmetricBlock(factor, from, size));
      if (!block.isPositiveDefinite()) return false;
      const lower = block.lowerTriangularMatrix;
      for (let i = 0; i < size; i++) {
        for (let j = 0; j <= i; j++) factor.set(from + i, from + j, lower.get(i, j));
        this.logDeterminant += 2 * Math.log(lower.get(i, i));
      }
      this.#kernels.substituteForward(factor.handle, from + size, factor.handle, from, from + size);
    }
    return true;
  }

  solve(sides: Doubles): void {
    const factor = this.#factor;
    for (let from = 0; from < factor.rows; from += BLOCK) {
      const size = Math.min(BLOCK, factor.rows - from);
      this.#subtractKnown(sides, 0, from, size);
      this.#kernels.substituteForward(sides.handle, 0, factor.handle, from, from + size);
    }
    this.#kernels.substituteBackward(sides.handle, factor.handle);
  }

  /** Takes from one block of columns what the columns before it account for. */
  #subtractKnown(table: Doubles, row: number, column: number, columns: number): void {
    const shape = { rows: table.rows - row, columns, depth: column, factor: -1 };
    addProducts(this.#kernels, [table, row, column], [table, row, 0], [this.#factor, column, 0], shape);
  }
}

/** The Moore-Penrose inverse, by ml-matrix's singular value decomposition. It takes no ridge. */
export class Pseudoinverse implements Inverse {
  #inverse = new Matrix(0, 0);

  factorize(gram: Doubles): boolean {
    this.#inverse = pseudoInverse(symmetricBlock(gram, 0, gram.rows), SINGULAR_SHARE / gram.rows);
    return true;
  }

  solve(sides: Doubles): void {
    for (let i = 0; i < sides.rows; i++) {
      sides.row(i).set(this.#inverse.mmul(Matrix.columnVector(sides.row(i))).getColumn(0));
    }
  }
}

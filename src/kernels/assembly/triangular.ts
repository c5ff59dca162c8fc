// Substitution with a lower triangular factor, in float64. Each row of `x` is one right-hand side.
import { Table } from './table';

// @inline
function at(row: usize, column: i32): usize {
  return row + ((<usize>column) << 3);
}

/** Solves L y = x in place, from row `firstRow` on, for the diagonal block of L that spans `from` to `to`. */
export function substituteForward(x: Table, firstRow: i32, factor: Table, from: i32, to: i32): void {
  // Rows are independent, so taking them innermost hides the latency of each one's chain.
  for (let start = firstRow; start < x.rows; start += 32) {
    for (let j = from; j < to; j++) {
      const known = factor.row(j),
        inverse = 1 / load<f64>(at(known, j));
      for (let i = start, end = min(x.rows, start + 32); i < end; i++) {
        const row = x.row(i);
        let sum = f64x2.splat(0),
          k = from;
        for (; k + 2 <= j; k += 2) sum = f64x2.add(sum, f64x2.mul(v128.load(at(row, k)), v128.load(at(known, k))));
        let rest = load<f64>(at(row, j)) - f64x2.extract_lane(sum, 0) - f64x2.extract_lane(sum, 1);
        if (k < j) rest -= load<f64>(at(row, k)) * load<f64>(at(known, k));
        store<f64>(at(row, j), rest * inverse);
      }
    }
  }
}

/** Solves Lᵀ y = x in place. */
export function substituteBackward(x: Table, factor: Table): void {
  for (let j = factor.rows - 1; j >= 0; j--) {
    const known = factor.row(j);
    for (let i = 0; i < x.rows; i++) {
      const row = x.row(i),
        value = load<f64>(at(row, j)) / load<f64>(at(known, j)),
        both = f64x2.splat(value);
      store<f64>(at(row, j), value);
      let k = 0;
      for (; k + 2 <= j; k += 2) {
        v128.store(at(row, k), f64x2.sub(v128.load(at(row, k)), f64x2.mul(both, v128.load(at(known, k)))));
      }
      if (k < j) store<f64>(at(row, k), load<f64>(at(row, k)) - value * load<f64>(at(known, k)));
    }
  }
}

import { CholeskyDecomposition, Matrix } from 'ml-matrix';

function beside(...parts: Matrix[]): Matrix {
  const whole = new Matrix(
    parts[0].rows,
    parts.reduce((sum, { columns }) => sum + columns, 0),
  );
  let column = 0;
  for (const part of parts) {
    whole.setSubMatrix(part, 0, column);
    column += part.columns;
  }
  return whole;
}

function ridge(design: Matrix, targets: Matrix, C: number): Matrix {
  const solve = (gram: Matrix, side: Matrix): Matrix =>
    new CholeskyDecomposition(gram.add(Matrix.eye(gram.rows, gram.rows, 1 / C))).solve(side);
  if (design.rows >= design.columns) return solve(design.gram(), design.transposeMultiply(targets));
  return design.transposeMultiply(solve(design.mmulByTranspose(), targets));
}

/** RVFL, or with more layers edRVFL, on ml-matrix alone, by its fastest methods: symmetric products that skip zeros. */
export function fitOnMlMatrix(rows: Matrix, labels: ArrayLike<number>, hidden: number, layers: number, C: number) {
  const inputs = rows.clone().center('column');
  inputs.scale('column', { scale: inputs.standardDeviation('column').map((spread) => spread || 1) });
  const classes = new Set(Array.from(labels)).size;
  const targets = new Matrix(rows.rows, classes === 2 ? 1 : classes).fill(-1);
  for (let row = 0; row < rows.rows; row++) if (labels[row] < targets.columns) targets.set(row, labels[row], 1);
  const ones = Matrix.ones(rows.rows, 1);
  let design = beside(inputs, ones);
  return Array.from({ length: layers }, () => {
    const weights = Matrix.rand(design.columns, hidden)
      .sub(0.5)
      .mul(Math.sqrt(12 / design.columns));
    const units = design.mmul(weights);
    for (let row = 0; row < units.rows; row++) {
      for (let unit = 0; unit < hidden; unit++) units.set(row, unit, Math.max(0, units.get(row, unit)));
    }
    design = beside(units, inputs, ones);
    return ridge(design, targets, C);
  });
}

import { InputError } from '../errors.ts';
import { seededRandom } from '../random.ts';
import type { Examples } from './examples.ts';

export interface Fold {
  train: number[];
  test: number[];
}

/** Shuffles each class and deals it out, so that folds differ by one row at most, in size and in every class. */
export function stratifiedFolds(examples: Examples, folds: number, seed: number): Fold[] {
  const { count } = examples;
  if (count < folds) throw new InputError(`${folds} folds need at least ${folds} rows, and there are ${count}`);
  const { classes } = examples.countClasses();
  const random = seededRandom(seed);
  const ranks = Float64Array.from({ length: count }, (_, row) => classes.indexOf(examples.label(row)) + random());
  const positions = Array.from({ length: count }, (_, row) => row);
  const foldOf = new Int32Array(count);
  positions.toSorted((a, b) => ranks[a] - ranks[b]).forEach((row, turn) => (foldOf[row] = turn % folds));
  return Array.from({ length: folds }, (_, fold) => ({
    train: positions.filter((row) => foldOf[row] !== fold),
    test: positions.filter((row) => foldOf[row] === fold),
  }));
}

import type { LabelledBlock, Span } from './design.ts';
import type { Doubles } from './products.ts';

/** The primal or the dual form of a ridge regression: `(gram + ridge · I) x = side`, for each output. */
export interface RidgeForm {
  /** The lower triangle, for the bank and the rows last selected. */
  readonly gram: Doubles;
  /** A row for each output, for the labels' own targets. */
  readonly sides: Doubles;
  select(bank: number, heldOut: Span): void;
  /** Adds to `sides` the part that comes from other targets for the rows of one block. */
  addTargets(sides: Doubles, block: LabelledBlock, targets: Doubles): void;
  /** The weights that a solution stands for, valid until the next call. */
  weights(solution: Doubles): Doubles;
  /** Squared error plus penalty, from the product of `sides` and their solution. */
  misfit(product: number, ridge: number): number;
}

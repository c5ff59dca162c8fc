import { InputError } from '../errors.ts';
import type { ColumnRoles } from '../features/fields.ts';
import { Arena, type Table } from '../kernels/arena.ts';
import { buildNetwork } from './build-network.ts';
import { calibrate, UNCALIBRATED } from './calibration.ts';
import { copiesIn, groupedPositions } from './copies.ts';
import { Descent, type Convergence, type Problem } from './descent.ts';
import { BLOCK_ROWS, Design, NO_ROWS, type RowRange, targetOf } from './design.ts';
import { Dual } from './dual.ts';
import type { Examples } from './examples.ts';
import type { SavedModel } from './fitted-model.ts';
import { minimise } from './minimise.ts';
import { type ResolvedFitOptions, ridgeOf } from './options.ts';
import { Primal } from './primal.ts';
import type { Doubles } from './products.ts';
import { RidgeSolver, USUAL_RIDGE } from './ridge-solver.ts';
import { addOpinion } from './scoring.ts';

/** The largest matrix that a fit solves, on a side. */
const MOST_UNKNOWNS = 6144;
/** A descent passes over the rows many times, so it keeps their features up to this many bytes. */
const CACHE_BYTES = 2 ** 26;
/** Fewer kept rows than this say too little about the rest to start a descent from. */
const FEWEST_SAMPLE_ROWS = 8000;
/** Steps on all rows only polish the sample's weights and cost many times as much, so they stop this much sooner. */
const POLISHING_SLACK = 3;
/** The least ridge for each term of the Gram matrix's sums. Repeated rows round alike, by up to 4e-6 in float32. */
const LEAST_RIDGE = { single: 1e-4, precise: 1e-9 };
/** A robust loss pulls about half as hard as the squared loss, for which the ridge is chosen. */
const ROBUST_RIDGE_SHARE = 0.5;
/** A row has a few words and hundreds of units, so a ridge that suits the units would smother words of size 1. */
const TOKEN_GAIN = 8;
/** Fewer held-out rows cannot choose the words' ridge, and with so few rows most words come once and need a light one. */
const FEWEST_JUDGING_ROWS = 40;
const FEW_ROWS_TOKEN_RIDGE = 2;
const CLOSED_FORM: Convergence = { iterations: 0, converged: true };

function isQuadratic({ loss, epsilon, oneSided }: ResolvedFitOptions): boolean {
  return loss === 'squared' && epsilon === 0 && !oneSided;
}

/** Fifths of the rows, of 2,000 at most, and as many of them as hold 200 rows. */
function calibrationFolds(count: number): RowRange[] {
  const size = Math.min(2000, Math.ceil(count / 5));
  const folds: RowRange[] = [];
  for (let from = 0; from < Math.min(count, 200); from += size) folds.push({ from, to: Math.min(count, from + size) });
  return folds;
}

/** Any run of these rows samples the whole, and one of the first `heldOut` is held out together with its copies. */
function inFittingOrder(examples: Examples, roles: ColumnRoles, heldOut: number): Examples {
  const spread = examples.spread();
  const copies = copiesIn(spread, roles, heldOut);
  return copies.length > 0 ? spread.subset(groupedPositions(spread.count, copies).flat()) : spread;
}

/** Fits output weights to one set of rows and features. Fits that differ in loss or C share its Gram matrices. */
export class Trainer {
  readonly design: Design;
  readonly #arena = new Arena();
  readonly #common: Pick<SavedModel, 'network' | 'labels' | 'classExamples'>;
  readonly #folds: RowRange[];
  /** A descent takes most of its steps on this many rows, since a pass over the others maps each afresh. */
  readonly #sampleRows: number;
  readonly #isDual: boolean;
  /** How many products each entry of the Gram matrix sums. */
  readonly #terms: number;
  readonly #descent: Descent;
  readonly #weights: Table;
  readonly #scores: Doubles;
  #ridgeSolver: RidgeSolver | undefined;

  /** `candidates` are all the options that will be fitted. They must have one `networkKey`. */
  constructor(examples: Examples, candidates: readonly ResolvedFitOptions[]) {
    const arena = this.#arena;
    const [{ solver }] = candidates;
    const { classes, sizes } = examples.countClasses();
    this.#folds = calibrationFolds(examples.count);
    const spread = inFittingOrder(examples, candidates[0], this.#folds[this.#folds.length - 1].to);
    const network = buildNetwork(arena, spread, candidates[0]);
    const { shared, own, sparse, width } = network.layout;
    const [rows, columns] = [examples.count, shared + own];
    this.#isDual = solver === 'dual' || (solver !== 'primal' && rows < columns);
    if ((this.#isDual ? rows : columns) > MOST_UNKNOWNS) {
      throw new InputError(
        `${rows} rows of ${columns} features need a ${this.#isDual ? 'dual' : 'primal'} solve past the limit of ` +
          `${MOST_UNKNOWNS} unknowns: use fewer units, rows or direct links, or the online classifier`,
      );
    }
    this.#terms = this.#isDual ? columns : rows;
    const isFaint = (options: ResolvedFitOptions): boolean =>
      options.C !== 'auto' && ridgeOf(options.C, options) < LEAST_RIDGE.single * this.#terms;
    const precise = solver === 'pseudoinverse' || candidates.some(isFaint);
    const descends = sparse > 0 || candidates.some((options) => !isQuadratic(options) && options.steps !== 'plain');
    const kept = this.#isDual ? rows : descends ? Math.floor(CACHE_BYTES / 4 / width) : 0;
    const tokenGain = candidates.every(({ C }) => C === 'auto') ? TOKEN_GAIN : 1;
    this.design = new Design(arena, network, spread, classes, { kept, precise, tokenGain });
    this.#common = { network: network.save(), labels: classes.save(), classExamples: sizes };
    this.#sampleRows = kept >= FEWEST_SAMPLE_ROWS && rows > 1.5 * kept ? kept : rows;
    this.#descent = new Descent(arena, this.design);
    this.#weights = arena.floats(this.design.outputs, columns + sparse);
    this.#scores = arena.table(Float64Array, BLOCK_ROWS, this.design.outputs);
  }

  /** Each bank is fitted to all rows. To calibrate, it is first fitted without each fold, and scores that fold. */
  fit(options: ResolvedFitOptions, calibrated: boolean): SavedModel {
    const { outputs, layout } = this.design;
    const folds = calibrated ? this.#folds : [];
    const heldLabels = new Int32Array(folds.at(-1)?.to ?? 0);
    const heldScores = new Float64Array(heldLabels.length * outputs);
    const banks: SavedModel['banks'] = [];
    let problem: Problem | undefined;
    for (let bank = 0; bank < layout.banks; bank++) {
      problem = this.#pose(options, bank, problem);
      for (const heldOut of folds) {
        this.#train({ ...problem, heldOut }, false);
        this.#forEachScored(heldOut, bank, (row, position, label) => {
          heldLabels[position] = label;
          addOpinion(heldScores, position * outputs, this.#scores, row, layout.banks, options.combine);
        });
      }
      const outcome = this.#train(problem, folds.length > 0);
      const C = problem.ridge > 0 ? ridgeOf(1, options) / problem.ridge : null;
      banks.push({ weights: this.design.saveWeights(this.#weights), C, ...outcome });
    }
    const calibration = calibrated ? calibrate(heldScores, heldLabels, this.#common.labels.length) : UNCALIBRATED;
    return { options, ...this.#common, banks, calibration };
  }

  /** Made on first use, since the paper's plain steps need no Gram matrix. */
  get #solver(): RidgeSolver {
    const [arena, design] = [this.#arena, this.design];
    const [folds, to] = [this.#folds, this.#sampleRows];
    const spans = to < design.count ? [...folds, { from: folds[folds.length - 1].to, to }] : folds;
    this.#ridgeSolver ??= new RidgeSolver(
      arena,
      this.#isDual ? new Dual(arena, design) : new Primal(arena, design, spans),
    );
    return this.#ridgeSolver;
  }

  /** Settles a bank's ridges, searching from those of the bank before. */
  #pose(options: ResolvedFitOptions, bank: number, before: Problem | undefined): Problem {
    const end = this.design.count;
    const posed = (ridge: number): Problem => ({ options, bank, heldOut: NO_ROWS, end, ridge, tokenRidge: ridge });
    if (options.solver === 'pseudoinverse') return posed(0);
    if (options.C !== 'auto') return posed(ridgeOf(options.C, options));
    // Layers past the first are built alike.
    if (before && bank > 1) return { ...before, bank };
    const share = options.loss === 'squared' ? 1 : ROBUST_RIDGE_SHARE;
    const start = before ? before.ridge / share : USUAL_RIDGE;
    const problem = posed(share * this.#likeliestRidge(options, bank, start));
    if (this.design.layout.sparse === 0 || options.steps === 'plain') return problem;
    return { ...problem, tokenRidge: before?.tokenRidge ?? this.#bestTokenRidge(problem) };
  }

  #likeliestRidge(options: ResolvedFitOptions, bank: number, start: number): number {
    const { precise, count } = this.design;
    const least = LEAST_RIDGE[precise && options.features === 'paper' ? 'precise' : 'single'] * this.#terms;
    const ridge = this.#solver.likeliestRidge(bank, count, start, least);
    // The papers' sigmoid units can be so nearly collinear that they want a far fainter ridge than the online map does.
    if (precise || options.features !== 'paper' || ridge > 4 * least) return ridge;
    this.#usePrecision();
    return this.#likeliestRidge(options, bank, ridge);
  }

  #usePrecision(): void {
    this.design.precise = true;
    this.#ridgeSolver = undefined;
  }

  #bestTokenRidge(problem: Problem): number {
    const [heldOut] = this.#folds;
    if (heldOut.to < FEWEST_JUDGING_ROWS) return FEW_ROWS_TOKEN_RIDGE;
    let resumes = false;
    const error = (tokenRidge: number): number => {
      this.#train({ ...problem, heldOut, end: this.#sampleRows, tokenRidge }, resumes);
      resumes = true;
      let total = 0;
      this.#forEachScored(heldOut, problem.bank, (row, _position, label) => {
        for (let output = 0; output < this.design.outputs; output++) {
          total += Math.max(0, 1 - targetOf(output, label) * this.#scores.get(row, output)) ** 2;
        }
      });
      return total;
    };
    return minimise(error, { start: 16, low: 1, high: 1024, ratio: 4 });
  }

  /** Leaves the result in `#weights`. A descent starts from the closed form, unless it `resumes` from the last result. */
  #train(problem: Problem, resumes: boolean): Convergence {
    const { options } = problem;
    const weights = this.#weights;
    if (options.steps === 'plain') return this.#descent.plain(weights, problem);
    const isExact = isQuadratic(options) && this.design.layout.sparse === 0;
    if (!isExact && !resumes && problem.end > this.#sampleRows) {
      this.#train({ ...problem, end: this.#sampleRows }, false);
      return this.#train(problem, true);
    }
    const closedForm = this.#closedForm(problem);
    if (isExact || !resumes) {
      weights.clear();
      for (let output = 0; output < weights.rows; output++) weights.row(output).set(closedForm.row(output));
    }
    if (isExact) return CLOSED_FORM;
    const tolerance = options.tolerance * (problem.end > this.#sampleRows ? POLISHING_SLACK : 1);
    return this.#descent.preconditioned(weights, { ...problem, options: { ...options, tolerance } }, this.#solver);
  }

  #closedForm(problem: Problem): Doubles {
    const weights = this.#solver.prepare(problem.bank, problem.heldOut, problem.end, problem.ridge);
    if (weights) return weights;
    if (this.design.precise) {
      throw new RangeError("C is too large for these rows to be solved: lower it, or use the solver 'pseudoinverse'");
    }
    this.#usePrecision();
    return this.#closedForm(problem);
  }

  /** Scores a span with `#weights`, and visits each row while it is in `#scores`. */
  #forEachScored(span: RowRange, bank: number, visit: (row: number, position: number, label: number) => void): void {
    for (const block of this.design.blocks(span)) {
      this.design.score(this.#scores, block, bank, this.#weights);
      for (let row = 0; row < block.count; row++) visit(row, block.from + row, block.labels[block.at + row]);
    }
  }
}

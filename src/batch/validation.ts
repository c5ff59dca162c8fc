import { resolveTable } from '../options/table.ts';
import { type ProbabilitySummary, probabilityFields } from '../stream/probability-summary.ts';
import { type ScoreSummary, Scores } from '../stream/scores.ts';
import type { Label, ManyOptions, Prediction } from '../types.ts';
import { Examples, type Rows } from './examples.ts';
import { FittedModel } from './fitted-model.ts';
import { stratifiedFolds } from './folds.ts';
import { type Candidate, candidatesOf, type Grid } from './grid.ts';
import { type FitOptions, networkKey } from './options.ts';
import { SEARCH_OPTIONS } from './search-options.ts';
import { Trainer } from './trainer.ts';

export interface SearchOptions<L extends Label = Label> extends FitOptions<L>, ManyOptions {
  grid?: Grid;
  /** The folds on which a grid's settings are compared. */
  searchFolds?: number;
  /** Called before the first fit and after each one. */
  onProgress?: (done: number, total: number) => void;
}

export interface ValidationOptions<L extends Label = Label> extends SearchOptions<L> {
  folds?: number;
  /** Hears each row's out-of-fold prediction, with its probabilities. */
  onPrediction?: (row: number, prediction: Prediction<L>) => void;
}

export interface SearchResult<L extends Label = Label> {
  /** The first of the grid's settings with the highest score. */
  best: FitOptions<L>;
  /** The score is accuracy, or balanced accuracy under `balance`. Being what chose the best, it flatters it. */
  candidates: { settings: FitOptions; score: number }[];
}

export interface ValidationResult<L extends Label = Label>
  extends ProbabilitySummary,
    Pick<ScoreSummary, 'classes' | 'confusion' | 'abstentions'> {
  accuracy: number;
  balancedAccuracy: number;
  /** Each fold's accuracy, and the settings that the search chose without seeing that fold. */
  folds: { rows: number; accuracy: number; settings: FitOptions }[];
  /** For each row, the answer of the model that was fitted without it. */
  predicted: (L | null)[];
}

/** Chooses among a grid's settings by seeded, stratified cross-validation. Pass `best` on to `fit`. */
export function gridSearch<L extends Label = Label>(
  rows: Rows,
  labels: ArrayLike<NoInfer<L>>,
  options: SearchOptions<NoInfer<L>>,
): SearchResult<L> {
  const examples = Examples.of(rows, labels, options);
  const search = new Search(options as SearchOptions, examples.count, 1, 0);
  const scores = search.score(examples);
  const candidates = search.candidates.map(({ settings }, i) => ({ settings, score: scores[i] }));
  return { best: candidates[indexOfBest(scores)].settings as FitOptions<L>, candidates };
}

/** Seeded, stratified cross-validation. A grid is searched afresh inside each fold's training rows. */
export function crossValidate<L extends Label = Label>(
  rows: Rows,
  labels: ArrayLike<NoInfer<L>>,
  options: ValidationOptions<NoInfer<L>> = {},
): ValidationResult<L> {
  const { folds: wanted, onPrediction, ...searchOptions } = options as ValidationOptions;
  const count = resolveTable<{ folds: number }>(SEARCH_OPTIONS, { folds: wanted, onPrediction }).folds;
  const examples = Examples.of(rows, labels, options);
  const search = new Search(searchOptions, examples.count, count, count);
  const predicted = Array.from<L | null>({ length: examples.count });
  const overall = new Scores();
  const folds = stratifiedFolds(examples, count, search.seed, options).map(({ train, test }) => {
    const training = examples.subset(train);
    const best = search.candidates[search.candidates.length > 1 ? indexOfBest(search.score(training)) : 0];
    const model = search.fit(new Trainer(training, [best.options]), best, true);
    const scores = new Scores();
    examples.subset(test).predictEach(model, (at, prediction) => {
      const row = test[at];
      predicted[row] = prediction.label as L | null;
      scores.add(labels[row], prediction.label);
      overall.add(labels[row], prediction);
      onPrediction?.(row, prediction);
    });
    return { rows: test.length, accuracy: scores.summary().accuracy ?? 0, settings: best.settings };
  });
  const summary = overall.summary();
  const { accuracy, balancedAccuracy, classes, confusion, abstentions } = summary;
  const shares = { accuracy: accuracy ?? 0, balancedAccuracy: balancedAccuracy ?? 0 };
  return { ...shares, ...probabilityFields(summary), classes, confusion, abstentions, folds, predicted };
}

function indexOfBest(scores: readonly number[]): number {
  return scores.indexOf(Math.max(...scores));
}

/** A grid's candidates, and the count of the fits made with them. */
class Search {
  readonly candidates: Candidate[];
  readonly seed: number;
  readonly #folds: number;
  readonly #balanced: boolean;
  readonly #report: () => void;
  #done = 0;

  /** The progress counts `searches` calls of `score`, and `refits` fits beside them. */
  constructor(options: SearchOptions, rows: number, searches: number, refits: number) {
    const { grid = {}, searchFolds: wanted, onProgress, columns: _columns, ...base } = options;
    const { searchFolds } = resolveTable<Required<SearchOptions>>(SEARCH_OPTIONS, {
      grid,
      searchFolds: wanted,
      onProgress,
    });
    this.candidates = candidatesOf(base, grid, rows);
    this.seed = base.seed ?? 0;
    this.#folds = searchFolds;
    this.#balanced = base.balance === true;
    const isSearched = refits === 0 || this.candidates.length > 1;
    const total = refits + (isSearched ? searches * searchFolds * this.candidates.length : 0);
    this.#report = () => onProgress?.(this.#done, total);
    this.#report();
  }

  score(examples: Examples): number[] {
    const scores = this.candidates.map(() => new Scores());
    const keys = this.candidates.map(({ options }) => networkKey(options));
    for (const { train, test } of stratifiedFolds(examples, this.#folds, this.seed, this.candidates[0].options)) {
      for (const key of new Set(keys)) {
        const group = keys.flatMap((other, i) => (other === key ? [i] : []));
        const trainer = new Trainer(
          examples.subset(train),
          group.map((i) => this.candidates[i].options),
        );
        for (const i of group) {
          const held = examples.subset(test);
          const model = this.fit(trainer, this.candidates[i], false);
          held.predictEach(model, (at, { label }) => scores[i].add(held.label(at), label));
        }
      }
    }
    return scores.map((own) => own.summary()[this.#balanced ? 'balancedAccuracy' : 'accuracy'] ?? 0);
  }

  fit(trainer: Trainer, { options }: Candidate, needsProbabilities: boolean): FittedModel {
    // Calibration changes no answer unless a decision rule reads the probabilities.
    const readsProbabilities = Boolean(options.balance || options.costs || options.threshold || options.abstainBelow);
    const model = new FittedModel(trainer.fit(options, needsProbabilities || readsProbabilities));
    this.#done++;
    this.#report();
    return model;
  }
}

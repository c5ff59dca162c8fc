import { type Batch, type ReadOptions, readRows, type RowError, type Source } from '../../connectors/files/index.ts';
import type { OnlineClassifier } from '../index.ts';
import { Scores } from '../stream/scores.ts';
import type { Label, LearnManyResult } from '../types.ts';
import { InputFaults } from './input-faults.ts';
import { learnBatch, type Outcome } from './run-batch.ts';
import { ScoreAhead } from './score-ahead.ts';
import { sliceBatch } from './slice-batch.ts';

const MOST_DRIFTS_LISTED = 1000;

export interface LearnedBatch extends Outcome<LearnManyResult> {
  batch: Batch;
}

/** One test-then-train pass over a source. Its figures stand whether or not the pass reaches the end. */
export class LearningRun {
  readonly scores: Scores = new Scores();
  readonly ahead: ScoreAhead = new ScoreAhead();
  /** How many examples of this run had been learned when each of the first drifts was confirmed. */
  readonly driftsAt: number[] = [];
  rows = 0;
  skipped = 0;
  drifts = 0;
  /** The rows came from a checked review file. */
  isReview = false;
  readonly model: OnlineClassifier;
  readonly inputs: InputFaults;
  readonly #versionAtStart: number;
  readonly #startedAt = performance.now();

  constructor(model: OnlineClassifier) {
    this.model = model;
    this.inputs = new InputFaults(model);
    this.#versionAtStart = model.version;
    model.onDrift(({ examples }) => {
      if (++this.drifts <= MOST_DRIFTS_LISTED) this.driftsAt.push(examples - this.#versionAtStart);
    });
  }

  get learned(): number {
    return this.model.version - this.#versionAtStart;
  }

  get seconds(): number {
    return (performance.now() - this.#startedAt) / 1000;
  }

  /** Yields each batch once it is learned and scored. A row that the model did not take has lost its labels. */
  async *learn(source: Source, options: ReadOptions, late: boolean): AsyncGenerator<LearnedBatch> {
    const onBadRow =
      options.onBadRow &&
      ((error: RowError): void => {
        this.skipped++;
        options.onBadRow?.(error);
      });
    for await (const whole of readRows(source, { ...options, onBadRow })) {
      this.isReview = whole.format === 'review';
      for (let start = 0; start < whole.lines.length; ) {
        if (this.ahead.rowsLeft === 0) this.ahead.startStretch(this.model, this.scores.summary());
        const batch = sliceBatch(whole, start, start + this.ahead.rowsLeft);
        const outcome = learnBatch(this.model, batch, late, onBadRow);
        this.#score(batch, outcome);
        yield { batch, ...outcome };
        if (outcome.failure) throw outcome.failure;
        start += batch.lines.length;
      }
    }
  }

  #score(batch: Batch, { result, unused }: Outcome<LearnManyResult>): void {
    const actual = actualLabels(batch);
    for (const row of unused) batch.labels[row] = actual[row] = null;
    this.rows += batch.lines.length - unused.size;
    this.scores.addMany(actual, result, batch.labels);
    this.ahead.add(batch, actual, result);
    this.inputs.after(batch);
  }
}

/** The labels to score against. */
export function actualLabels({ labels, truths }: Batch): (Label | null)[] {
  return truths.length > 0 ? truths : labels;
}

import { reviewCsv } from '../../connectors/files/review-file.ts';
import type { OnlineClassifier } from '../index.ts';
import { Recorder } from '../report/recorder.ts';
import { SUSPECTS_SHOWN } from '../report/types.ts';
import type { ReviewOptions } from '../stream/review-options.ts';
import type { Scores } from '../stream/scores.ts';
import { actualLabels, type LearnedBatch } from './learning-run.ts';
import { ReviewList } from './review-list.ts';
import type { Summary } from './summary.ts';
import { Suspects, suspectsCsv } from './suspects.ts';

export interface FindingsFlags extends ReviewOptions {
  suspects?: string;
  maxSuspects: number;
  review?: string;
  report?: string;
}

/** Gathers, in bounded memory, what the files that a run was asked for will hold. */
export class Findings {
  readonly #flags: FindingsFlags;
  readonly #suspects: Suspects;
  readonly #review: ReviewList | undefined;
  readonly #recorder = new Recorder();
  #header: readonly string[] = [];

  constructor(flags: FindingsFlags) {
    const { suspects, maxSuspects, report, review, budget, auditShare, seed } = flags;
    this.#flags = flags;
    this.#suspects = new Suspects(Math.max(suspects ? maxSuspects : 0, report ? SUSPECTS_SHOWN : 0));
    this.#review = review === undefined ? undefined : new ReviewList({ budget, auditShare, seed });
  }

  get likelyWrong(): number {
    return this.#suspects.likelyWrong;
  }

  add(learned: LearnedBatch, model: OnlineClassifier): void {
    const { batch, result } = learned;
    this.#header = batch.header;
    this.#suspects.add(batch, result);
    this.#review?.add(learned);
    if (!this.#flags.report) return;
    const { accuracy, audit } = model.stats();
    this.#recorder.isNoiseEven = audit === null && accuracy?.corrected != null;
    this.#recorder.addMany(actualLabels(batch), result, batch.labels);
  }

  suspectsFile(summary: Summary): string {
    const suspects = summary.suspects === null ? [] : this.#suspects.worstFirst();
    return suspectsCsv(this.#header, suspects.slice(0, this.#flags.maxSuspects));
  }

  reviewFile(): string {
    return reviewCsv(this.#header, this.#review?.rows() ?? []);
  }

  async reportFile(
    summary: Summary,
    scores: Scores,
    about: { source: string; againstTruth: boolean },
  ): Promise<string> {
    const { renderReport } = await import('../report/page.ts');
    return renderReport({
      ...about,
      summary,
      columns: this.#header,
      curve: summary.positiveClass === null ? [] : scores.curve(summary.positiveClass),
      recording: this.#recorder.recording(),
      suspects: this.#suspects.worstFirst(),
    });
  }
}

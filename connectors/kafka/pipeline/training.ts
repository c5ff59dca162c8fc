import {
  type Label,
  type LearnResult,
  type ModelStats,
  OnlineClassifier,
  type Prediction,
  type ResolvedOptions,
} from '../../../src/index.ts';
import { type ReviewOptions, Scores } from '../../../src/stream/index.ts';
import type { GivenLabel } from '../../../src/stream/join-types.ts';
import { ProbabilityScores, type ProbabilityStats } from '../../../src/stream/probability-scores.ts';
import type { OutgoingRecord } from '../client/types.ts';
import { messageOf } from '../errors.ts';
import type { PipelineTotals } from '../stats.ts';
import type { Edit } from '../stored/example-log.ts';
import { type CheckpointContents, encodeCheckpoint } from '../stored/history-log.ts';
import { type ModelUpdate, UpdateMaker } from '../stored/model-log.ts';
import type { Omission, Selection } from '../stored/model-schemas.ts';
import { type ParcelItem, type ParcelRecord, unpackParcel } from '../stored/parcels.ts';
import { causeOf, deadLetter } from './dead-letters.ts';
import { Draft, type TimedParcel } from './draft.ts';
import type { OffsetRange } from './lead-limit.ts';
import { scoreTotals } from './meter.ts';
import { type Doubt, type QueueState, ReviewQueue } from './review-queue.ts';
import { teach } from './teach.ts';

export interface TrainingStart {
  checkpoint: CheckpointContents;
  /** The model topic has this very model. */
  isPublished: boolean;
  seen: Record<number, OffsetRange>;
  suspectAbove: number;
  review: ReviewOptions;
  /** Examples are only scored. */
  frozen: boolean;
}

export interface Findings {
  suspects: OutgoingRecord[];
  drifts: OutgoingRecord[];
  reviews: OutgoingRecord[];
  deadLetters: OutgoingRecord[];
}

/** The model as it stands, and what was found since the last report. */
export interface TrainingReport extends Findings {
  /** Null if the model has not changed since the last report. */
  update: ModelUpdate | null;
  version: number;
  stats: ModelStats;
  /** Totals since the start. */
  learned: number;
  scores: PipelineTotals['scores'];
  probabilities: ProbabilityStats;
}

/** The learner's computing, with none of its reading or writing. */
export class Training {
  readonly #start: Omit<TrainingStart, 'checkpoint'>;
  readonly #queue: ReviewQueue | undefined;
  readonly #updates = new UpdateMaker();
  /** Labels that came through the join are scored there. */
  readonly #scores = new Scores();
  readonly #probabilities = ProbabilityScores.recent();
  #model: OnlineClassifier;
  #draft: Draft | undefined;
  #found = nothingFound();
  #learned = 0;
  #hasChanged: boolean;

  constructor({ checkpoint, ...start }: TrainingStart) {
    this.#start = start;
    this.#model = this.#watched(OnlineClassifier.restore(checkpoint.snapshot));
    this.#hasChanged = !start.isPublished;
    const { budget } = start.review;
    if (budget) this.#queue = new ReviewQueue({ ...start.review, budget }, checkpoint.review as QueueState | null);
  }

  /** Gives how much of each events partition the model has now taken in, and how long this took. */
  learn(records: ParcelRecord[]): { seen: Record<number, OffsetRange>; milliseconds: number } {
    const [{ seen, frozen }, started] = [this.#start, performance.now()];
    for (const record of records) {
      const { topic, joined, progress, items } = unpackParcel(record);
      for (const item of items) {
        if (frozen) {
          this.#score(item, joined, undefined);
          continue;
        }
        const result = this.#learnItem(item.topic ?? topic, item);
        if (!result) continue;
        this.#learned++;
        this.#score(item, joined, result.prediction);
      }
      for (const [partition, next] of Object.entries(progress)) {
        const range = (seen[Number(partition)] ??= { first: next, next });
        range.next = Math.max(range.next, next);
      }
    }
    return { seen, milliseconds: performance.now() - started };
  }

  /** Learns what a predecessor learned after its last checkpoint. That one has reported and counted all of it. */
  catchUp(records: ParcelRecord[]): void {
    for (const record of records) {
      const { topic, items } = unpackParcel(record);
      for (const item of items) this.#learnItem(item.topic ?? topic, item);
    }
    this.#found = nothingFound();
  }

  describe(): { version: number; stats: ModelStats; options: ResolvedOptions } {
    return { version: this.#model.version, stats: this.#model.stats(), options: this.#model.options };
  }

  report(): TrainingReport {
    const [model, found] = [this.#model, this.#found];
    const update = this.#hasChanged ? this.#updates.next(model.snapshot({ trainer: false })) : null;
    [this.#found, this.#hasChanged] = [nothingFound(), false];
    const totals = {
      learned: this.#learned,
      scores: scoreTotals(this.#scores),
      probabilities: this.#probabilities.stats(),
    };
    return { update, version: model.version, stats: model.stats(), ...found, ...totals };
  }

  checkpoint(): Uint8Array {
    const review = this.#queue ? { ...this.#queue.state() } : null;
    return encodeCheckpoint({ snapshot: this.#model.snapshot(), review });
  }

  /** By default the draft starts as the live model. Like the steps below, this gives the cause if it fails. */
  beginDraft(snapshot: Uint8Array = this.#model.snapshot()): string | undefined {
    return failureOf(() => (this.#draft = new Draft(snapshot)));
  }

  replayDraft(records: ParcelRecord[]): string | undefined {
    return failureOf(() => this.#draft?.replay(records));
  }

  relearnDraft(records: TimedParcel[], without: Selection, omissions: Omission[]): string | undefined {
    return failureOf(() => this.#draft?.relearn(records, without, omissions));
  }

  editDraft(edit: Edit): string | undefined {
    return failureOf(() => this.#draft?.edit(edit));
  }

  repeatEdit(edit: Edit): string | undefined {
    return failureOf(() => this.#draft?.repeat(edit));
  }

  draftCounts(): Draft['counts'] {
    return (this.#draft as Draft).counts;
  }

  endDraft(isAdopted: boolean): void {
    if (isAdopted) [this.#model, this.#hasChanged] = [this.#watched((this.#draft as Draft).model), true];
    this.#draft = undefined;
  }

  #watched(model: OnlineClassifier): OnlineClassifier {
    model.onDrift((drift) => this.#found.drifts.push({ value: JSON.stringify(drift) }));
    return model;
  }

  #learnItem(topic: string, item: ParcelItem): LearnResult | undefined {
    const { partition, offset, id } = item;
    const given = item.given as GivenLabel;
    let result: LearnResult;
    try {
      result = teach(this.#model, item);
    } catch (error) {
      const value = Buffer.from(JSON.stringify({ id, ...given }));
      this.#found.deadLetters.push(deadLetter('learn', causeOf(error), { topic, partition, offset, value }));
      return undefined;
    }
    this.#hasChanged = true;
    const { prediction, suspicion } = result;
    const doubt = (): Doubt => ({
      suggested: this.#likeliestOther(prediction, given.label),
      suspicion,
      topic,
      partition,
      offset,
    });
    if (suspicion > this.#start.suspectAbove && this.#model.canSuspect) {
      const suspect = { id, label: given.label, source: given.source, ...doubt() };
      this.#found.suspects.push({ key: id === null ? null : String(id), value: JSON.stringify(suspect) });
    }
    for (const record of this.#queue?.offer(item, result, doubt) ?? []) this.#found.reviews.push(record);
    return result;
  }

  #score({ given, predicted, probabilities }: ParcelItem, joined: boolean, own: Prediction | undefined): void {
    const { label, trusted } = given as GivenLabel;
    if (!joined) this.#scores.add(label, predicted);
    // A row that comes back from review was picked for being hard, and would skew the scores.
    const isReviewed = trusted && predicted === null;
    const scored = probabilities ? { probabilities } : isReviewed ? undefined : own;
    if (scored) this.#probabilities.add(label, scored);
  }

  #likeliestOther({ probabilities }: Prediction, given: Label): Label | null {
    let best: Label | null = null;
    for (const label of this.#model.classes) {
      if (String(label) === String(given) || !Object.hasOwn(probabilities, String(label))) continue;
      if (best === null || probabilities[String(label)] > probabilities[String(best)]) best = label;
    }
    return best;
  }
}

function nothingFound(): Findings {
  return { suspects: [], drifts: [], reviews: [], deadLetters: [] };
}

/** Whatever is wrong with a change must only refuse it: a learner that failed would meet it again at every start. */
function failureOf(step: () => unknown): string | undefined {
  try {
    step();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

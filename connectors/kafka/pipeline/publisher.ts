import type { ModelStats } from '../../../src/index.ts';
import type { OutgoingRecord } from '../client/types.ts';
import { dropBlob, packBlob } from '../stored/chunks.ts';
import { type History, NO_HISTORY, packHistory } from '../stored/history-log.ts';
import { type Manifest, packManifest, packUpdate } from '../stored/model-log.ts';
import type { Omission, Outcome } from '../stored/model-schemas.ts';
import type { Thread } from '../thread.ts';
import { nextTime, withCheckpoint, withOutcome } from './history.ts';
import type { SavedState } from './saved-state.ts';
import type { Task } from './task.ts';
import type { Training } from './training.ts';

const PUBLISH_EVERY_MS = 1000;
/** A large model is published less often, so that it takes no more than a fifth of the learner's time. */
const WAIT_FOR_EACH_MS_OF_PACKING = 4;
/** A model that changes much is published less often too, to keep the model topic near this rate after a first burst. */
const PUBLISHED_BYTES_A_MS = 2000;
const BURST_MS = 10_000;

/** A checkpoint is due when a successor would need this long to learn the examples since the last, or longer for a large model. */
const LEAST_REPLAY_MS = 3000;
const CHECKPOINT_BYTES_A_MS = 4000;
/** Far within the time for which the examples are kept. */
const CHECKPOINT_EVERY_MS = 3_600_000;

export interface Publication extends Pick<Manifest, 'position' | 'seen'> {
  /** Write a checkpoint unless the last one is of this very model, due or not. */
  save?: boolean;
  /** A change that has just been dealt with. It has omissions if it replaced the model. */
  change?: Pick<Outcome, 'id' | 'description' | 'refusal'> & { omissions?: Omission[] };
}

/**
 * Writes what the learner commits. Each transaction has a patch to the served model, the offset reached, and what was
 * found on the way. Only now and then does it have a checkpoint, since learning can be repeated exactly.
 */
export class Publisher {
  manifest: Manifest | undefined;
  history: History;
  readonly #task: Task;
  readonly #thread: Thread<Training>;
  /** The time spent on examples that the last checkpoint lacks. Null if there are none. */
  #unsavedMs: number | null = null;
  #dueAt = 0;
  #bytesPaidAt = Number.NEGATIVE_INFINITY;

  constructor(task: Task, thread: Thread<Training>, saved: SavedState | undefined) {
    this.#task = task;
    this.#thread = thread;
    this.manifest = saved?.manifest;
    this.history = saved?.history ?? NO_HISTORY;
  }

  get isDue(): boolean {
    return performance.now() >= this.#dueAt;
  }

  get isSaved(): boolean {
    return this.#unsavedMs === null && this.history.checkpoints.length > 0;
  }

  get isCheckpointDue(): boolean {
    const last = this.history.checkpoints.at(-1);
    if (!last || this.#unsavedMs === null) return !last;
    const longestReplay = Math.max(LEAST_REPLAY_MS, last.bytes / CHECKPOINT_BYTES_A_MS);
    return this.#unsavedMs > longestReplay || Date.now() - last.at > CHECKPOINT_EVERY_MS;
  }

  /** Counts learning that the next checkpoint must cover. */
  learnedFor(milliseconds: number): void {
    if (!this.#task.worker.settings.frozen) this.#unsavedMs = (this.#unsavedMs ?? 0) + milliseconds;
  }

  async publish({ position, seen, save, change }: Publication): Promise<ModelStats> {
    const task = this.#task;
    const { own, suspects, drift, reviewQueue, frozen } = task.worker.settings;
    const started = performance.now();
    const report = await this.#thread.call('report');
    const packingMs = performance.now() - started;
    const last = this.manifest?.snapshot;
    const { snapshot, records } = report.update
      ? packUpdate(report.update, report.version, last)
      : { snapshot: last as Manifest['snapshot'], records: [] };
    const manifest = { snapshot, position, seen, topicIds: task.topicIds, ...(frozen && { isFrozen: frozen }) };
    const saves = change?.omissions !== undefined || this.isCheckpointDue || (save === true && !this.isSaved);
    const { history, records: kept } = await this.#record(saves, position, report.stats, change);

    const { counts } = task;
    task.deadLetters = report.deadLetters;
    counts.suspects += report.suspects.length;
    counts.drifts += report.drifts.length;
    counts.reviews += report.reviews.length;
    counts.changes += Number(change?.refusal === null);
    counts.publishedBytes += bytesOf(records) + bytesOf(kept);
    Object.assign(counts, { learned: report.learned, scores: report.scores, logLoss: report.probabilities.logLoss });
    await task.commit([
      { topic: own.model, partition: 0, records: [...records, packManifest(manifest)] },
      { topic: own.history, partition: 0, records: kept },
      { topic: suspects, partition: 0, records: report.suspects },
      { topic: drift, partition: 0, records: report.drifts },
      { topic: reviewQueue, partition: 0, records: report.reviews },
    ]);
    [this.manifest, this.history] = [manifest, history];
    if (saves) this.#unsavedMs = null;
    this.#bytesPaidAt = Math.max(this.#bytesPaidAt, started - BURST_MS) + bytesOf(records) / PUBLISHED_BYTES_A_MS;
    const wait = Math.max(PUBLISH_EVERY_MS, WAIT_FOR_EACH_MS_OF_PACKING * packingMs);
    this.#dueAt = Math.max(this.#bytesPaidAt, started + wait);
    if (!frozen) task.status.gauges.learner = report.stats;
    task.status.gauges.rankings = report.probabilities.rankings;
    return report.stats;
  }

  async #record(
    saves: boolean,
    position: number,
    { examples, accuracy, noiseRate }: ModelStats,
    change: Publication['change'],
  ): Promise<{ history: History; records: OutgoingRecord[] }> {
    const { own, historyBytes } = this.#task.worker.settings;
    const { checkpoints } = this.history;
    const [at, last] = [nextTime(this.history), checkpoints.at(-1)];
    let history = this.history;
    let records: OutgoingRecord[] = [];
    if (saves) {
      const bytes = await this.#thread.call('checkpoint');
      const { blob, records: chunks } = await packBlob(this.#task.connection, own.history, bytes);
      const omissions = change?.omissions ?? last?.omissions ?? [];
      const scores = { examples, accuracy: accuracy?.observed ?? null, noiseRate };
      const checkpoint = { blob, bytes: bytes.length, at, position, until: null, omissions, ...scores };
      history = withCheckpoint(history, checkpoint, change?.omissions !== undefined, historyBytes);
      const keptIds = new Set(history.checkpoints.map(({ blob }) => blob.id));
      records = [...checkpoints.flatMap(({ blob }) => (keptIds.has(blob.id) ? [] : dropBlob(blob))), ...chunks];
    }
    if (change) {
      const { id, description, refusal } = change;
      history = withOutcome(history, { id, at, description, refusal, undo: refusal === null && last ? last.at : null });
    }
    return { history, records: history === this.history ? [] : [...records, packHistory(history)] };
  }
}

function bytesOf(records: OutgoingRecord[]): number {
  return records.reduce((sum, { value }) => sum + (value?.length ?? 0), 0);
}

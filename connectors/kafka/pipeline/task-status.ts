import { nameOf, type Position, type TopicPartition } from '../client/types.ts';
import { BrokerError } from '../errors.ts';
import type { PartitionLag, PipelineStats } from '../stats.ts';

const STUCK_AFTER_MS = 60_000;
const SLOW_HOOK_MS = 10_000;
/** As long as Java's consumer gives its user between polls. */
const HOOK_TIMEOUT_MS = 300_000;
const STOPPING_HOOK_TIMEOUT_MS = 5000;

/** How the work on one claim is going. It outlives the runs of its task, so a task that keeps failing still shows. */
export class TaskStatus {
  readonly name: string;
  /** What the running task shows in `stats()`, as of its last commit. */
  gauges: Partial<Pick<PipelineStats, 'pending' | 'joinRoom' | 'learner' | 'rankings'>> = {};
  isRunning = false;
  #fault: string | undefined;
  #progressAt: number = performance.now();
  #hook: { since: number; abandon: (error: Error) => void } | undefined;
  readonly #inputs = new Map<string, TopicPartition & { done: number; end: number }>();

  constructor(name: string) {
    this.name = name;
  }

  /** Call when new work has been committed, or there is none. A start alone does not show that a fault has passed. */
  progressed(): void {
    [this.#fault, this.#progressAt] = [undefined, performance.now()];
  }

  /** Call during a long start, which is not stuck while it gets somewhere. */
  advanced(): void {
    this.#progressAt = performance.now();
  }

  ended(fault: string | undefined): void {
    [this.isRunning, this.gauges, this.#fault, this.#hook] = [false, {}, fault, undefined];
  }

  get hasFailed(): boolean {
    return this.#fault !== undefined;
  }

  /** What holds the task up, if anything does. */
  get trouble(): string | undefined {
    const now = performance.now();
    if (this.#hook && now - this.#hook.since > SLOW_HOOK_MS) return 'A hook has not answered';
    return this.#fault ?? (now - this.#progressAt > STUCK_AFTER_MS ? 'No progress for over a minute' : undefined);
  }

  /** Settles as the call does, unless `abandonLateHook` gives up on it first. */
  waitForHook<T>(call: Promise<T>): Promise<T> {
    return new Promise<T>((resolve, abandon) => {
      this.#hook = { since: performance.now(), abandon };
      call.then(resolve, abandon);
    }).finally(() => {
      this.#hook = undefined;
      // A long batch of slow calls is not stuck.
      this.#progressAt = performance.now();
    });
  }

  abandonLateHook(isStopping: boolean): void {
    const timeout = isStopping ? STOPPING_HOOK_TIMEOUT_MS : HOOK_TIMEOUT_MS;
    if (!this.#hook || performance.now() - this.#hook.since < timeout) return;
    this.#hook.abandon(new BrokerError(`A hook did not answer within ${timeout / 1000} s`));
  }

  knows(place: TopicPartition): boolean {
    return this.#inputs.has(nameOf(place));
  }

  noteDone({ topic, partition, offset }: Position): void {
    const end = this.#inputs.get(nameOf({ topic, partition }))?.end ?? offset;
    this.#inputs.set(nameOf({ topic, partition }), { topic, partition, done: offset, end });
  }

  noteEnd(place: TopicPartition, end: number): void {
    const input = this.#inputs.get(nameOf(place));
    if (input) input.end = Math.max(input.end, end);
  }

  lag(): PartitionLag[] {
    return [...this.#inputs.values()].map(({ done, end, ...place }) => ({ ...place, lag: Math.max(0, end - done) }));
  }
}

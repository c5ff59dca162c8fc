import { OnlineClassifier } from '../../../src/index.ts';
import { Connection, type ConnectionOptions } from '../client/connection.ts';
import { messageOf } from '../errors.ts';
import { type Claim, Group } from '../group.ts';
import { Disk } from '../join/disk.ts';
import { joinGauges } from '../join/gauges.ts';
import { warnNowAndThen } from '../log.ts';
import type { PipelineHealth, PipelineStats } from '../stats.ts';
import { retryAtStart, retryUntilStopped } from '../waiting.ts';
import { codecOf } from './codec.ts';
import { RecordDecoder } from './decoder.ts';
import { InputWatch } from './input-watch.ts';
import { emptyTotals } from './meter.ts';
import type { Codec, PipelineOptions, Settings } from './options.ts';
import { Outputs } from './outputs.ts';
import { roleOf } from './roles.ts';
import { ServedModel } from './served-model.ts';
import { resolveOptions } from './settings.ts';
import { Task, type WorkerContext } from './task.ts';
import { TaskStatus } from './task-status.ts';
import { Throttling } from './throttling.ts';
import { listTasks, prepareTopics, type TopicLimits } from './topics.ts';
import { watchLag } from './watch-lag.ts';

export interface Pipeline {
  stats(): PipelineStats;
  health(): PipelineHealth;
  /** Commits what is in hand and leaves the group. It settles as `done` does; stopping twice is harmless. */
  stop(): Promise<void>;
  /** Resolves after a stop. Rejects on a fault that retrying cannot mend, so await it or handle it. */
  readonly done: Promise<void>;
}

/**
 * Starts one worker of an exactly-once pipeline that predicts every event and learns from every label. Start more, with
 * the same options, to share the work. It resolves when the topics are checked and the worker is about to join its group.
 */
export async function runPipeline(options: PipelineOptions): Promise<Pipeline> {
  const settings = resolveOptions(options);
  const { model, modelOptions, predictOnly, signal } = settings;
  const first = model instanceof OnlineClassifier ? model : new OnlineClassifier(modelOptions);
  const seed = predictOnly ? undefined : first.snapshot();
  const codec = await codecOf(settings);
  const limits = await retryAtStart(
    () => Connection.with(settings, signal, (connection) => prepareTopics(connection, settings)),
    signal,
  );
  return new RunningPipeline(settings, limits, codec, seed);
}

const CHECK_EVERY_MS = 1000;

class RunningPipeline implements Pipeline {
  readonly done: Promise<void>;
  readonly #worker: WorkerContext;
  readonly #client: ConnectionOptions;
  readonly #group: Group;
  readonly #statuses = new WeakMap<Claim, TaskStatus>();
  /** The claims with a run under way, even those that have gone to another worker. */
  readonly #working = new Set<Claim>();
  readonly #inputs: InputWatch;
  #state: 'running' | 'stopping' | 'ended' = 'running';

  constructor(settings: Settings, limits: TopicLimits, codec: Codec, seed: Uint8Array | undefined) {
    const { app, events, labels, predictions, predictOnly, frozen, own, sessionTimeout, log, fields } = settings;
    const [totals, throttling] = [emptyTotals(), new Throttling()];
    const onThrottle = (milliseconds: number): void => {
      totals.throttledSeconds += milliseconds / 1000;
      throttling.heard(milliseconds);
    };
    this.#client = { ...settings, onThrottle };
    const mode = predictOnly ? 'predict' : frozen ? 'frozen' : 'learn';
    this.#group = new Group({
      client: this.#client,
      groupId: app,
      // Workers that disagree on any of these must not share tasks.
      protocol: ['hrvfl', events, labels && `${labels}:by-id`, predictions, mode].join(':'),
      topics: [events, labels, labels && own.eventsById, predictOnly ? undefined : own.examples].filter(
        (topic) => topic !== undefined,
      ),
      sessionTimeout,
      log,
      partitions: (connection) => listTasks(connection, settings, limits.joinTasks),
      work: (claim, connection) => this.#work(claim, connection),
    });
    const decoder = new RecordDecoder(fields, codec, limits.maxEventBytes, settings.maxFailures);
    const [outputs, served, { member }] = [
      new Outputs(settings, codec),
      new ServedModel(settings.follow !== undefined),
      this.#group,
    ];
    this.#worker = { settings, limits, seed, totals, throttling, decoder, outputs, served, member };
    this.#inputs = new InputWatch(log);
    this.done = this.#run();
  }

  stats(): PipelineStats {
    const { settings, served, totals } = this.#worker;
    const { claims } = this.#group;
    const tasks = claims.map((claim) => this.#statusOf(claim));
    const partitionsIn = (name: string | undefined): number[] =>
      claims.filter(({ topic }) => topic === name).map(({ partition }) => partition);
    return structuredClone({
      ...totals,
      roles: {
        partitions: partitionsIn(settings.events).sort((a, b) => a - b),
        joiner: partitionsIn(settings.own.eventsById).length > 0,
        learner: partitionsIn(settings.own.examples).length > 0,
      },
      lag: tasks.flatMap((task) => task.lag()),
      ...joinGauges(tasks),
      learner: tasks.find(({ gauges }) => gauges.learner)?.gauges.learner ?? null,
      rankings: tasks.flatMap(({ gauges }) => gauges.rankings ?? []),
      served: served.info,
      inputs: this.#inputs.health,
      isFrozen: settings.frozen,
      ready: this.health().ready,
      stuck: tasks.flatMap(({ name, trouble }) => (trouble === undefined ? [] : [{ task: name, cause: trouble }])),
    });
  }

  health(): PipelineHealth {
    const tasks = this.#group.claims.map((claim) => this.#statusOf(claim));
    const isWorking = this.#group.isConfirmed && tasks.every(({ isRunning, trouble }) => isRunning && !trouble);
    return {
      healthy: this.#state !== 'ended',
      ready: this.#state === 'running' && isWorking && this.#worker.served.isCurrent,
    };
  }

  stop(): Promise<void> {
    if (this.#state === 'running') this.#state = 'stopping';
    this.#group.stop();
    return this.done;
  }

  async #run(): Promise<void> {
    const { signal, labels, stateDir } = this.#worker.settings;
    const stop = (): void => void this.stop();
    if (signal?.aborted) this.#group.stop();
    signal?.addEventListener('abort', stop);
    const ended = new AbortController();
    const chores = [this.#serve(ended.signal), this.#watchLag(ended.signal)];
    if (labels !== undefined) chores.push(Disk.sweepUntil(ended.signal, stateDir));
    const choresDone = Promise.all(chores.map((chore) => chore.catch((error) => this.#group.fail(error))));
    const checking = setInterval(() => this.#checkTasks(), CHECK_EVERY_MS);
    try {
      await this.#group.run();
    } finally {
      signal?.removeEventListener('abort', stop);
      ended.abort();
      clearInterval(checking);
      await choresDone;
      this.#state = 'ended';
    }
  }

  async #serve(until: AbortSignal): Promise<void> {
    const { settings, served } = this.#worker;
    const { predictOnly, frozen, model, own, log } = settings;
    if (model && (predictOnly || frozen)) served.serve(model);
    if (model && predictOnly) return;
    await retryUntilStopped(`watch ${own.model}`, log, until, () =>
      Connection.with(this.#client, until, (connection) => served.watch(connection, own.model, until)),
    );
  }

  #watchLag(until: AbortSignal): Promise<void> {
    return Connection.with(this.#client, until, (connection) =>
      watchLag(connection, this.#group, (claim) => this.#statusOf(claim), this.#worker.settings.labels, until),
    );
  }

  #checkTasks(): void {
    this.#inputs.check(this.#worker.served.predictor, this.#worker.totals.events);
    for (const claim of this.#working) {
      const status = this.#statusOf(claim);
      const { name: task, trouble: cause } = status;
      if (cause && !status.hasFailed) warnNowAndThen(this.#worker.settings.log, 'A task is stuck', { task, cause });
      status.abandonLateHook(claim.signal.aborted);
    }
  }

  #statusOf(claim: Claim): TaskStatus {
    const status = this.#statuses.get(claim) ?? new TaskStatus(roleOf(claim, this.#worker).name);
    this.#statuses.set(claim, status);
    return status;
  }

  async #work(claim: Claim, connection: Connection): Promise<void> {
    const [worker, role, status] = [this.#worker, roleOf(claim, this.#worker), this.#statusOf(claim)];
    this.#working.add(claim);
    try {
      await Task.run({ worker, claim, connection, status, role });
      status.ended(undefined);
    } catch (error) {
      status.ended(messageOf(error));
      throw error;
    } finally {
      this.#working.delete(claim);
    }
  }
}

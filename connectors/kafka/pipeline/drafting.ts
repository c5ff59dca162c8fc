// Builds the model that a change asks for, as the learner's draft.
import { Reader } from '../client/reader.ts';
import { offsetAt } from '../client/topics.ts';
import type { KafkaRecord } from '../client/types.ts';
import { SetupError } from '../errors.ts';
import { readBlob } from '../stored/chunks.ts';
import { type Change, type Edit, isChange, isParcel, type Rollback, unpackChange } from '../stored/example-log.ts';
import { type History, readCheckpoint } from '../stored/history-log.ts';
import type { Checkpoint, Omission, Selection } from '../stored/model-schemas.ts';
import type { Thread } from '../thread.ts';
import { covers } from './draft.ts';
import { checkpointFor, isoTime } from './history.ts';
import { EXAMPLES_FETCH_BYTES, recordsBefore } from './replay.ts';
import type { Task } from './task.ts';
import type { Training } from './training.ts';

export interface Drafted {
  /** The stretches of the examples topic that the new model has not learned. */
  omissions: Omission[];
  /** What to add to the change's description. */
  note: string;
}

/** A SetupError is the reason to refuse the change. If the task is told to stop, the draft is left unfinished. */
export class Drafting {
  readonly #task: Task;
  readonly #thread: Thread<Training>;
  readonly #history: History;
  /** The offset of the change's own record. */
  readonly #position: number;

  constructor(task: Task, thread: Thread<Training>, history: History, position: number) {
    this.#task = task;
    this.#thread = thread;
    this.#history = history;
    this.#position = position;
  }

  draft(change: Change): Promise<Drafted> {
    if (this.#task.worker.settings.frozen) throw new SetupError('A frozen app serves only the model that it is given');
    return change.kind === 'edit' ? this.#edit(change) : this.#rollBack(change);
  }

  get #omissions(): Omission[] {
    return (this.#history.checkpoints.at(-1) as Checkpoint).omissions;
  }

  async #edit(edit: Edit): Promise<Drafted> {
    const { connection, claim } = this.#task;
    const given = edit.model ? await readBlob(connection, claim.topic, edit.model) : undefined;
    check(await this.#thread.call('beginDraft', given));
    check(await this.#thread.call('editDraft', edit));
    return { omissions: this.#omissions, note: '' };
  }

  async #rollBack({ to, relearnWithout: without }: Rollback): Promise<Drafted> {
    const { connection, worker } = this.#task;
    const base = checkpointFor(this.#history, to);
    if (typeof base === 'string') throw new SetupError(base);
    const { snapshot } = await readCheckpoint(connection, worker.settings.own.history, base);
    check(await this.#thread.call('beginDraft', snapshot));
    const first = to === base.at ? base.position : await this.#replay(base, to);
    const own = { to, first, next: this.#position, only: without };
    if (without === null) return { omissions: [...base.omissions, own], note: '' };

    // A second rollback to one time is a second attempt, and replaces the first.
    const earlier = this.#omissions.filter((omission) => omission.next > first && omission.to !== to);
    await this.#relearn(first, without, earlier);
    const { relearned, leftOut } = await this.#thread.call('draftCounts');
    if (leftOut === 0 && without.spans.length + without.sources.length > 0) {
      throw new SetupError(
        `None of the ${relearned} labels since ${isoTime(to)} is of the spans or sources to leave out`,
      );
    }
    return { omissions: [...base.omissions, ...earlier, own], note: `: ${relearned} relearned, ${leftOut} left out` };
  }

  /** Brings the draft from its checkpoint up to the time, and gives the offset that it has reached. */
  async #replay(base: Checkpoint, to: number): Promise<number> {
    const end = base.until?.position ?? this.#position;
    for await (const records of this.#read(base.position, end)) {
      const later = records.findIndex(({ timestamp }) => timestamp > to);
      check(await this.#thread.call('replayDraft', records.slice(0, later < 0 ? undefined : later).filter(isParcel)));
      if (later >= 0) return records[later].offset;
    }
    return end;
  }

  /** Changes of options and classes are made again in their places. */
  async #relearn(first: number, without: Selection, earlier: Omission[]): Promise<void> {
    const relearn = async (records: KafkaRecord[]): Promise<void> =>
      check(await this.#thread.call('relearnDraft', records.filter(isParcel), without, earlier));
    for await (const records of this.#read(first, this.#position)) {
      let done = 0;
      for (const [index, record] of records.entries()) {
        const edit = this.#editToRepeat(record, earlier);
        if (!edit) continue;
        await relearn(records.slice(done, index));
        check(await this.#thread.call('repeatEdit', edit));
        done = index;
      }
      await relearn(records.slice(done));
    }
  }

  #editToRepeat(record: KafkaRecord, earlier: Omission[]): Edit | undefined {
    if (!isChange(record) || earlier.some((one) => one.only === null && covers(one, record.offset))) return undefined;
    const change = unpackChange(record);
    const wasRefused = this.#history.changes.some(({ id, refusal }) => id === change.id && refusal !== null);
    return change.kind === 'edit' && change.model === null && !wasRefused ? change : undefined;
  }

  async *#read(first: number, end: number): AsyncGenerator<KafkaRecord[]> {
    const { connection, claim, status } = this.#task;
    if (first < Math.min(end, await offsetAt(connection, 'start', claim))) {
      throw new SetupError(
        `"${claim.topic}" no longer has the labels of that time. Roll back to a time that the history lists, and relearn nothing`,
      );
    }
    const reader = new Reader(connection, claim, first, { fetchBytes: EXAMPLES_FETCH_BYTES });
    for await (const records of recordsBefore(reader, end)) {
      if (claim.signal.aborted) return;
      yield records;
      status.progressed();
    }
  }
}

export function describeChange(change: Change): string {
  if (change.kind === 'edit') {
    return [
      ...(change.model ? ['put in a new model'] : []),
      ...Object.entries(change.options).map(([name, value]) =>
        value === null ? `unset ${name}` : `set ${name} to ${JSON.stringify(value)}`,
      ),
      ...change.retire.map((label) => `retire ${JSON.stringify(label)}`),
    ].join(', ');
  }
  const rollback = `roll back to ${isoTime(change.to)}`;
  if (change.relearnWithout === null) return rollback;
  const { spans, sources } = change.relearnWithout;
  const parts = [
    ...spans.map(({ from, to }) => `${isoTime(from)}..${isoTime(to)}`),
    ...sources.map((source) => `source ${JSON.stringify(source)}`),
  ];
  return `${rollback} and relearn${parts.length > 0 ? ` without ${parts.join(', ')}` : ''}`;
}

function check(failure: string | undefined): void {
  if (failure !== undefined) throw new SetupError(failure);
}

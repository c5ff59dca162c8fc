// Changes to the model of an app, made by its learner between one example and the next.
import { randomUUID } from 'node:crypto';
import * as v from 'valibot';
import { type Label, OnlineClassifier, type OptionChanges, withOptions } from '../../../src/index.ts';
import { aBoolean, aLabel, aName, aRecord, listOf, mustBe, valueThat } from '../../../src/options/checks.ts';
import { type OptionTable, resolveTable } from '../../../src/options/table.ts';
import { Connection } from '../client/connection.ts';
import { produce } from '../client/produce.ts';
import { offsetAt } from '../client/topics.ts';
import type { OutgoingRecord } from '../client/types.ts';
import { SetupError } from '../errors.ts';
import { aTime } from '../options.ts';
import { checkpointFor, isoTime } from '../pipeline/history.ts';
import { packBlob } from '../stored/chunks.ts';
import { type Change, packChange } from '../stored/example-log.ts';
import { readHistory } from '../stored/history-log.ts';
import type { Outcome } from '../stored/model-schemas.ts';
import { pause, retryUntilStopped } from '../waiting.ts';
import { type App, type AppOptions, resolveApp, withApp } from './app.ts';
import { changeOf, historyOf, type ModelChange } from './history.ts';

/** Times are dates, or milliseconds since 1970. */
export interface RollbackOptions {
  to: Date | number;
  /** Learn the labels that came since once more. Leaving some out implies it. */
  relearn?: boolean;
  leaveOut?: { from: Date | number; to: Date | number }[];
  leaveOutSources?: string[];
}

/** Any or all of these, in this order. */
export interface EditOptions {
  /** It takes the live model's place, with its own options. */
  model?: OnlineClassifier;
  options?: OptionChanges;
  retire?: Label[];
}

const POLL_MS = 100;
const LONG_WAIT_MS = 15_000;
/** A rollback's leave-outs are stored with each later checkpoint. */
const MOST_LEFT_OUT = 32;

const atMost = <Item>(list: v.GenericSchema<Item[], unknown>): v.GenericSchema<Item[], unknown> =>
  v.pipe(
    list,
    v.check((items) => (items as Item[]).length <= MOST_LEFT_OUT, `must have at most ${MOST_LEFT_OUT} entries`),
  );
const aSpan = v.pipe(
  v.strictObject({ from: aTime, to: aTime }, 'must have a from and a to, and nothing else'),
  v.check(({ from, to }) => Number(from) <= Number(to), 'must not end before it begins'),
);

const ROLLBACK_OPTIONS: OptionTable<RollbackOptions> = {
  to: { check: aTime, required: true },
  relearn: { check: aBoolean },
  leaveOut: { check: atMost(listOf('spans', aSpan)), default: [] },
  leaveOutSources: { check: atMost(listOf('sources', aName)), default: [] },
};

const EDIT_OPTIONS: OptionTable<EditOptions> = {
  model: {
    check: valueThat((model) => model instanceof OnlineClassifier, mustBe('an OnlineClassifier')),
    byReference: true,
  },
  options: { check: aRecord(), default: {} },
  retire: { check: listOf('labels', aLabel), default: [] },
};

/** Puts an app back to the model that it had at a time. It resolves when that model is published. */
export async function rollBack(appOptions: AppOptions, rollback: RollbackOptions): Promise<ModelChange> {
  const app = resolveApp(appOptions);
  const { relearn, leaveOut, leaveOutSources, ...rest } = resolveTable<Required<RollbackOptions>>(
    ROLLBACK_OPTIONS,
    rollback,
  );
  const leavesOut = leaveOut.length + leaveOutSources.length > 0;
  if (leavesOut && relearn === false) throw new TypeError('Labels can be left out only of what is relearned');
  const spans = leaveOut.map(({ from, to }) => ({ from: Number(from), to: Number(to) }));
  const relearnWithout = relearn || leavesOut ? { spans, sources: leaveOutSources } : null;
  const change: Change = { kind: 'rollback', id: randomUUID(), to: Number(rest.to), relearnWithout };
  await withApp(app, async (connection) => {
    const base = checkpointFor(await historyOf(connection, app), change.to);
    if (typeof base === 'string') throw new SetupError(base);
    if (change.to > Math.max(Date.now(), base.at)) throw new SetupError(`${isoTime(change.to)} is in the future`);
    await send(connection, app, [packChange(change)]);
  });
  return outcomeOf(app, change.id);
}

/** Changes an app's model in place. It resolves when the changed model is published. */
export async function changeModel(appOptions: AppOptions, edit: EditOptions): Promise<ModelChange> {
  const app = resolveApp(appOptions);
  const resolved = resolveTable<EditOptions & Required<Omit<EditOptions, 'model'>>>(EDIT_OPTIONS, edit);
  const { model, retire } = resolved;
  // Here a slip is told at once, and before JSON could hide it.
  withOptions(new OnlineClassifier().snapshot(), resolved.options);
  const options = Object.fromEntries(Object.entries(resolved.options).filter(([, value]) => value !== undefined));
  if (!model && Object.keys(options).length + retire.length === 0) {
    throw new TypeError('There is nothing to change: give a model, an option or a class to retire');
  }
  const id = randomUUID();
  await withApp(app, async (connection) => {
    await historyOf(connection, app);
    const upload = model && (await packBlob(connection, app.topics.examples, model.snapshot()));
    const change: Change = { kind: 'edit', id, model: upload?.blob ?? null, options, retire };
    await send(connection, app, [...(upload?.records ?? []), packChange(change)]);
  });
  return outcomeOf(app, id);
}

async function send(connection: Connection, { topics }: App, records: OutgoingRecord[]): Promise<void> {
  await produce(connection, [{ topic: topics.examples, partition: 0, records }]);
}

/** Waits for as long as it takes, since a change that was sent cannot be taken back. */
async function outcomeOf(app: App, id: string): Promise<ModelChange> {
  const { topics, log, signal = new AbortController().signal } = app;
  const place = { topic: topics.history, partition: 0 };
  const message = 'The change is queued. A worker makes it when it gets there, even if you stop waiting';
  const reminder = setTimeout(() => log({ level: 'warn', message }), LONG_WAIT_MS);
  let outcome: Outcome | undefined;
  await retryUntilStopped('wait for the change', log, signal, () =>
    Connection.with(app, signal, async (connection) => {
      for (let seen = -1; !outcome && !signal.aborted; await pause(outcome ? 0 : POLL_MS, signal)) {
        const end = await offsetAt(connection, 'committed', place);
        if (end === seen) continue;
        seen = end;
        outcome = (await readHistory(connection, topics.history, 'committed')).changes.find((one) => one.id === id);
      }
    }),
  ).finally(() => clearTimeout(reminder));
  if (!outcome) throw new Error(message, { cause: signal.reason });
  if (outcome.refusal !== null) throw new SetupError(`The app refused the change: ${outcome.refusal}`);
  return changeOf(outcome);
}
